#include <algorithm>

#include "support/graphs/test_character.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

std::string Selecting(const std::string& select) {
  return R"("parameters": {"held": {"type": "id"}, "x": {"type": "float"}},
    "pose": {"machine": {"initial": "s", "states": {"s": {"pose": {"select": {)" +
         select + "}}}}}}";
}

// Starts the selector afresh, and returns the name of the clip that it chooses.
// Returns what the selector shows after a fresh start.
std::string Chosen(TestCharacter& actor) {
  return actor.Send(Play{.state = "s"}).Step().Get().clip.value_or(ClipTime()).clip;
}

std::string Draws(TestCharacter actor, int count) {
  std::string draws;
  for (int i = 0; i < count; ++i) draws += Chosen(actor);
  return draws;
}

TEST(Select, TakesTheFirstOptionThatFitsAsItStartsAndKeepsIt) {
  TestCharacter actor(Selecting(
      R"("by": "held", "options": [{"is": ["axe", "sword"], "when": "x > 1", "pose": "A"}, {"is": "sword", "pose": "B"}, {"when": "x < 0", "pose": "C"}])"));
  EXPECT_EQ(Chosen(actor), "");
  EXPECT_EQ(Chosen(actor.Set("held", "sword")), "B");
  EXPECT_NEAR(actor.Set("x", 2.0).Step().Time('B'), 0.2, kPoseTolerance);
  EXPECT_EQ(Chosen(actor), "A");
  EXPECT_EQ(Chosen(actor.Set("held", "bow").Set("x", -1.0)), "C");
}

TEST(Select, DrawsByWeightFromTheCharactersSeed) {
  const PuppetFolder folder(Selecting(
      R"("options": [{"chance": 1, "pose": "A"}, {"chance": 0, "pose": "B"}, {"chance": 3, "pose": "C"}, {"chance": 9, "when": "x > 0", "pose": "D"}])"));
  const std::string draws = Draws(TestCharacter(folder, {.graph = "main", .seed = 7}), 2000);
  // The tolerance is four standard deviations.
  EXPECT_NEAR(std::ranges::count(draws, 'A'), 500, 78);
  EXPECT_EQ(std::ranges::count(draws, 'A') + std::ranges::count(draws, 'C'), 2000);
  EXPECT_EQ(Draws(TestCharacter(folder, {.graph = "main", .seed = 7}), 40), draws.substr(0, 40));
  EXPECT_NE(Draws(TestCharacter(folder, {.graph = "main", .seed = 8}), 40), draws.substr(0, 40));
}

TEST(Select, AvoidsARepeatUnlessNothingElseFits) {
  const std::string graph = Selecting(
      R"("avoid_repeats": true, "options": [{"chance": 9, "pose": "A"}, {"chance": "x == 0 ? 1 : 0", "pose": "B"}])");
  EXPECT_THAT(Draws(TestCharacter(graph), 6), testing::AnyOf("ABABAB", "BABABA"));
  EXPECT_EQ(Draws(std::move(TestCharacter(graph).Set("x", 1.0)), 3), "AAA");
}

TEST(Select, PassesSyncThrough) {
  TestCharacter actor(
      R"("pose": {"blend": {"by": 0.5, "from": "A", "to": {"select": {"options": [{"when": false, "pose": "C"}, {"pose": "B"}]}}}})");
  EXPECT_NEAR(actor.Step(3).Time('B'), 0.4, kPoseTolerance);
}

}  // namespace
}  // namespace posecast::test
