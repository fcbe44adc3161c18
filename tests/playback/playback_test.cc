#include <future>

#include <fmt/core.h>

#include "posecast/playback/playback.h"
#include "support/graphs/streams.h"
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

// Returns a character that stands at x = tick, and has turned by 20 degrees for each tick.
CharacterFrame StickAt(uint64_t tick, CharacterId id = 1) {
  return {id,
          tick,
          Stick(),
          {{tick, 0, 0}},
          {{.rotation = glm::quat(Turn(20.0 * tick, kY))}, {{0, 0, 1}}},
          std::make_shared<Facts>(Facts{{{"main", std::to_string(tick)}}})};
}

// Returns a frame of a world that runs at 10 Hz.
Frame FrameOf(uint64_t tick, const std::vector<CharacterFrame>& characters, std::vector<Event> events = {}) {
  Frame frame{.tick = tick, .tick_rate = 10, .events = std::move(events)};
  for (const CharacterFrame& character : characters)
    frame.characters.push_back(std::make_shared<CharacterFrame>(character));
  return frame;
}

Frame FrameAt(uint64_t tick) {
  return FrameOf(tick, {StickAt(tick)}, {{.tick = tick, .character = 1, .name = "beat"}});
}

// Returns a playback whose frames arrived on time, the last just now. Its clock needs no steering while it shows them.
Playback PlaybackOf(const std::vector<Frame>& frames, double delay) {
  Playback playback({.min_delay_seconds = delay});
  for (const Frame& frame : frames) playback.Add(frame, static_cast<double>(frames.back().tick - frame.tick) / 10);
  return playback;
}

TEST(Playback, IsEmptyUntilTheFirstFrame) { EXPECT_THAT(Playback().Advance(1).characters(), IsEmpty()); }

TEST(Playback, MixesTheTwoTicksThatItNames) {
  Playback playback = PlaybackOf({FrameAt(0), FrameAt(1), FrameAt(2), FrameAt(3)}, 0.25);
  const Scene& scene = playback.Advance(0);
  EXPECT_THAT(scene.moment(), testing::FieldsAre(0, 1, testing::DoubleNear(0.5, 1e-9)));
  const Character& character = *scene.Find(1);
  const double sine = std::sin(glm::radians(10.0));
  const double cosine = std::cos(glm::radians(10.0));
  EXPECT_THAT(character.transform()[3], IsAt(0.5, 0, 0));
  EXPECT_THAT(character.joint_matrices()[1][3], IsAt(sine, 0, cosine));
  EXPECT_THAT(character.FindSocket("flag").value_or(glm::mat4(0))[3], IsAt(sine, 1, cosine));
  EXPECT_THAT(character.skinning_matrices()[0] * glm::vec4(0, 0, 2, 1), IsAt(2 * sine, 0, 2 * cosine));
  EXPECT_EQ(character.facts().states[0].state, "0");
  EXPECT_FALSE(character.FindJoint("nose").has_value());
}

TEST(Playback, FollowsAServerWhoseClockDriftsAndFiresEachEventWhenItsTickShows) {
  for (const double speed : {0.99, 1.01}) {
    Playback playback({.min_delay_seconds = 0.3});
    double shown = 0;
    uint64_t next_event = 0;
    for (uint64_t tick = 0; tick < 600; ++tick) {
      playback.Add(FrameAt(tick));
      for (int picture = 0; picture < 4; ++picture) {
        const Scene& scene = playback.Advance(0.025 * speed);
        ASSERT_GE(scene.moment().tick(), shown);
        shown = scene.moment().tick();
        for (const Event& event : scene.events()) ASSERT_EQ(event.tick, next_event++);
        ASSERT_EQ(next_event, static_cast<uint64_t>(shown) + 1);
      }
    }
    EXPECT_NEAR(shown, 599.75 - 3, 0.5);
  }
}

TEST(Playback, ExtrapolatesALittleAndThenHolds) {
  Playback playback = PlaybackOf({FrameAt(4), FrameAt(5)}, 0);
  for (int picture = 0; picture < 50; ++picture) playback.Advance(0.02);
  const Scene& scene = playback.Advance(10);
  EXPECT_THAT(scene.moment(), testing::FieldsAre(4, 5, testing::DoubleNear(1.5, 1e-9)));
  EXPECT_THAT(scene.Find(1)->placement().position, IsAt(5.5, 0, 0));
  EXPECT_LT(playback.statistics().buffered_seconds, 0);
}

TEST(Playback, JumpsAheadAfterAStallWithoutLosingEvents) {
  Playback playback = PlaybackOf({FrameAt(0)}, 0.15);
  playback.Advance(0);
  for (uint64_t tick = 1; tick <= 50; ++tick) playback.Add(FrameAt(tick), 5 - static_cast<double>(tick) / 10);
  const Scene& scene = playback.Advance(5);
  EXPECT_NEAR(scene.moment().tick(), 48.5, 1e-6);
  EXPECT_THAT(scene.events(), SizeIs(48));
}

TEST(Playback, ShowsACharacterFromItsFirstFrameUntilTheFirstWithoutIt) {
  Playback playback = PlaybackOf({FrameAt(0), FrameOf(1, {StickAt(1, 2)}), FrameOf(2, {StickAt(2, 2)})}, 0.15);
  const Scene& between = playback.Advance(0);
  EXPECT_THAT(between.Find(1)->placement().position, IsAt(0, 0, 0));
  EXPECT_EQ(between.Find(2), nullptr);
  const Scene& after = playback.Advance(0.1);
  EXPECT_THAT(after.left(), ElementsAre(1));
  EXPECT_THAT(after.entered(), ElementsAre(2));
  EXPECT_THAT(after.Find(2)->placement().position, IsAt(1.5, 0, 0));
}

TEST(Playback, NeitherSlidesNorExtrapolatesAcrossATeleport) {
  CharacterFrame moved = StickAt(1);
  moved.teleports = 1;
  Playback playback = PlaybackOf({FrameAt(0), FrameOf(1, {moved})}, 0);
  for (int picture = 0; picture < 30; ++picture) {
    const Scene& scene = playback.Advance(0.01);
    ASSERT_THAT(scene.Find(1)->placement().position, IsAt(scene.moment().tick() < 1 ? 0 : 1, 0, 0));
  }
}

TEST(Playback, MixesASlowCharacterBetweenItsOwnUpdates) {
  std::vector<Frame> frames;
  for (uint64_t tick = 0; tick <= 6; ++tick) {
    CharacterFrame slow = StickAt(tick / 3 * 3);
    slow.every = 3;
    frames.push_back(FrameOf(tick, {slow}));
  }
  Playback playback = PlaybackOf(frames, 0.45);
  const Character& character = *playback.Advance(0).Find(1);
  EXPECT_THAT(character.placement().position, IsAt(1.5, 0, 0));
  EXPECT_THAT(character.moment(), testing::FieldsAre(0, 3, testing::DoubleNear(0.5, 1e-9)));
}

TEST(Playback, FiresAnEventAtItsOwnMomentBetweenTwoTicks) {
  Playback playback = PlaybackOf(
      {FrameOf(0, {}), FrameOf(1, {}, {{.tick = 1, .name = "step", .fraction = 0.3f}}), FrameOf(2, {})}, 0.2);
  playback.Advance(0);
  EXPECT_THAT(playback.Advance(0.029).events(), IsEmpty());
  EXPECT_THAT(playback.Advance(0.002).events(), SizeIs(1));
}

struct Footstep {
  static constexpr std::string_view kName = "step";
  explicit Footstep(const Payload& payload) : side(payload.String("side")), volume(payload.Float("volume", 1)) {}

  std::string side;
  double volume;
};

TEST(Playback, CallsHandlersForCuesAndForWindows) {
  const Event begin{.tick = 1, .name = "blade", .phase = EventPhase::kBegin};
  const Event end{.tick = 3, .name = "blade", .phase = EventPhase::kEnd};
  const Event step{.tick = 1, .name = "step", .payload = R"({"side": "left", "volume": "loud"})"};
  Playback playback = PlaybackOf(
      {FrameOf(0, {}), FrameOf(1, {}, {begin, step}), FrameOf(2, {}), FrameOf(3, {}, {end}), FrameOf(4, {})}, 0.35);
  std::string calls;
  playback.handlers().OnCue<Footstep>(
      [&](const Footstep& cue, const Event& /*event*/) { calls += fmt::format("{} {}, ", cue.side, cue.volume); });
  playback.handlers().OnWindow(
      "blade", {.begin = [&](const Event& /*event*/) { calls += "begin, "; },
                .frame = [&](const Window& window) { calls += fmt::format("{:.2f}, ", window.seconds); },
                .end = [&](const Event& /*event*/) { calls += "end"; }});
  for (const double seconds : {0.0, 0.1, 0.1, 0.1}) playback.Advance(seconds);
  EXPECT_EQ(calls, "begin, left 1, 0.05, 0.15, end");
}

TEST(Playback, EndsItsWindowsWhenEventsWereMissed) {
  Playback playback;
  playback.Add(FrameOf(1, {}, {{.tick = 1, .name = "blade", .phase = EventPhase::kBegin}}));
  Frame later = FrameOf(900, {}, {{.tick = 900, .name = "guard", .phase = EventPhase::kBegin, .is_view_change = true}});
  later.missed = {2, 900};
  playback.Add(later);
  const Scene& scene = playback.SkipToNewest();
  EXPECT_EQ(FormatEvents(scene.events()), "1:[blade 900:blade]~ 900:[guard~");
  EXPECT_THAT(scene.missed(), ElementsAre(MissedTicks{2, 900}));
}

TEST(Playback, ANewCharactersEventsWaitForItToShow) {
  Playback playback = PlaybackOf(
      {FrameOf(0, {}), FrameOf(4, {StickAt(4)}, {{.tick = 1, .character = 1}}), FrameOf(5, {StickAt(5)})}, 0.45);
  playback.Advance(0);
  EXPECT_THAT(playback.Advance(0.3).events(), IsEmpty());
  const Scene& scene = playback.Advance(0.1);
  EXPECT_THAT(scene.events(), SizeIs(1));
  EXPECT_THAT(scene.entered(), ElementsAre(1));
}

TEST(Once, RunsItsWorkOnceForThreadsThatAllSeeTheResult) {
  internal::Once once;
  for (int round = 1; round <= 50; ++round) {
    int runs = 0;
    const auto ask = [&] {
      once.Run([&] { ++runs; });
      return runs;
    };
    std::future<int> other = std::async(std::launch::async, ask);
    EXPECT_EQ(ask(), 1);
    EXPECT_EQ(other.get(), 1);
    once.Reset();
  }
}

}  // namespace
}  // namespace posecast::test
