// What happens inside the tick on which a clip reaches its end and its state is left.
#include <fmt/core.h>

#include "support/graphs/test_character.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

constexpr const char* kLunge = R"("clips": {"Travel": {"root_motion": true,
    "tracks": [{"events": [{"time": 0, "cue": "start"}, {"time": 0.02, "end": 0.5, "cue": "early"}]}]}})";

// Two states that take turns to play Travel once, at that speed.
std::string Chain(double speed, const std::string& condition) {
  return fmt::format(R"("pose": {{"machine": {{"initial": "a", "states": {{
        "a": {{"pose": {{"clip": {{"name": "Travel", "loop": false, "speed": {0}}}}}}},
        "b": {{"pose": {{"clip": {{"name": "Travel", "loop": false, "speed": {0}}}}}}}}},
      "transitions": [{{"from": "a", "to": "b", {1}}}, {{"from": "b", "to": "a", {1}}}]}}}})",
                     speed, condition);
}

TEST(Seams, AChainOfOneShotsGoesAsFarAtAnyTickRate) {
  for (const char* condition : {R"("when": "finished")", R"("exit_time": 1)"}) {
    const PuppetFolder folder(Chain(1.37, condition), kLunge);
    for (const int rate : {7, 16, 30, 60}) {
      TestCharacter actor(folder, {"main"}, rate);
      EXPECT_NEAR(actor.Step(20 * rate).placement().position.z, 20 * 1.37 * 2, 1e-3) << rate << " Hz, " << condition;
    }
  }
}

TEST(Seams, ClipsShorterThanATickLoseNothing) {
  TestCharacter actor(Chain(23, R"("when": "finished")"), kLunge);
  EXPECT_NEAR(actor.Step(10).placement().position.z, 23 * 2, 1e-3);
}

TEST(Seams, TheNextClipsEventsFallInWhatRemainsOfTheTick) {
  // The first clip ends at 0.25 s, which is halfway through tick 3.
  TestCharacter actor(Chain(4, R"("when": "finished")"), kLunge);
  actor.Step(2).TakeEvents();
  EXPECT_EQ(actor.Step().TakeEvents(), "3:start 3:[early");
  EXPECT_NEAR(actor.Events().at(0).fraction, 0.5, 1e-4);
}

TEST(Seams, ALoopThatIsLeftAtItsEndGivesNothingOfTheNextLoop) {
  for (const char* mode : {"dominant", "majority", "weighted"}) {
    for (const char* condition : {R"("when": "finished")", R"("exit_time": 1, "duration": 0.3)"}) {
      const PuppetFolder folder(fmt::format(R"("event_delivery": "{}", "pose": {{"machine": {{"initial": "a",
          "states": {{"a": {{"pose": "Travel"}}, "b": {{"pose": "A"}}}},
          "transitions": [{{"from": "a", "to": "b", {}}}]}}}})",
                                            mode, condition),
                                kLunge);
      for (const double rate : {10.0, 7.5}) {
        TestCharacter actor(folder, {"main"}, rate);
        actor.Step(6).TakeEvents();
        EXPECT_EQ(actor.Step(10).TakeEvents(), "") << mode << ", " << condition << ", " << rate << " Hz";
        EXPECT_EQ(actor.State(), "b");
      }
    }
  }
}

}  // namespace
}  // namespace posecast::test
