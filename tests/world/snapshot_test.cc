// Snapshots whose checksums are right, and whose contents no world could have saved.
#include "posecast/storage/records.h"
#include "posecast/v1/saved.pb.h"
#include "support/graphs/test_character.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

class ForgedSnapshot : public testing::Test {
 protected:
  absl::Status Load(const std::function<void(v1::SavedWorld&)>& forge) {
    v1::Snapshot snapshot;
    EXPECT_THAT(ReadSingleRecord(FileKind::kSnapshot, actor.world().SaveSnapshot().value(), snapshot), IsOk());
    forge(*snapshot.mutable_world());
    const uint64_t before = actor.world().Hash();
    absl::Status status = actor.world().LoadSnapshot(SingleRecordFile(FileKind::kSnapshot, snapshot));
    EXPECT_TRUE(status.ok() || actor.world().Hash() == before);
    return status;
  }

  template <typename Plain>
  absl::Status LoadWith(const std::string& name, const Plain& value) {
    return Load([&](v1::SavedWorld& world) {
      v1::SavedProgram::Field& field = *world.mutable_characters(0)->mutable_instance()->mutable_main()->add_fields();
      field.set_name(name);
      field.set_value(&value, sizeof(value));
    });
  }

  TestCharacter actor{
      R"("parameters": {"aim": {"type": "target"}}, "pose": {"machine": {"initial": "a", "states": {"a": {"pose": "A"}}}})"};
};

TEST_F(ForgedSnapshot, AFieldOutOfItsRangeIsNamed) {
  const auto is_refused = Fails(absl::StatusCode::kDataLoss, "is out of range");
  EXPECT_THAT(LoadWith("rate", 2.0), IsOk());
  EXPECT_THAT(LoadWith("rate", -1.0), Fails(absl::StatusCode::kDataLoss, "field 'rate' of 'main'"));
  EXPECT_THAT(LoadWith("tail", uint32_t{9}), is_refused);
  EXPECT_THAT(LoadWith("parameters.aim", std::array{0.0, 0.0, 0.0, 3.0, 99.0}), is_refused);
  EXPECT_THAT(LoadWith("graph.pose.machine.fade_count", uint8_t{200}), is_refused);
  EXPECT_THAT(LoadWith("graph.pose.machine.finished", uint8_t{2}), is_refused);
  EXPECT_THAT(LoadWith("graph.pose.machine.fades", std::array<uint32_t, 4>{0, 0, 0, 1}), is_refused);
  EXPECT_THAT(LoadWith("graph.pose.machine.states.a.pose.clip.clock", 1e300), is_refused);
}

TEST_F(ForgedSnapshot, WhatRunsMustHaveAllThatItNeeds) {
  const auto is_refused = Fails(absl::StatusCode::kDataLoss, "does not fit together");
  EXPECT_THAT(LoadWith("graph.pose.machine.fade_count", uint8_t{0}), is_refused);
  EXPECT_THAT(LoadWith("dissolve", graph::DissolveClock{.seconds = 0, .duration = 1, .frozen = 7}), is_refused);
}

TEST_F(ForgedSnapshot, ASyncMemberThatStartsAfterItsGroupCountsAsAtItsStart) {
  actor = TestCharacter(
      R"("parameters": {"go": {"type": "trigger"}}, "sync_groups": {"gait": {}}, "pose": {"machine": {"initial": "a",
           "states": {"a": {"pose": {"clip": {"name": "A"}, "sync_group": "gait"}}, "b": {"pose": "A"}},
           "transitions": [{"from": "a", "to": "b", "when": "go", "sync": true}]}})",
      R"("clips": {"A": {"tracks": [{"sync": true, "events": [
           {"time": 0, "id": "x"}, {"time": 0.3, "id": "y"}, {"time": 0.6, "id": "z"}]}]}})");
  ASSERT_THAT(LoadWith("graph.pose.machine.states.a.pose.first_span", int64_t{1001}), IsOk());
  actor.Set("go", true).Step();
  EXPECT_EQ(actor.State(), "b");
  EXPECT_THAT(actor.Time('A'), testing::AllOf(testing::Ge(-1e-4), testing::Le(0.1 + 1e-4)));
}

TEST_F(ForgedSnapshot, ItIsHeldToTheRulesOfCommands) {
  using enum absl::StatusCode;
  EXPECT_THAT(Load([](v1::SavedWorld& world) { world.set_tick(UINT64_MAX); }), Fails(kDataLoss, "tick"));
  EXPECT_THAT(Load([](v1::SavedWorld& world) { world.mutable_characters(0)->add_weapons(); }),
              Fails(kInvalidArgument, "window"));
  const auto follows_far_off = [](v1::SavedWorld& world) {
    world.mutable_characters(0)->mutable_follow()->mutable_offset()->mutable_position()->set_x(1e300);
  };
  EXPECT_THAT(Load(follows_far_off), Fails(kInvalidArgument, "position"));
}

}  // namespace
}  // namespace posecast::test
