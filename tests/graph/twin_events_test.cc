// Synced clips whose cues are a frame or two apart, in a blend whose heaviest input keeps changing.
#include <map>
#include <random>

#include <fmt/core.h>

#include "support/graphs/test_character.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

using ::testing::Each;
using ::testing::Pair;

constexpr int kLoops = 75;

// A and D last a second, and have a step near 0.25 s and another near 0.75 s. Only A rustles.
constexpr const char* kOffsetCues = R"("clips": {
    "A": {"tracks": [{"events": [{"time": 0.21, "cue": "step"}, {"time": 0.78, "cue": "step"},
                                 {"time": 0.5, "cue": "rustle"}, {"time": 0.4, "end": 0.55, "cue": "swing"}]}]},
    "D": {"tracks": [{"events": [{"time": 0.28, "cue": "step"}, {"time": 0.72, "cue": "step"},
                                 {"time": 0.47, "end": 0.64, "cue": "swing"}]}]}})";

std::string BlendOf(const std::string& from, const std::string& to, const std::string& mode = "dominant") {
  return fmt::format(R"("parameters": {{"x": {{"type": "float"}}}}, "event_delivery": "{}",
                        "pose": {{"blend": {{"by": "x", "from": "{}", "to": "{}"}}}})",
                     mode, from, to);
}

// Runs the blend with its weight jittering around a half. Returns the events of that name.
std::vector<Event> Jitter(const PuppetFolder& folder, double tick_rate, const std::string& name) {
  std::mt19937 random(16);
  TestCharacter actor(folder, {"main"}, tick_rate);
  std::vector<Event> events;
  for (int tick = 0; tick < kLoops * tick_rate; ++tick) {
    actor.Set("x", std::uniform_real_distribution(0.45, 0.55)(random)).Step();
    std::ranges::copy_if(actor.Events(), std::back_inserter(events),
                         [&](const Event& event) { return event.name == name; });
  }
  return events;
}

// Counts the events of that phase in each stretch of so many ticks.
std::map<int, int> CountPer(double ticks, const std::vector<Event>& events, EventPhase phase = EventPhase::kPoint) {
  std::map<int, int> counts;
  for (const Event& event : events) {
    if (event.phase == phase) ++counts[static_cast<int>(static_cast<double>(event.tick) / ticks)];
  }
  return counts;
}

TEST(TwinEvents, EachStepIsDeliveredOnceAtAnyTickRate) {
  const PuppetFolder folder(BlendOf("A", "D"), kOffsetCues);
  for (const double rate : {10, 30, 60, 128}) {
    EXPECT_THAT(CountPer(rate / 2, Jitter(folder, rate, "step")),
                testing::AllOf(SizeIs(2 * kLoops), Each(Pair(testing::_, 1))))
        << rate << " Hz";
  }
}

TEST(TwinEvents, MajorityNeverDoublesAStep) {
  const PuppetFolder folder(BlendOf("A", "D", "majority"), kOffsetCues);
  EXPECT_THAT(CountPer(15, Jitter(folder, 30, "step")), testing::AllOf(Not(IsEmpty()), Each(Pair(testing::_, 1))));
}

TEST(TwinEvents, EachSwingIsOneWindow) {
  const std::vector<Event> edges = Jitter(PuppetFolder(BlendOf("A", "D"), kOffsetCues), 60, "swing");
  for (const EventPhase phase : {EventPhase::kBegin, EventPhase::kEnd})
    EXPECT_THAT(CountPer(60, edges, phase), testing::AllOf(SizeIs(kLoops), Each(Pair(testing::_, 1))));
}

TEST(TwinEvents, AStepAtTheSeamOfTheLoopIsDeliveredOnce) {
  const PuppetFolder folder(BlendOf("A", "D"), R"("clips": {
      "A": {"tracks": [{"events": [{"time": 0.96, "cue": "step"}]}]},
      "D": {"tracks": [{"events": [{"time": 0.04, "cue": "step"}]}]}})");
  std::vector<Event> steps = Jitter(folder, 30, "step");
  std::erase_if(steps, [](const Event& step) { return step.tick < 15 || step.tick > 30 * kLoops - 15; });
  for (Event& step : steps) step.tick -= 15;
  EXPECT_THAT(CountPer(30, steps), testing::AllOf(SizeIs(kLoops - 1), Each(Pair(testing::_, 1))));
}

// B is twice as long as A and has twice the markers, so every span of both lasts half a second.
TEST(TwinEvents, ClipsWithDifferentNumbersOfStridesShareEachStep) {
  const PuppetFolder folder(BlendOf("A", "B"), R"("clips": {
      "A": {"tracks": [{"sync": true, "events": [{"time": 0, "id": "l"}, {"time": 0.5, "id": "r"}]},
                       {"events": [{"time": 0.21, "cue": "step"}, {"time": 0.78, "cue": "step"}]}]},
      "B": {"tracks": [{"sync": true, "events": [{"time": 0, "id": "l"}, {"time": 0.5, "id": "r"},
                                                 {"time": 1, "id": "l"}, {"time": 1.5, "id": "r"}]},
                       {"events": [{"time": 0.27, "cue": "step"}, {"time": 0.72, "cue": "step"},
                                   {"time": 1.15, "cue": "step"}, {"time": 1.84, "cue": "step"}]}]}})");
  EXPECT_THAT(CountPer(15, Jitter(folder, 30, "step")), testing::AllOf(SizeIs(2 * kLoops), Each(Pair(testing::_, 1))));
}

TEST(TwinEvents, ACueOfOneInputSpeaksOnlyWhileThatInputIsHeaviest) {
  TestCharacter actor(BlendOf("A", "D"), kOffsetCues);
  EXPECT_THAT(actor.Set("x", 0.4).Step(10).TakeEvents(), HasSubstr("5:rustle"));
  EXPECT_THAT(actor.Set("x", 0.6).Step(10).TakeEvents(), Not(HasSubstr("rustle")));
}

}  // namespace
}  // namespace posecast::test
