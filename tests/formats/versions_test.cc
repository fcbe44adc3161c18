// Each kind of stored file has its own version, and what the first release stored opens under the corrected rules.
#include <fmt/core.h>

#include "formats/specimens.h"
#include "harness/worlds.h"
#include "posecast/folder/edition_store.h"
#include "posecast/storage/records.h"
#include "posecast/v1/saved.pb.h"
#include "posecast/world/replay.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

TEST(FormatVersions, EachKindReadsUpToItsOwnAndNamesALaterOne) {
  for (const auto& [kind, name, newest] : {std::tuple{FileKind::kSnapshot, "snapshot", 2},
                                           {FileKind::kLog, "log", 2},
                                           {FileKind::kCheckpoint, "checkpoint", 2},
                                           {FileKind::kJournal, "journal", 2},
                                           {FileKind::kGraph, "graph", 1},
                                           {FileKind::kDeparture, "departure", 1},
                                           {FileKind::kPack, "pack", 2}}) {
    EXPECT_EQ(FileHeader(kind), fmt::format("posecast {} {}\n", name, newest));
    for (int version = 1; version <= newest; ++version)
      EXPECT_THAT(RecordReader::Open(kind, fmt::format("posecast {} {}\n", name, version)), IsOk());
    EXPECT_THAT(RecordReader::Open(kind, fmt::format("posecast {} {}\n", name, newest + 1)),
                Fails(absl::StatusCode::kFailedPrecondition, fmt::format("reads up to {}", newest)));
  }
}

// The first release wrote the start of a world's log to that world's journal too.
TEST(FormatVersions, AJournalMayHoldTheStartOfALog) {
  World world = MatchWorld(LoadSpecimen()->catalog());
  PlayMatch(world);
  const uint64_t hash = world.Hash();
  const std::string log = ReadSpecimen("match.log");
  v1::LogEntry start;
  ASSERT_THAT(RecordReader::Open(FileKind::kLog, log).value().Next(start), IsOk());
  ASSERT_TRUE(start.has_start());
  EXPECT_THAT(LogPlayer().Apply(start, world), IsOk());
  EXPECT_EQ(world.Hash(), hash);
}

// The first release wrote the files in 1-corrected, at 10 Hz. Its README says what they hold.
constexpr const char* kCorrected = "../1-corrected/";

TEST(CorrectedRules, AnOldLogPlaysToItsEndAndNamesTheTickFromWhichItDiffers) {
  const std::string log = ReadSpecimen(std::string(kCorrected) + "chain.log");
  const std::shared_ptr<GraphFolder> folder = LoadSpecimen(std::string(kCorrected) + "project");
  folder->editions().FindPacksIn(SpecimenFolder() / kCorrected);
  const std::unique_ptr<Replay> replay = Replay::Open(log, folder->catalog(), {}).value();
  while (replay->Step().value()) continue;
  EXPECT_EQ(replay->world().tick(), 12);
  // The character appears on tick 1, and its first clip ends 0.25 s later.
  EXPECT_THAT(replay->difference(), testing::Optional(testing::FieldsAre(4, ReplayDifference::Cause::kCorrectedRule)));
}

TEST(CorrectedRules, AnOldLogWhoseAssetsAreMissingSaysSo) {
  const std::string log = ReadSpecimen(std::string(kCorrected) + "chain.log");
  const std::unique_ptr<Replay> replay =
      Replay::Open(log, LoadSpecimen(std::string(kCorrected) + "project")->catalog(), {}).value();
  while (replay->Step().value()) continue;
  EXPECT_THAT(replay->difference(), testing::Optional(testing::FieldsAre(1, ReplayDifference::Cause::kOtherAssets)));
}

TEST(CorrectedRules, AnOldSnapshotOfALateLoopGoesOnFromItsPose) {
  World world = NewWorld(LoadSpecimen(std::string(kCorrected) + "project")->catalog(), 10);
  ASSERT_THAT(world.LoadSnapshot(ReadSpecimen(std::string(kCorrected) + "late.snapshot")), IsOk());
  // It was saved 0.7 s into a clip whose probe goes from 0 at 0.25 s to 1 at 1.25 s.
  const auto probe = [&] { return world.Locate({.character = 1, .joints = {"a"}}).value().joints.at(0).position.x; };
  EXPECT_NEAR(probe(), 0.45, 1e-3);
  for (int tick = 0; tick < 7; ++tick) world.Step();
  EXPECT_NEAR(probe(), 0.15, 1e-3);
}

}  // namespace
}  // namespace posecast::test
