#include "support/graphs/test_character.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

constexpr const char* kStepsAndSwings = R"("clips": {
    "A": {"tracks": [{"events": [{"time": 0.2, "cue": "a", "payload": {"side": "left", "n": 2}},
                                 {"time": 0.4, "end": 0.9, "cue": "swing"}, {"time": 0.4, "end": 0.8, "id": "cancel"}]}]},
    "D": {"tracks": [{"events": [{"time": 0.2, "cue": "d"}, {"time": 0.4, "end": 0.9, "cue": "swing"}]}]}})";

std::string BlendDelivering(const std::string& mode) {
  return R"("parameters": {"x": {"type": "float"}}, "pose": {"blend": {"by": "x", "from": "A", "to": "D"}},
            "event_delivery": ")" +
         mode + '"';
}

TEST(Delivery, EachModeLetsItsOwnBranchesSpeak) {
  const auto heard = [](const char* mode) {
    return TestCharacter(BlendDelivering(mode), kStepsAndSwings).Set("x", 0.5).Step(2).TakeEvents();
  };
  EXPECT_EQ(heard("dominant"), "2:a");
  EXPECT_EQ(heard("majority"), "");
  EXPECT_EQ(heard("weighted"), "2:a 2:d");
}

TEST(Delivery, GivesTheWeightAndThePayload) {
  TestCharacter actor(BlendDelivering("weighted"), kStepsAndSwings);
  const WorldEvent event = actor.Set("x", 0.25).Step(2).world().events()[0];
  EXPECT_EQ(event.weight, 0.75);
  EXPECT_EQ(event.type->payload, R"({"n":2,"side":"left"})");
}

TEST(Delivery, AWindowCarriesOnWhenTheHeaviestInputChanges) {
  TestCharacter actor(BlendDelivering("dominant"), kStepsAndSwings);
  EXPECT_EQ(actor.Step(5).Set("x", 1).Step(4).TakeEvents(), "2:a 4:[swing 9:swing]");
}

TEST(Delivery, AWindowEndsWhenItsStateIsLeftOrItsCharacterRemoved) {
  const char* graph = R"("pose": {"machine": {"initial": "a", "states": {"a": {"pose": "A"}, "b": {"pose": "B"}}}})";
  EXPECT_EQ(TestCharacter(graph, kStepsAndSwings).Step(5).Send(Play{.state = "b", .duration = 1}).Step(9).TakeEvents(),
            "2:a 4:[swing 6:swing]");
  TestCharacter removed(graph, kStepsAndSwings);
  ASSERT_THAT(removed.Step(5).world().Despawn(removed.id()), IsOk());
  EXPECT_EQ(removed.Step(9).TakeEvents(), "2:a 4:[swing 6:swing]");
}

TEST(Delivery, LayersSpeakFromHalfWeightUnlessTheyIgnoreEvents) {
  const auto heard = [](const std::string& members) {
    return TestCharacter(R"("pose": {"layers": {"base": "B", "layers": [{"pose": "D", )" + members + "}]}}",
                         kStepsAndSwings)
        .Step(2)
        .TakeEvents();
  };
  EXPECT_EQ(heard(R"("weight": 0.5)"), "2:d");
  EXPECT_EQ(heard(R"("weight": 0.49)"), "");
  EXPECT_EQ(heard(R"("ignore_events": true)"), "");
}

// Returns the tick on which a layer's machine, over a base that plays A, leaves its first state.
int TickOfTransition(const std::string& own_pose, const std::string& when) {
  TestCharacter actor(R"("pose": {"layers": {"base": "A", "layers": [{"pose": {"machine": {"initial": "first",
      "states": {"first": {"pose": ")" +
                          own_pose + R"("}, "second": {}},
      "transitions": [{"from": "first", "to": "second", "when": ")" +
                          when + R"("}]}}}]}})",
                      kStepsAndSwings);
  for (int tick = 1; tick <= 10; ++tick) {
    if (actor.Step().State() == "second") return tick;
  }
  return -1;
}

TEST(EventQueries, InATransitionSeeOnlyTheSourceStateUnlessToldAll) {
  EXPECT_EQ(TickOfTransition("A", "event('cancel')"), 4);
  EXPECT_EQ(TickOfTransition("B", "event('cancel')"), -1);
  EXPECT_EQ(TickOfTransition("B", "event('cancel', 'all')"), 4);
}

TEST(EventQueries, DoNotSeeCues) { EXPECT_EQ(TickOfTransition("A", "event('swing')"), -1); }

TEST(EventQueries, ProgressRunsToOneOnTheTickThatTheWindowIsLeft) {
  EXPECT_EQ(TickOfTransition("A", "event_progress('cancel') > 0.4"), 6);
  EXPECT_EQ(TickOfTransition("A", "event_progress('cancel') == 1"), 8);
  EXPECT_EQ(TickOfTransition("A", "event_progress('cancel') == -1"), 1);
}

}  // namespace
}  // namespace posecast::test
