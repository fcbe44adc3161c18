#include "support/graphs/test_character.h"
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

// Returns whether the condition holds on the first tick.
bool Holds(const std::string& condition) {
  return TestCharacter(kEveryType +
                       (R"("pose": {"blend": {"from": "A", "to": "B", "by": "()" + condition + R"() ? 1 : 0"}})"))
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
  TestCharacter actor(kEveryType + std::string(R"("pose": {"still": {"clip": "B", "time": "latch(x) + x"}})"));
  EXPECT_NEAR(actor.Set("x", 0.25).Step().Time('B'), 0.75, kPoseTolerance);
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

bool IsAbout(const std::string& expression, const std::string& value) {
  return Holds("abs(" + expression + " - (" + value + ")) < 1e-9");
}
bool IsNear(const std::string& expression, const std::string& xyz) {
  return IsAbout("distance(" + expression + ", vec(" + xyz + "))", "0");
}

TEST(Expression, RoundsAndTakesRemainders) {
  EXPECT_TRUE(Holds("floor(-x) == -1 && ceil(x) == 1 && round(2.5) == 3 && sign(-x) == -1 && sign(0) == 0"));
  EXPECT_TRUE(Holds("mod(-1, n) == 2 && mod(n, 0) == 0 && sqrt(16) == 4 && sqrt(-1) == 0"));
}

TEST(Expression, ACurveIsStraightBetweenItsPointsOrAnEase) {
  EXPECT_TRUE(Holds("curve(x, 0, 0, 1, 10, 3, 0) == 5 && curve(2.5, 0, 0, 1, 10, 3, 0) == 2.5"));
  EXPECT_TRUE(Holds("curve(-1, 0, 7, 1, 10) == 7 && curve(9, 0, 7, 1, 10) == 10 && curve(x, 'in') == 0.25"));
  EXPECT_THAT(ProblemsOfExpression("curve(x, 0, 0, 1)"), HasSubstr("'curve' takes"));
}

TEST(Expression, AnglesAreInDegrees) {
  EXPECT_TRUE(IsAbout("sin(30) + cos(420)", "1"));
  EXPECT_TRUE(IsAbout("atan2(1, -1)", "135"));
  EXPECT_TRUE(IsAbout("wrap_angle(350 - 10)", "-20"));
  EXPECT_TRUE(IsAbout("yaw(vec(1, 5, 0))", "90"));
  EXPECT_TRUE(IsAbout("pitch(vec(3, -5, 4))", "-45"));
  EXPECT_TRUE(IsAbout("angle(vec(0, 2, 0), vec(1, 1, 0))", "45"));
}

TEST(Expression, VectorsHaveArithmetic) {
  EXPECT_TRUE(IsNear("2 * v - v / 2 + -v * 0.5", "3, 0, 4"));
  EXPECT_TRUE(IsNear("normalize(v) + normalize(v * 0)", "0.6, 0, 0.8"));
  EXPECT_TRUE(IsNear("cross(vec(0, 1, 0), v)", "4, 0, -3"));
  EXPECT_TRUE(IsNear("turn(v, 90)", "4, 0, -3"));
  EXPECT_TRUE(IsNear("lerp(v, vec(1, 2, 0), x)", "2, 1, 2"));
  EXPECT_TRUE(IsAbout("dot(v, vec(1, 9, 2))", "11"));
}

TEST(Expression, TargetsAndDirectionsComeIntoCharacterSpace) {
  const auto shown = [](const std::string& vector) {
    const PuppetFolder folder(
        R"("parameters": {"aim": {"type": "target"}}, "pose": {"transform": {"pose": {"rest": {}}, "joint": "a", "translation": ")" +
        vector + R"("}})");
    return TestCharacter(folder, {.graph = "main", .placement = {{10, 0, 0}, Turn(90, kY)}}).Joint("a").translation;
  };
  EXPECT_THAT(shown("point(in_world(vec(12, 1, 0)))"), IsAt(0, 1, 2));
  EXPECT_THAT(shown("to_character(vec(1, 0, 0))"), IsAt(0, 0, 1));
  EXPECT_THAT(shown("vec(is_set(aim) ? 1 : 2, is_set(at_joint('head', vec(0, 0, 0))) ? 1 : 2, 0)"), IsAt(2, 1, 0));
  EXPECT_THAT(ProblemsOfExpression("is_set(at_joint('heead', v)) ? 1 : 0"), HasSubstr("did you mean 'head'?"));
}

}  // namespace
}  // namespace posecast::test
