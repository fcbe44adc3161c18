#include "support/actor.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

constexpr const char* kEveryType =
    R"("parameters": {"n": {"type": "int", "default": 3}, "x": {"type": "float", "default": 0.5},
    "on": {"type": "bool", "default": true}, "stance": {"type": "id", "default": "crouch"},
    "v": {"type": "vector", "default": [3, 0, 4]}}, "values": {"twice": "half * 4", "half": "n / 2"},)";

std::string ProblemsOfExpression(const std::string& expression) {
  return PuppetFolder(kEveryType + (R"("pose": {"still": {"clip": "A", "time": ")" + expression + R"("}})")).Problems();
}

// Whether it holds on the first tick.
bool Holds(const std::string& condition) {
  return Actor(kEveryType + (R"("pose": {"blend": {"from": "A", "to": "B", "by": "()" + condition + R"() ? 1 : 0"}})"))
             .Step()
             .Weight('B') == 1;
}

TEST(Expression, FollowsThePrecedenceOfC) {
  EXPECT_TRUE(Holds("1 + 2 * 3 == 7 && 8 - 4 - 2 == 2 && -n * 2 == -6"));
  EXPECT_TRUE(Holds("true || false && false"));
  EXPECT_TRUE(Holds("(false ? 1 : on ? 2 : 3) == 2"));
  EXPECT_FALSE(Holds("!on || 2 < 1"));
}

TEST(Expression, DividesAsFloatsAndByZeroToZero) { EXPECT_TRUE(Holds("half == 1.5 && twice == 6 && x / 0 == 0")); }

TEST(Expression, ComparesIds) { EXPECT_TRUE(Holds("stance == 'crouch' && stance != 'Crouch'")); }

TEST(Expression, HasTheUsualFunctions) {
  EXPECT_TRUE(Holds("min(n, x) == 0.5 && max(n, x) == 3 && abs(-x) == x && clamp(n, 0, 2) == 2 && lerp(2, 4, x) == 3"));
  EXPECT_TRUE(Holds("remap(n, 2, 6, 10, 30) == 15 && remap(9, 2, 6, 10, 30) == 30"));
  EXPECT_TRUE(Holds("length(v) == 5 && v.z == 4 && vec(1, n, x).y == 3"));
}

TEST(Expression, LatchKeepsWhatItWasWhenTheNodeStarted) {
  Actor actor(kEveryType + std::string(R"("pose": {"still": {"clip": "B", "time": "latch(x) + x"}})"));
  EXPECT_NEAR(actor.Set("x", 0.25).Step().Time('B'), 0.75, kClose);
}

TEST(Expression, IsTypedWhenCompiled) {
  EXPECT_THAT(ProblemsOfExpression("on"), HasSubstr("'on' is a bool, but a float is needed here"));
  EXPECT_THAT(ProblemsOfExpression("stance + 1"), HasSubstr("not (id, int)"));
  EXPECT_THAT(ProblemsOfExpression("progress"), HasSubstr("only be used in a transition's 'when'"));
}

TEST(Expression, ErrorsPointIntoTheText) {
  EXPECT_THAT(PuppetFolder(R"("parameters": {"speed": {"type": "float"}},
"pose": {"still": {"clip": "A", "time": "1 + sped"}})")
                  .Problems(),
              HasSubstr("main.graph.json:3:46: error: there is no parameter or value 'sped'; did you mean 'speed'?"));
  EXPECT_THAT(ProblemsOfExpression("(x + 1"), HasSubstr("expected ')', but the expression ends"));
  EXPECT_THAT(ProblemsOfExpression("x = 1"), HasSubstr("compare with '=='"));
  EXPECT_THAT(ProblemsOfExpression(std::string(5000, '(')), HasSubstr("nested more than 100 deep"));
}

TEST(Expression, ValuesMayNotFormACycle) {
  EXPECT_THAT(PuppetFolder(R"("values": {"p": "q", "q": "p"}, "pose": "A")").Problems(),
              HasSubstr("depends on itself"));
}

}  // namespace
}  // namespace posecast::test
