// Worlds that outlive their server, or go to another.
#include "host/saved_state.h"
#include "posecast/base/files.h"
#include "posecast/client/stream.h"
#include "support/eventually.h"

namespace posecast::test {
namespace {

using enum absl::StatusCode;

TEST_F(SavedState, AWorldGoesOnAsOneThatWasNeverStoppedAndItsClientsMissNothing) {
  Stream stream = Subscribe(address, {"w"}).value();
  std::string story;
  for (const bool is_killed : {true, false, true, true, false}) {
    ASSERT_THAT(control.Send("w", 1, {SetParameter{"secret", int32_t{is_killed}}}), IsOk());
    const uint64_t tick = Step(4);
    const uint64_t hash = control.Hash("w").value().hash;
    if (is_killed) Kill();
    Restart();
    EXPECT_EQ(control.Hash("w").value().hash, hash);
    const Scene& scene = *stream.WaitForTick(tick).value();
    story += FormatEvents(scene.events()) + ';';
  }
  EXPECT_EQ(story, "3:beat 5:[guard;;13:guard];;19:beat 21:[guard;");
  EXPECT_FALSE(stream.WaitForTick(Step()).value()->is_new_world());
}

TEST_F(SavedState, OneWhoJoinsAfterARestoreNeedsNoTickAndKeepsItsWorld) {
  const std::string snapshot = control.SaveSnapshot("w").value();
  Step(24);
  ASSERT_THAT(control.LoadSnapshot("w", snapshot), IsOk());
  Stream stream = Subscribe(address, {"w"}).value();
  EXPECT_THAT(stream.WaitForTick(1).value()->characters(), SizeIs(1));
  EXPECT_FALSE(stream.WaitForTick(Step()).value()->is_new_world());
  Kill();
  Restart();
  EXPECT_FALSE(stream.WaitForTick(Step()).value()->is_new_world());
}

TEST_F(SavedState, CommandsThatWereAnsweredButHadNotAppliedAreKept) {
  for (const int32_t secret : {1, 2}) {
    ASSERT_THAT(control.Send("w", 1, {SetParameter{"secret", secret}}), IsOk());
    const CharacterId id = control.Spawn("w", {"main"}).value();
    if (secret == 1) Kill();
    Restart();
    Step();
    EXPECT_EQ(control.GetCharacter("w", 1).value().parameters.at(1).value, Value(secret));
    EXPECT_THAT(control.GetCharacter("w", id), IsOk());
  }
}

TEST_F(SavedState, ACallThatIsSentAgainAfterARestartAppliesOnce) {
  const TickInput input{.spawns = {{"main"}}, .call = control.NewCall()};
  ASSERT_THAT(control.Step("w", input), IsOk());
  for (const bool is_killed : {true, false}) {
    if (is_killed) Kill();
    Restart();
    EXPECT_EQ(control.Step("w", input).value().spawns.at(0).value(), 2);
    EXPECT_EQ(control.Hash("w").value().tick, 2);
  }
}

TEST_F(SavedState, AWorldThatIsAlsoRecordedOutlivesAKill) {
  server.reset();
  server = Server::Start(StreamTestCatalog(), {.listen = Address::Parse(address, 0).value(),
                                               .state_folder = folder.path() / "state",
                                               .log_folder = folder.path() / "logs"})
               .value();
  ASSERT_THAT(control.CreateWorld("new", {.stepped = true}), IsOk());
  ASSERT_THAT(control.Step("new", {.spawns = {{"main"}}}), IsOk());
  const uint64_t hash = control.Hash("new").value().hash;
  Kill();
  Restart();
  EXPECT_EQ(control.Hash("new").value().hash, hash);
}

TEST_F(SavedState, RulesOfViewAreKept) {
  ASSERT_THAT(control.SetView("w", "ann", ViewRule{.hidden = {1}}), IsOk());
  for (const bool is_killed : {true, false}) {
    if (is_killed) Kill();
    Restart();
    EXPECT_THAT(Subscribe(address, {.world = "w", .name = "ann"}).value().WaitForTick(1).value()->characters(),
                IsEmpty());
  }
}

TEST_F(SavedState, AJournalThatIsCutAnywhereGivesTheLastWholeTick) {
  const uint64_t before = fs::file_size(FileOfWorld("1.journal"));
  Step();
  Kill();
  fs::copy(folder.path() / "state", folder.path() / "whole", fs::copy_options::recursive);
  for (uint64_t size = fs::file_size(FileOfWorld("1.journal")) - 1; size >= before; --size) {
    fs::remove_all(folder.path() / "state");
    fs::copy(folder.path() / "whole", folder.path() / "state", fs::copy_options::recursive);
    fs::resize_file(FileOfWorld("1.journal"), size);
    const std::unique_ptr<Server> cut = Serve("state", "0");
    EXPECT_EQ(ControlClient(cut->address()).Step("w").value(), 2) << size;
  }
}

TEST_F(SavedState, AfterAPowerCutClientsGetItAsANewWorld) {
  Stream stream = Subscribe(address, {"w"}).value();
  ASSERT_THAT(stream.WaitForTick(Step(2)), IsOk());
  Kill();
  ASSERT_THAT(WriteAtomically(FileOfWorld("whole"), "an earlier boot"), IsOk());
  Restart();
  EXPECT_TRUE(stream.WaitForTick(Step()).value()->is_new_world());
}

TEST_F(SavedState, ADamagedWorldKeepsItsNameAndItsFilesAndHoldsUpNoOther) {
  ASSERT_THAT(control.CreateWorld("other", {.stepped = true}), IsOk());
  ASSERT_TRUE(Eventually([&] { return fs::exists(FileOfWorld("1.checkpoint")); }));
  Kill();
  std::string bytes = ReadWhole(FileOfWorld("1.checkpoint")).value();
  bytes[bytes.size() / 2] ^= 1;
  ASSERT_THAT(WriteAtomically(FileOfWorld("1.checkpoint"), bytes), IsOk());
  Restart();
  EXPECT_THAT(control.Step("other"), IsOk());
  EXPECT_THAT(control.Step("w"), Fails(kFailedPrecondition, "1.checkpoint"));
  EXPECT_THAT(control.CreateWorld("w"), Fails(kAlreadyExists, "delete it"));
  EXPECT_EQ(ReadWhole(FileOfWorld("1.checkpoint")).value(), bytes);
  ASSERT_THAT(control.DeleteWorld("w"), IsOk());
  Restart();
  EXPECT_THAT(control.Step("w"), Fails(kNotFound, "no world"));
}

TEST_F(SavedState, TwoServersCannotShareAFolder) {
  EXPECT_THAT(Server::Start(StreamTestCatalog(), {.listen = {.port = 0}, .state_folder = folder.path() / "state"}),
              Fails(kFailedPrecondition, "another server is using"));
}

TEST_F(SavedState, AMoveThatHasArrivedIsKnownAfterAPowerCutAndAfterMovingOn) {
  const std::unique_ptr<Server> source = Serve("source", "0");
  const ControlClient from(source->address());
  ASSERT_THAT(from.CreateWorld("x", {.stepped = true}), IsOk());
  const std::string checkpoint = from.ExportWorld("x", "here").value();
  ASSERT_THAT(control.ImportWorld("x", checkpoint), IsOk());
  Kill();
  fs::remove(folder.path() / "state/worlds/x/whole");
  Restart();
  EXPECT_THAT(control.ImportWorld("x", checkpoint), IsOk());

  const std::string onward = control.ExportWorld("x", "onward").value();
  ASSERT_THAT(control.FinishExport("x"), IsOk());
  Restart();
  EXPECT_THAT(control.ImportWorld("x", checkpoint), IsOk());
  EXPECT_THAT(control.ImportWorld("x", onward), Fails(kFailedPrecondition, "has moved to 'onward'"));
  EXPECT_THAT(ControlClient(address).Step("x"), Fails(kUnavailable, "has moved to 'onward'"));
}

TEST_F(SavedState, NoWorldsNameLeadsOutOfTheFolder) {
  const std::string checkpoint = control.ExportWorld("w", "elsewhere").value();
  for (const std::string name : {"..", "../../out", "/out", ".", "w/../../../out"}) {
    EXPECT_THAT(control.CreateWorld(name), Fails(kInvalidArgument, "a world's name"));
    EXPECT_THAT(control.ImportWorld(name, checkpoint), Fails(kInvalidArgument, "a world's name"));
    EXPECT_THAT(control.DeleteWorld(name), Fails(kNotFound, "no world"));
  }
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
}

TEST_F(SavedState, AWorldThatIsMovingRunsNowhereElseWhereverTheMoveIsBrokenOff) {
  Step(3);
  const uint64_t hash = control.Hash("w").value().hash;
  const std::string checkpoint = control.ExportWorld("w", "there").value();
  Kill();
  Restart();
  EXPECT_THAT(ControlClient(address).Step("w"), Fails(kUnavailable, "is moving to 'there'"));
  EXPECT_THAT(control.CreateWorld("w"), Fails(kAlreadyExists, "is moving"));
  EXPECT_THAT(control.ExportWorld("w", "elsewhere"), Fails(kFailedPrecondition, "is moving to 'there'"));
  EXPECT_EQ(control.ExportWorld("w", "there").value(), checkpoint);

  const std::unique_ptr<Server> destination = Serve("there", "0");
  const ControlClient there(destination->address());
  EXPECT_THAT(there.ImportWorld("w", checkpoint.substr(0, checkpoint.size() - 1)), Not(IsOk()));
  ASSERT_THAT(there.ImportWorld("w", checkpoint), IsOk());
  EXPECT_EQ(there.Hash("w").value().hash, hash);
  EXPECT_EQ(there.Step("w").value(), 5);
  ASSERT_THAT(there.ImportWorld("w", checkpoint), IsOk());
  EXPECT_EQ(there.Step("w").value(), 6);
  ASSERT_THAT(control.FinishExport("w"), IsOk());
  EXPECT_THAT(ControlClient(address).Step("w"), Fails(kUnavailable, "has moved"));

  ASSERT_THAT(control.ImportWorld("w", there.ExportWorld("w", "back").value()), IsOk());
  Kill();
  Restart();
  EXPECT_EQ(Step(), 7);
}

}  // namespace
}  // namespace posecast::test
