// The weights of morph targets in graphs: how they blend, layer and mask, and the node that sets them.
#include "support/graphs/face.h"
#include "support/graphs/test_character.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

// Returns the weights of "blink", "smile" and "flex" after 0.4 s of a graph that has the parameter `x`.
glm::dvec3 WeightsOf(const std::string& pose) {
  TestCharacter face(FaceFolder(R"("parameters": {"x": {"type": "float"}}, "pose": )" + pose));
  std::map<std::string, double> morphs = face.Set("x", 0.6).Step(4).Get().morphs;
  return {morphs["blink"], morphs["smile"], morphs["flex"]};
}

auto AreWeights(double blink, double smile, double flex) { return IsWithin(2e-3, glm::dvec3(blink, smile, flex)); }

TEST(MorphWeights, PlayAndBlendWithTheirClips) {
  EXPECT_THAT(WeightsOf(R"("Blink")"), AreWeights(0.4, 0, 0.25));
  EXPECT_THAT(WeightsOf(R"({"blend": {"from": "Blink", "to": "Grin", "by": "x"}})"), AreWeights(0.4 * 0.4, 0.6, 0.7));
}

TEST(MorphWeights, AMaskCoversThoseThatLieOnItsJoints) {
  EXPECT_THAT(
      WeightsOf(R"({"layers": {"base": "Blink", "layers": [{"pose": "Grin", "mask": "head", "weight": "x"}]}})"),
      AreWeights(0.4 * 0.4, 0.6, 0.25));
}

TEST(MorphWeights, AnAdditiveLayerAddsItsDifferenceFromTheReference) {
  EXPECT_THAT(WeightsOf(R"({"layers": {"base": "Grin", "layers": [
                               {"pose": "Blink", "additive": {"clip": "Blink", "time": 0.1}, "weight": "x"}]}})"),
              AreWeights(0.6 * 0.3, 1, 1));
}

TEST(MorphWeights, ANodeSetsThemFromExpressions) {
  EXPECT_THAT(WeightsOf(R"({"morphs": {"pose": "Stare", "set": {"blink": "x", "flex": "0"}}})"), AreWeights(0.6, 0, 0));
  EXPECT_THAT(WeightsOf(R"({"morphs": {"pose": "Grin", "set": {"smile": "x"}, "weight": 0.5}})"),
              AreWeights(0, 0.8, 1));
  EXPECT_THAT(WeightsOf(R"({"morphs": {"pose": "Blink", "set": {"blink": "x"}, "additive": true}})"),
              AreWeights(1, 0, 0.25));
  EXPECT_THAT(WeightsOf(R"({"morphs": {"pose": "Blink"}})"), AreWeights(0.4, 0, 0.25));
}

TEST(MorphWeights, AnUnknownTargetIsRefusedByName) {
  EXPECT_THAT(FaceFolder(R"("pose": {"morphs": {"pose": "Stare", "set": {"blnik": "1"}}})").Problems(),
              HasSubstr("no morph target 'blnik'; did you mean 'blink'?"));
}

TEST(MorphWeights, FadeWithAChangeOfGraph) {
  const FaceFolder folder(R"("pose": "Grin")");
  folder.AddGraph("calm", R"("pose": "Stare")");
  TestCharacter face(folder);
  const double first = face.Send(ChangeGraph{.graph = "calm", .duration = 1}).Step(3).Get().morphs["smile"];
  EXPECT_NEAR(first - face.Step(4).Get().morphs["smile"], 0.4, 1e-3);
  EXPECT_FALSE(face.Step(5).Get().morphs.contains("smile"));
}

}  // namespace
}  // namespace posecast::test
