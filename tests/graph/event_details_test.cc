#include <algorithm>

#include "support/graphs/test_character.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

using testing::FieldsAre;
using testing::FloatNear;

constexpr const char* kBusyClips = R"("clips": {
  "A": {"curves": {"grip": [{"time": 0.2, "value": 1}, {"time": 0.6, "value": 3}]}, "tracks": [
    {"events": [{"time": 0.125, "cue": "tap"}, {"time": 0.22, "end": 0.46, "cue": "blade"}, {"time": 0.2, "end": 0.6, "id": "safe"}]},
    {"events": [{"time": 0, "end": 0.5, "foot": "left_down"}, {"time": 0.5, "end": 1, "foot": "right_down"}]}]},
  "B": {"curves": {"grip": [{"time": 0, "value": 10}]}, "tracks": [{"events": [{"time": 0, "end": 2, "id": "other"}]}]}})";

// Returns the first tick on which the condition holds, in a machine that plays `state`.
int FirstTickWith(const std::string& state, const std::string& condition) {
  TestCharacter actor(R"("pose": {"machine": {"initial": "wait", "states": {"done": {}, "wait": {)" + state +
                          R"(}}, "transitions": [{"from": "wait", "to": "done", "when": ")" + condition + R"("}]}})",
                      kBusyClips);
  for (int tick = 1; tick <= 10; ++tick) {
    if (actor.Step().State() == "done") return tick;
  }
  return -1;
}

TEST(EventQueries, GiveTheNameAndProgressOfIdsAndFeet) {
  EXPECT_EQ(FirstTickWith(R"("pose": "A")", "event_name() == 'safe'"), 2);
  EXPECT_EQ(FirstTickWith(R"("pose": "A")", "event_name() == '' && state_time > 0.15"), 7);
  EXPECT_EQ(FirstTickWith(R"("pose": "A")", "foot_phase() == 'right_down'"), 5);
  EXPECT_EQ(FirstTickWith(R"("pose": "A")", "foot_progress('right_down') > 0.5"), 8);
  EXPECT_EQ(FirstTickWith(R"("pose": {"blend": {"from": "A", "to": "B", "by": 0.6, "sync": false}})",
                          "event_name() == 'safe'"),
            -1);
}

TEST(EventQueries, SearchOnlyTheKindsThatTheirRulesName) {
  const std::string state = R"("pose": "A", "timed": [{"time": 0.8, "name": "safe"}], "tags": ["busy"])";
  EXPECT_EQ(FirstTickWith(state, "event('safe', 'clip')"), 2);
  EXPECT_EQ(FirstTickWith(state, "event('safe', 'both')"), 2);
  EXPECT_EQ(FirstTickWith(state, "event('safe', 'graph')"), 8);
  EXPECT_EQ(FirstTickWith(state, "event('safe', 'timed', 'all')"), 8);
  EXPECT_EQ(FirstTickWith(state, "event('safe', 'enter', 'settle', 'exit', 'tag')"), -1);
  EXPECT_EQ(FirstTickWith(state, "event_name('tag') == 'busy'"), 1);
}

TEST(EventQueries, TellEnterFromSettleAndExit) {
  const auto first_tick = [](const std::string& rule) {
    TestCharacter actor(
        R"("pose": {"layers": {"base": {"machine": {"initial": "a", "states": {"a": {}, "b": {"on_enter": ["b"], "on_settle": ["b"], "on_exit": ["b"]}, "c": {}},
      "transitions": [{"from": "a", "to": "b", "duration": 0.2}, {"from": "b", "to": "c", "when": "state_time > 0.35"}]}},
      "layers": [{"pose": "B", "weight": "event('b', ')" +
        rule + R"(') ? 1 : 0"}]}})");
    int tick = 1;
    while (actor.Step().Weight('B') == 0 && tick < 10) ++tick;
    return tick;
  };
  EXPECT_THAT((std::vector{first_tick("enter"), first_tick("settle"), first_tick("exit")}), ElementsAre(1, 3, 5));
}

TEST(NodeEvents, AreGraphEventsAtAClipsTimesOrWhileTheNodeRuns) {
  TestCharacter actor(R"("pose": {"machine": {"initial": "a", "states": {"b": {}, "a": {"pose": {"tags": ["on"],
    "clip": {"name": "C", "events": [{"name": "beat", "time": 0.1}, {"name": "part", "time": 0.2, "end": 0.4}]}}}}}})");
  EXPECT_EQ(actor.Step(7).Send(Play{.state = "b"}).Step().TakeEvents(),
            "0:[on 1:beat 2:[part 4:part] 6:beat 7:[part 8:on] 8:part]");
  EXPECT_EQ(FirstTickWith(R"("pose": {"clip": {"name": "B", "events": [{"name": "w", "time": 0, "end": 1}]}})",
                          "event_progress('w', 'graph') > 0.25"),
            3);
}

TEST(ClipCurves, AreSummedByWeightForTheGraphAndForGameCode) {
  const std::string blend = R"({"blend": {"from": "A", "to": "B", "by": 0.25, "sync": false}})";
  TestCharacter actor(R"("pose": )" + blend, kBusyClips);
  EXPECT_NEAR(actor.Step().Get().curves.at("grip"), 0.75 * 1 + 2.5, kPoseTolerance);
  EXPECT_NEAR(actor.Step(3).Get().curves.at("grip"), 0.75 * 2 + 2.5, kPoseTolerance);
  EXPECT_EQ(FirstTickWith(R"("pose": )" + blend, "clip_curve('grip') > 3.9"), 4);
  EXPECT_EQ(FirstTickWith(R"("pose": {"clip": {"name": "A", "reverse": true}})", "clip_curve('grip') < 2.9"), 5);
}

auto Happens(const std::string& name, float fraction, const std::string& source) {
  return testing::AllOf(testing::Field(&Event::name, name),
                        testing::Field(&Event::fraction, FloatNear(fraction, 1e-4f)),
                        testing::Field(&Event::source, source));
}

TEST(DeliveredEvents, SayWhenInTheTickAndWhereFrom) {
  TestCharacter actor(
      R"("pose": {"machine": {"initial": "a", "transitions": [{"from": "a", "to": "b", "exit_time": 0.6, "duration": 0.15}],
    "states": {"a": {"pose": "A", "timed": [{"time": 0.37, "name": "t"}]}, "b": {"on_enter": ["in"], "on_settle": ["there"]}}}})",
      kBusyClips);
  EXPECT_THAT(actor.Step(2).Events(), ElementsAre(Happens("tap", 0.25, "A")));
  EXPECT_THAT(actor.Step().Events(), ElementsAre(Happens("blade", 0.2, "A")));
  EXPECT_THAT(actor.Step().Events(), ElementsAre(Happens("t", 0.7, "main/a")));
  EXPECT_THAT(actor.Step().Events(), ElementsAre(Happens("blade", 0.6, "A")));
  EXPECT_THAT(actor.Step().Events(), ElementsAre(Happens("in", 1, "main/b")));
  EXPECT_THAT(actor.Step(2).Events(), ElementsAre(Happens("there", 0.5, "main/b")));
  EXPECT_THAT(actor.Send(Play{.state = "b"}).Step().Events(),
              ElementsAre(Happens("in", 0, "main/b"), Happens("there", 0, "main/b")));
}

TEST(DeliveredEvents, KeepTheirTimeWhereAClipEndsOrSyncChangesItsSpeed) {
  const std::string rig = R"("clips": {"C": {"tracks": [{"events": [{"time": 0.45, "cue": "c"}]}]},
    "A": {"tracks": [{"sync": true, "events": [{"time": 0, "id": "l"}, {"time": 0.1, "cue": "r"}]}]}})";
  EXPECT_THAT(TestCharacter(R"("pose": {"clip": {"name": "C", "loop": false, "speed": 4}})", rig).Step(2).Events(),
              ElementsAre(Happens("c", 0.125, "C")));
  // The first span lasts 0.75 * 0.1 + 0.25 * 1 seconds.
  EXPECT_THAT(TestCharacter(R"("pose": {"blend": {"from": "A", "to": "B", "by": 0.25}})", rig).Step(4).Events(),
              ElementsAre(Happens("r", 0.25, "A")));
}

TEST(OpenWindows, IncludeIdWindowsByTheRuleOfDelivery) {
  TestCharacter actor(
      R"("pose": {"machine": {"initial": "a", "states": {"a": {"pose": "A", "tags": ["busy"]}, "b": {"pose": "D"}}}})",
      kBusyClips);
  EXPECT_THAT(actor.Step(4).Get().windows,
              testing::UnorderedElementsAre(FieldsAre("busy", EventKind::kGraph, 0, 1, "main/a"),
                                            FieldsAre("safe", EventKind::kId, FloatNear(0.5, 1e-4), 1, "A"),
                                            FieldsAre("blade", EventKind::kCue, FloatNear(0.75, 1e-4), 1, "A")));
  EXPECT_THAT(actor.Send(Play{.state = "b", .duration = 1}).Step().Get().windows, IsEmpty());
  EXPECT_THAT(actor.TakeEvents(), Not(HasSubstr("safe")));
}

TEST(EventLimit, LeavesOutTheRestOfATicksEventsAndSaysSo) {
  const std::string rig =
      R"("clips": {"A": {"tracks": [{"events": [{"time": 0.1, "end": 0.2, "cue": "w"}, {"time": 0.3, "cue": "p"}, {"time": 0.4, "end": 0.5, "cue": "v"}]}]}})";
  const std::vector<Event> events =
      TestCharacter(R"("pose": {"clip": {"name": "A", "speed": 25}})", rig).Send(SetRate{100}).Step().Events();
  EXPECT_THAT(events, SizeIs(testing::AllOf(testing::Gt(1024), testing::Lt(1027))));
  EXPECT_EQ(std::ranges::count(events, "posecast.too_many_events", &Event::name), 1);
  EXPECT_EQ(std::ranges::count(events, EventPhase::kBegin, &Event::phase),
            std::ranges::count(events, EventPhase::kEnd, &Event::phase));
}

}  // namespace
}  // namespace posecast::test
