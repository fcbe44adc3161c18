#include "support/graphs/test_character.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

constexpr const char* kMixedByX = R"("parameters": {"x": {"type": "float", "default": 0.1}},
    "pose": {"blend": {"by": "x", "sync": false, "from": "A", "to": {"id": "other", "clip": {"name": "B", "speed": 2}}}},
    "variations": {"c": {"nodes": {"other": {"clip": {"name": "C"}}}},
                   "slow_c": {"parent": "c", "nodes": {"other": {"clip": {"speed": 0.5}}}}})";

TestCharacter ParentOfMix(const std::string& parent) {
  const PuppetFolder folder(parent);
  folder.AddGraph("mix", kMixedByX);
  return TestCharacter(folder);
}

TEST(ChildGraph, TakesItsParentsParameterOrValueOfTheSameName) {
  const std::string pose = R"("pose": {"graph": {"path": "mix.graph.json"}})";
  EXPECT_NEAR(ParentOfMix(pose).Weight('B'), 0.1, kPoseTolerance);
  EXPECT_NEAR(ParentOfMix(R"("values": {"x": 0.7},)" + pose).Weight('B'), 0.7, kPoseTolerance);
  EXPECT_NEAR(ParentOfMix(R"("parameters": {"x": {"type": "int"}},)" + pose).Set("x", 1).Step().Weight('B'), 1,
              kPoseTolerance);
}

TEST(ChildGraph, KeepsItsDefaultWithAWarningWhereOnlyTheTypeDiffers) {
  const PuppetFolder folder(R"("parameters": {"x": {"type": "bool"}}, "pose": {"graph": {"path": "mix.graph.json"}})");
  folder.AddGraph("mix", kMixedByX);
  EXPECT_THAT(folder.Problems(), HasSubstr("warning: parameter 'x' is a float here but a bool in main.graph.json"));
  EXPECT_NEAR(TestCharacter(folder).Weight('B'), 0.1, kPoseTolerance);
}

TEST(ChildGraph, NamesItsMachinesAfterItself) {
  const PuppetFolder folder(R"("pose": {"graph": {"path": "legs.graph.json"}})");
  folder.AddGraph("legs", R"("pose": {"machine": {"initial": "a", "states": {"a": {}, "b": {}}}})");
  EXPECT_EQ(TestCharacter(folder).Send(Play{"legs/main", "b"}).Step().State("legs/main"), "b");
}

TEST(ChildGraph, ThatIsMissingNeedsAFallback) {
  EXPECT_NEAR(TestCharacter(R"("pose": {"graph": {"path": "gone.graph.json", "fallback": "D"}})").Weight('D'), 1,
              kPoseTolerance);
  EXPECT_THAT(PuppetFolder(R"("pose": {"graph": {"path": "gone.graph.json"}})").Problems(),
              HasSubstr("has no 'fallback'"));
}

TEST(ChildGraph, MayNotBeInsideItself) {
  EXPECT_THAT(PuppetFolder(R"("pose": {"graph": {"path": "main.graph.json"}})").Problems(),
              HasSubstr("is inside itself"));
}

TEST(Variation, ReplacesTheFieldsThatItNamesAfterItsParents) {
  const PuppetFolder folder(kMixedByX);
  EXPECT_NEAR(TestCharacter(folder, {"main", "c"}).Step().Time('C'), 0.2, kPoseTolerance);
  EXPECT_NEAR(TestCharacter(folder, {"main", "slow_c"}).Step().Time('C'), 0.05, kPoseTolerance);
  EXPECT_NEAR(ParentOfMix(R"("pose": {"graph": {"path": "mix.graph.json", "variation": "c"}})").Weight('C'), 0.1,
              kPoseTolerance);
}

TEST(Slot, PlaysWhatIsAttachedAfreshAndElseItsFallback) {
  TestCharacter actor = ParentOfMix(R"("pose": {"slot": {"name": "held", "fallback": "D"}})");
  EXPECT_NEAR(actor.Step(4).Send(Attach{"held", "mix"}).Step().Time('A'), 0.1, kPoseTolerance);
  EXPECT_THAT(actor.Try(Attach{"held", "mix"}), Fails(absl::StatusCode::kFailedPrecondition, "is filled"));
  EXPECT_NEAR(actor.Step(3).Send(Attach{"held", "mix", true}).Step().Time('A'), 0.1, kPoseTolerance);
  EXPECT_NEAR(actor.Send(Detach{"held"}).Step().Time('D'), 0.1, kPoseTolerance);
}

TEST(Slot, PassesParametersOnlyIfItInherits) {
  const auto weight = [](const std::string& inherit) {
    return ParentOfMix(R"("values": {"x": 0.7}, "pose": {"slot": {"name": "held", "inherit": )" + inherit + "}}")
        .Send(Attach{"held", "mix"})
        .Step()
        .Weight('B');
  };
  EXPECT_NEAR(weight("false"), 0.1, kPoseTolerance);
  EXPECT_NEAR(weight("true"), 0.7, kPoseTolerance);
}

TEST(Slot, EndsTheTagsOfWhatItReplacesWithoutItsExitEvents) {
  const PuppetFolder folder(R"("pose": {"slot": {"name": "held"}})");
  folder.AddGraph("torch",
                  R"("pose": {"machine": {"initial": "a", "states": {"a": {"tags": ["lit"], "on_exit": ["out"]}}}})");
  EXPECT_EQ(TestCharacter(folder).Send(Attach{"held", "torch"}).Step(2).Send(Detach{"held"}).Step().TakeEvents(),
            "1:[lit 3:lit]");
}

TEST(ChildGraph, TakesATriggerUnderAnotherName) {
  const PuppetFolder folder(
      R"("parameters": {"fire": {"type": "trigger"}}, "pose": {"graph": {"path": "child.graph.json"}, "values": {"go": "fire"}})");
  folder.AddGraph(
      "child",
      R"("parameters": {"go": {"type": "trigger"}}, "pose": {"machine": {"initial": "a", "states": {"a": {}, "b": {}},
    "transitions": [{"from": "a", "to": "b", "when": "go"}, {"from": "b", "to": "a", "when": "go"}]}})");
  EXPECT_EQ(TestCharacter(folder).Set("fire", true).Step(2).State("child/main"), "b");
}

}  // namespace
}  // namespace posecast::test
