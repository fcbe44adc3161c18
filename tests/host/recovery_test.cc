// What a server makes of damaged files, held steps and many worlds in its state folder.
#include <sys/resource.h>

#include <future>

#include <fmt/core.h>

#include "host/saved_state.h"
#include "posecast/base/files.h"
#include "posecast/client/stream.h"
#include "posecast/host/state/syncer.h"
#include "support/eventually.h"

namespace posecast::test {
namespace {

using enum absl::StatusCode;

void Damage(const fs::path& file, double where = 0.5) {
  std::string bytes = ReadWhole(file).value();
  bytes[static_cast<size_t>(where * static_cast<double>(bytes.size()))] ^= 1;
  ASSERT_THAT(WriteAtomically(file, bytes), IsOk());
}

std::set<std::string> NamesIn(const fs::path& folder) {
  std::set<std::string> names;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) names.insert(entry.path().filename());
  return names;
}

using Recovery = SavedState;

TEST_F(Recovery, TheCheckpointBeforeTheNewestIsKeptAndNoOlder) {
  for (int run = 0; run < 3; ++run) {
    Step();
    Restart();
  }
  server.reset();
  EXPECT_THAT(NamesIn(FileOfWorld("")), ElementsAre("3.checkpoint", "3.journal", "4.checkpoint", "4.journal", "whole"));
}

TEST_F(Recovery, ANewestCheckpointThatIsDamagedOrGoneCostsNothing) {
  Stream stream = Subscribe(address, {"w"}).value();
  uint64_t newest = 1;
  for (const bool is_gone : {false, true}) {
    Step(5);
    const uint64_t hash = control.Hash("w").value().hash;
    server.reset();
    const fs::path checkpoint = FileOfWorld(fmt::format("{}.checkpoint", ++newest));
    is_gone ? void(fs::remove(checkpoint)) : Damage(checkpoint);
    Restart();
    EXPECT_EQ(control.Hash("w").value().hash, hash);
    EXPECT_FALSE(stream.WaitForTick(Step()).value()->is_new_world());
  }
  EXPECT_THAT(NamesIn(FileOfWorld("damaged")), ElementsAre("2.checkpoint"));
}

TEST_F(Recovery, ADamagedJournalCostsOnlyTheTicksAfterTheDamageAndIsKept) {
  Stream stream = Subscribe(address, {"w"}).value();
  Step(3);
  const uintmax_t good_bytes = fs::file_size(FileOfWorld("1.journal"));
  ASSERT_THAT(stream.WaitForTick(Step(3)), IsOk());
  Kill();
  Damage(FileOfWorld("1.journal"),
         static_cast<double>(good_bytes + 20) / static_cast<double>(fs::file_size(FileOfWorld("1.journal"))));
  const std::string damaged = ReadWhole(FileOfWorld("1.journal")).value();
  Restart();
  EXPECT_EQ(control.Hash("w").value().tick, 4);
  EXPECT_TRUE(stream.WaitForTick(Step(4)).value()->is_new_world());
  EXPECT_EQ(ReadWhole(FileOfWorld("damaged/1.journal")).value(), damaged);
}

TEST_F(Recovery, AJournalThatIsCutAfterACleanStopIsNoticed) {
  Stream stream = Subscribe(address, {"w"}).value();
  const uintmax_t good_bytes = fs::file_size(FileOfWorld("1.journal"));
  ASSERT_THAT(stream.WaitForTick(Step(3)), IsOk());
  // A world with a command waiting gets no last checkpoint.
  ASSERT_THAT(control.Spawn("w", {"main"}), IsOk());
  server.reset();
  fs::resize_file(FileOfWorld("1.journal"), good_bytes);

  Restart();
  EXPECT_TRUE(stream.WaitForTick(Step(4)).value()->is_new_world());
}

TEST_F(Recovery, AWorldWhoseOnlyCheckpointIsGoneKeepsItsJournal) {
  ASSERT_TRUE(Eventually([&] { return fs::exists(FileOfWorld("1.checkpoint")); }));
  EXPECT_THAT(NamesIn(FileOfWorld("")), ElementsAre("1.checkpoint", "1.journal", "whole"));
  Kill();
  fs::remove(FileOfWorld("1.checkpoint"));

  Restart();
  EXPECT_THAT(control.Step("w"), Fails(kFailedPrecondition, "has no checkpoint"));
  EXPECT_TRUE(fs::exists(FileOfWorld("1.journal")));
}

TEST_F(Recovery, AFailedSyncAndThenFailedCheckpointsLoseNoTick) {
  checkpoint_seconds = 0.3;
  Restart();
  const std::array drafts = {"3.draft", "4.draft", "5.draft", "6.draft", "7.draft"};
  for (const char* draft : drafts) fs::create_directory(FileOfWorld(draft));

  // The server opens a file by its name to sync it, and /dev/null cannot be synced. The server's writes still go to the
  // real journal, which it has open.
  fs::rename(FileOfWorld("2.journal"), folder.path() / "aside");
  fs::create_symlink("/dev/null", FileOfWorld("2.journal"));
  Step();
  ASSERT_TRUE(
      Eventually([&] { return control.GetStatus().value().worlds.at(0).trouble.ends_with("Invalid argument"); }));
  fs::rename(folder.path() / "aside", FileOfWorld("2.journal"));

  ASSERT_TRUE(Eventually(
      [&] { return control.Step("w", {.spawns = {{"main"}}}).ok() && fs::exists(FileOfWorld("5.journal")); }));
  const uint64_t hash = control.Hash("w").value().hash;
  Kill();
  for (const char* draft : drafts) fs::remove(FileOfWorld(draft));
  Restart();
  EXPECT_EQ(control.Hash("w").value().hash, hash);
}

TEST_F(Recovery, AnImportThatCouldNotBeSavedLeavesNoWorldBehind) {
  const std::string checkpoint = control.ExportWorld("w", "there").value();
  std::unique_ptr<Server> destination = Serve("there", "0");
  // The last step of an import removes the departure file, which fails if that is a folder with something in it.
  fs::create_directories(folder.path() / "there/worlds/w/departure/blocker");
  EXPECT_THAT(ControlClient(destination->address()).ImportWorld("w", checkpoint),
              Fails(kFailedPrecondition, "cannot remove"));
  destination.reset();
  fs::remove_all(folder.path() / "there/worlds/w/departure");

  destination = Serve("there", "0");
  EXPECT_THAT(ControlClient(destination->address()).ImportWorld("w", checkpoint), IsOk());
}

TEST(Syncer, TriesAgainWhatItHadNoFileToOpenWith) {
  const TempFolder folder;
  Syncer syncer(folder.path());
  syncer.MarkDirty(folder.Write("journal", "bytes"));

  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  const rlimit none{0, files.rlim_max};
  setrlimit(RLIMIT_NOFILE, &none);
  const std::array failed = {syncer.Sync(), syncer.Sync()};
  setrlimit(RLIMIT_NOFILE, &files);

  EXPECT_THAT(failed, testing::Each(Fails(kFailedPrecondition, "cannot open")));
  EXPECT_THAT(syncer.Sync(), IsOk());
  EXPECT_EQ(syncer.failures(), 0);
}

TEST_F(Recovery, ADraftThatACrashCutShortIsPassedOver) {
  Step(2);
  server.reset();
  fs::rename(FileOfWorld("2.checkpoint"), FileOfWorld("2.draft"));
  fs::resize_file(FileOfWorld("2.draft"), 30);
  fs::create_directory(folder.path() / "state/worlds/unborn");
  folder.Write("state/worlds/unborn/1.draft", "");
  Restart();
  EXPECT_EQ(Step(), 4);
  EXPECT_FALSE(fs::exists(FileOfWorld("damaged")));
  EXPECT_THAT(control.CreateWorld("unborn"), IsOk());
}

TEST_F(Recovery, APausedWorldIsCheckpointedWithoutACall) {
  checkpoint_seconds = 0.3;
  Kill();
  Restart();
  EXPECT_TRUE(Eventually([&] { return fs::exists(FileOfWorld("2.checkpoint")); }));
}

TEST_F(Recovery, AGameThatAlwaysCommandsInHeldStepsIsCheckpointedAndCanBeMoved) {
  checkpoint_seconds = 0.01;
  Restart();
  int32_t rounds = 0;
  const auto play = [&] {
    EXPECT_THAT(control.Step("w", {.hold = true}), IsOk());
    EXPECT_THAT(control.Send("w", 1, {SetParameter{"secret", ++rounds}}), IsOk());
    EXPECT_THAT(control.Spawn("w", {"main"}), IsOk());
    EXPECT_THAT(control.FinishStep("w", {}), IsOk());
  };
  ASSERT_TRUE(Eventually([&] {
    play();
    return !fs::exists(FileOfWorld("2.journal"));
  }));
  Restart();

  auto exported = std::async(std::launch::async, [&] { return control.ExportWorld("w", "there"); });
  // The export takes the world at the end of one of these steps, and refuses all that follows.
  while (ControlClient(address).Step("w", {.hold = true}).ok()) {
    ASSERT_THAT(control.Send("w", 1, {SetParameter{"secret", ++rounds}}), IsOk());
    ASSERT_THAT(control.Spawn("w", {"main"}), IsOk());
    ASSERT_THAT(control.FinishStep("w", {}), IsOk());
    if (exported.wait_for(std::chrono::milliseconds(300)) == std::future_status::ready) break;
  }
  const std::unique_ptr<Server> destination = Serve("there", "0");
  const ControlClient there(destination->address());
  ASSERT_THAT(there.ImportWorld("w", exported.get().value()), IsOk());
  EXPECT_THAT(there.Step("w", {}).value().report.movements, SizeIs(1 + rounds));
  EXPECT_EQ(there.GetCharacter("w", 1).value().parameters.at(1).value, Value(rounds));
}

TEST_F(Recovery, ManyWorldsAreAllThereAfterAKillAndAfterAStop) {
  constexpr size_t kWorlds = 100;
  for (size_t i = 1; i < kWorlds; ++i) {
    ASSERT_THAT(control.CreateWorld(fmt::format("w{}", i), {.stepped = true}), IsOk());
    ASSERT_THAT(control.Step(fmt::format("w{}", i), {.spawns = {{"main"}}}), IsOk());
  }
  for (const bool is_killed : {true, false}) {
    if (is_killed) Kill();
    EXPECT_TRUE(is_killed || server->Stop().ok());
    Restart();
    EXPECT_THAT(control.ListWorlds().value(),
                testing::AllOf(SizeIs(kWorlds), testing::Each(testing::Field(&WorldInfo::characters, 1))));
  }
}

}  // namespace
}  // namespace posecast::test
