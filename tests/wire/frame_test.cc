#include <google/protobuf/text_format.h>

#include "posecast/base/hash.h"
#include "posecast/codec/packed.h"
#include "posecast/v1/frame.pb.h"
#include "posecast/wire/frame.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

v1::Frame TwoJointFrame() {
  v1::Frame frame;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(R"(
      tick: 7  opening { tick_rate: 30  interval: 1 }
      rigs { id: 5
             joints { name: "hips"  parent: -1  rest: [0, 1, 0,  0, 0, 0, 1,  1, 1, 1] }
             joints { name: "head"  parent: 0   rest: [0, 0.5, 0,  0, 0, 0, 1,  1, 1, 1] }
             sockets { name: "hat"  joint: 1  offset: [0, 0.1, 0,  0, 0, 0, 1,  1, 1, 1] } }
      characters { id: 2  rig: 5  placement { position { x: 3 } }  states { machine: "main"  state: "idle" }
                   plain { rotations: [0, 0, 0, 1,  0, 1, 0, 0]  translations: [0, 0.8, 0] } }
      events { tick: 6  character: 2  name: "step"  kind: EVENT_KIND_CUE  phase: EVENT_PHASE_POINT  weight: 1
               fraction: 0.5  source: "Walk" })",
                                                            &frame));
  return frame;
}

TEST(FrameDecoder, TakesWhatAPoseLeavesOutFromTheRestPose) {
  const Frame frame = FrameDecoder().Decode(TwoJointFrame()).value();
  ASSERT_THAT(frame.characters, SizeIs(1));
  const CharacterFrame& character = *frame.characters[0];
  EXPECT_THAT(character.placement.position, IsAt(3, 0, 0));
  EXPECT_THAT(character.facts->states, ElementsAre(ActiveState{"main", "idle"}));
  EXPECT_THAT(character.pose[0].translation, IsAt(0, 0.8, 0));
  EXPECT_THAT(character.pose[1].translation, IsAt(0, 0.5, 0));
  EXPECT_THAT(character.pose[1].rotation, IsTurn(180, kY));
  EXPECT_THAT(frame.events,
              ElementsAre(Event{.tick = 6, .character = 2, .name = "step", .fraction = 0.5, .source = "Walk"}));
}

TEST(FrameDecoder, RemembersARigForLaterFrames) {
  v1::Frame later = TwoJointFrame();
  later.clear_rigs();
  EXPECT_THAT(FrameDecoder().Decode(later), Fails(absl::StatusCode::kDataLoss, "has not described"));
  FrameDecoder decoder;
  ASSERT_THAT(decoder.Decode(TwoJointFrame()), IsOk());
  EXPECT_THAT(decoder.Decode(later), IsOk());
}

TEST(FrameDecoder, RefusesWhatWouldReadOutOfBounds) {
  const std::vector<void (*)(v1::Frame&)> faults = {
      [](v1::Frame& frame) { frame.clear_opening(); },
      [](v1::Frame& frame) { frame.mutable_rigs(0)->mutable_joints(0)->set_parent(1); },
      [](v1::Frame& frame) { frame.mutable_rigs(0)->mutable_joints(1)->mutable_rest()->RemoveLast(); },
      [](v1::Frame& frame) { frame.mutable_rigs(0)->mutable_sockets(0)->set_joint(2); },
      [](v1::Frame& frame) { frame.mutable_rigs(0)->add_bindings(); },
      [](v1::Frame& frame) { frame.mutable_characters(0)->mutable_plain()->mutable_rotations()->RemoveLast(); },
      [](v1::Frame& frame) { frame.mutable_characters(0)->mutable_plain()->add_scales(1); }};
  for (const auto spoil : faults) {
    v1::Frame frame = TwoJointFrame();
    spoil(frame);
    EXPECT_EQ(FrameDecoder().Decode(frame).status().code(), absl::StatusCode::kDataLoss) << frame.DebugString();
  }
}

TEST(Hash, IsFnv1aWithTheEmptyTextAtZero) {
  EXPECT_EQ(Hash("foobar"), 0x85944171f73967e8);
  EXPECT_EQ(Hash(""), 0);
}

TEST(FrameDecoder, RefusesASmallFrameThatWouldFillTheMemory) {
  v1::Frame frame = TwoJointFrame();
  frame.add_terms()->mutable_event()->set_payload(std::string(100'000, ' '));
  {
    wire::BitWriter bits(*frame.mutable_packed());
    for (int list = 0; list < 2; ++list) wire::WriteIds({}, bits);
    wire::WriteEvents(std::vector<wire::PackedEvent>(100'000), 0, bits);
  }
  EXPECT_THAT(FrameDecoder().Decode(frame), Fails(absl::StatusCode::kDataLoss, "512 MiB"));
}

}  // namespace
}  // namespace posecast::test
