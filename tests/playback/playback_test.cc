#include "posecast/playback/playback.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

std::shared_ptr<const RigInfo> Stick() {
  static const auto rig =
      std::make_shared<const RigInfo>(RigInfo{.skeleton = Skeleton({{"base"}, {"tip", 0, {{0, 0, 1}}}}),
                                              .sockets = {{"flag", 1, {{0, 1, 0}}}},
                                              .bindings = {{1, ToMatrix(Transform{{0, 0, -1}})}}});
  return rig;
}

// At 10 Hz: each character is at x = tick, and turned 20 degrees a tick.
Frame FrameAt(uint64_t tick, const std::vector<CharacterId>& ids = {1}) {
  Frame frame{.tick = tick, .tick_rate = 10, .events = {{.tick = tick, .character = 1, .name = "beat"}}};
  for (const CharacterId id : ids) {
    frame.characters.push_back(
        {id, Stick(), {{tick, 0, 0}}, {}, {{.rotation = glm::quat(Turn(20.0 * tick, kY))}, {{0, 0, 1}}}});
  }
  return frame;
}

double ShownTick(const Scene& scene) {
  const auto& [from, to, fraction] = scene.moment();
  return from + fraction * (to - from);
}

TEST(Playback, IsEmptyUntilTheFirstFrame) { EXPECT_THAT(Playback().Advance(1).characters(), IsEmpty()); }

TEST(Playback, MixesTheTwoTicksThatItNames) {
  Playback playback(0.25);
  for (uint64_t tick = 0; tick <= 3; ++tick) playback.Add(FrameAt(tick));
  // Half a tick on is exactly the delay behind tick 3, so the clock is not steered.
  const Scene& scene = playback.Advance(0.05);
  EXPECT_THAT(scene.moment(), testing::FieldsAre(0, 1, testing::DoubleEq(0.5)));
  const Character& character = *scene.Find(1);
  const double sine = std::sin(glm::radians(10.0));
  const double cosine = std::cos(glm::radians(10.0));
  EXPECT_THAT(character.transform()[3], IsAt(0.5, 0, 0));
  EXPECT_THAT(character.joint_matrices()[1][3], IsAt(sine, 0, cosine));
  EXPECT_THAT(character.FindSocket("flag").value_or(glm::mat4(0))[3], IsAt(sine, 1, cosine));
  EXPECT_THAT(character.skinning_matrices()[0] * glm::vec4(0, 0, 2, 1), IsAt(2 * sine, 0, 2 * cosine));
  EXPECT_FALSE(character.FindJoint("nose").has_value());
}

TEST(Playback, SettlesAtItsDelayAndFiresEachEventOnceWhenItsTickShows) {
  Playback playback(0.3);
  double shown = 0;
  uint64_t next_event = 0;
  for (uint64_t tick = 0; tick < 300; ++tick) {
    playback.Add(FrameAt(tick));
    for (int frame = 0; frame < 4; ++frame) {
      const Scene& scene = playback.Advance(0.025);
      ASSERT_GE(ShownTick(scene), shown);
      shown = ShownTick(scene);
      for (const Event& event : scene.events()) ASSERT_EQ(event.tick, next_event++);
      ASSERT_EQ(next_event, static_cast<uint64_t>(shown) + 1);
    }
  }
  EXPECT_NEAR(shown, 299 - 3, 0.5);
}

TEST(Playback, WaitsAtTheNewestFrameWhenFramesStop) {
  Playback playback;
  playback.Add(FrameAt(4));
  playback.Add(FrameAt(5));
  EXPECT_EQ(ShownTick(playback.Advance(10)), 5);
}

TEST(Playback, JumpsAheadAfterAStallWithoutLosingEvents) {
  Playback playback(0.2);
  for (uint64_t tick = 0; tick <= 50; ++tick) playback.Add(FrameAt(tick));
  const Scene& scene = playback.Advance(0.01);
  EXPECT_EQ(ShownTick(scene), 48);
  EXPECT_THAT(scene.events(), SizeIs(49));
}

TEST(Playback, ShowsACharacterFromItsFirstFrameUntilTheFirstWithoutIt) {
  Playback playback(0.25);
  playback.Add(FrameAt(0, {1}));
  for (uint64_t tick = 1; tick <= 3; ++tick) playback.Add(FrameAt(tick, {2}));
  const Scene& between = playback.Advance(0.05);
  EXPECT_THAT(between.Find(1)->placement().position, IsAt(0, 0, 0));
  EXPECT_EQ(between.Find(2), nullptr);
  const Scene& after = playback.SkipToNewest();
  EXPECT_EQ(after.Find(1), nullptr);
  EXPECT_THAT(after.Find(2)->placement().position, IsAt(3, 0, 0));
}

}  // namespace
}  // namespace posecast::test
