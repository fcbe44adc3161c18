#include <fmt/format.h>

#include "support/graphs/test_character.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

constexpr const char* kMixGroup = R"("parameters": {"x": {"type": "float", "default": 0.25}, "go": {"type": "trigger"}},
  "groups": {
    "mix": {"inputs": {"by": "float", "scale": {"type": "float", "default": "4 * x"}}, "poses": ["other"],
            "pose": {"blend": {"from": {"id": "first", "clip": {"name": "A"}}, "to": {"input": "other"}, "by": "by * scale", "sync": false}}},
    "once": {"inputs": {"fire": "trigger"}, "pose": {"machine": {"initial": "a", "states": {"a": {}, "b": {}},
             "transitions": [{"from": "a", "to": "b", "when": "fire"}, {"from": "b", "to": "a", "when": "fire"}]}}}},
  "variations": {"other": {"nodes": {"first": {"clip": {"name": "D"}, "tags": ["varied"]}}}}, "pose": )";

std::string ProblemsOfUse(const std::string& node) { return PuppetFolder(kMixGroup + node).Problems(); }

TEST(Group, TakesTypedInputsAndPosesAndMayBeGivenItself) {
  const PuppetFolder folder(kMixGroup +
                            std::string(R"({"group": {"use": "mix", "inputs": {"by": 0.5}, "poses": {"other":
    {"values": {"y": "x"}, "group": {"use": "mix", "inputs": {"by": "y", "scale": 2}, "poses": {"other": "B"}}}}}})"));
  EXPECT_NEAR(TestCharacter(folder).Weight('B'), 0.25, kPoseTolerance);
  EXPECT_NEAR(TestCharacter(folder).Set("x", 0.5).Step().Weight('B'), 1, kPoseTolerance);
  TestCharacter varied(folder, {"main", "other"});
  EXPECT_NEAR(varied.Weight('D'), 0.75, kPoseTolerance);
  EXPECT_EQ(varied.TakeEvents(), "0:[varied");
}

TEST(Group, NamesItsMachinesAfterTheUseAndUsesUpATrigger) {
  TestCharacter actor(kMixGroup +
                      std::string(R"({"layers": {"base": {"group": {"use": "once", "inputs": {"fire": "go"}}},
    "layers": [{"pose": {"group": {"use": "once", "name": "idle", "inputs": {"fire": false}}}}]}})"));
  EXPECT_EQ(actor.Set("go", true).Step(2).State("once/main"), "b");
  EXPECT_EQ(actor.State("idle/main"), "a");
}

TEST(Group, RefusesWhatDoesNotFitItsInputs) {
  EXPECT_THAT(ProblemsOfUse(R"({"group": "mix"})"),
              testing::AllOf(HasSubstr("needs the input 'by'"), HasSubstr("needs the pose 'other'")));
  EXPECT_THAT(ProblemsOfUse(R"({"group": {"use": "once", "inputs": {"fire": "x"}}})"),
              HasSubstr("'x' is a float, but a bool is needed"));
  EXPECT_THAT(ProblemsOfUse(R"({"group": {"use": "once", "inputs": {"fier": true}}})"),
              HasSubstr("did you mean 'fire'?"));
  EXPECT_THAT(ProblemsOfUse(R"({"input": "other"})"), HasSubstr("can only stand in a group"));
  EXPECT_THAT(PuppetFolder(R"("groups": {"g": {"pose": {"group": "g"}}}, "pose": {"group": "g"})").Problems(),
              HasSubstr("'g' is inside itself"));
}

TEST(Group, ThatDoublesAtEveryLevelIsRefusedAtTheLimitOfNodes) {
  std::string groups = R"("g0": {"pose": "A"})";
  for (int level = 1; level <= 40; ++level) {
    groups += fmt::format(
        R"(, "g{0}": {{"pose": {{"blend": {{"by": 0, "from": {{"group": "g{1}"}}, "to": {{"group": "g{1}"}}}}}}}})",
        level, level - 1);
  }
  EXPECT_THAT(PuppetFolder(R"("pose": {"group": "g40"}, "groups": {)" + groups + "}").Problems(),
              HasSubstr("limit of 60000 nodes"));
}

TEST(Group, OfLongExpressionsIsRefusedAtTheLimitOfParts) {
  std::string groups = R"("g0": {"pose": {"still": {"clip": "A", "time": "curve(0)";
  for (int point = 0; point < 100; ++point) groups += fmt::format(",{0}.{1},{0}.{1}", point, std::string(100, '0'));
  groups += R"j()"}}})j";
  for (int level = 1; level <= 13; ++level) {
    groups += fmt::format(
        R"(, "g{0}": {{"pose": {{"blend": {{"by": 0, "from": {{"group": "g{1}"}}, "to": {{"group": "g{1}"}}}}}}}})",
        level, level - 1);
  }
  EXPECT_THAT(PuppetFolder(R"("pose": {"group": "g13"}, "groups": {)" + groups + "}").Problems(),
              HasSubstr("limit of 1000000 parts"));
}

}  // namespace
}  // namespace posecast::test
