#include <array>
#include <cmath>
#include <numbers>

#include "support/graphs/test_character.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

// Shows a number as the x of joint a.
std::string Showing(const std::string& expression, const std::string& node_members = "") {
  return R"({"transform": {"pose": {"rest": {}}, "joint": "a", "translation": "vec()" + expression + R"j(, 0, 0)"})j" +
         node_members + "}";
}

double Shown(const TestCharacter& actor) { return actor.Joint("a").translation.x; }

const std::string kInput = R"("parameters": {"x": {"type": "float"}}, )";

// Returns what the expression gives that long after x has jumped from `from` to `to`.
double AfterStep(const std::string& expression, double seconds, double tick_rate = 10, double from = 0, double to = 1) {
  TestCharacter actor(PuppetFolder(kInput + R"("pose": )" + Showing(expression)),
                      {.graph = "main", .parameters = {{"x", from}}}, tick_rate);
  return Shown(actor.Set("x", to).Step(static_cast<int>(std::lround(seconds * tick_rate))));
}

TEST(Spring, FollowsTheEquationOfADampedSpringAtAnyTickRate) {
  const double w = 2 * std::numbers::pi;
  const double t = 0.4;
  const double swing = w * std::sqrt(0.75);
  const double slow = w * (2 - std::numbers::sqrt3);
  const double fast = w * (2 + std::numbers::sqrt3);
  for (const double tick_rate : {5.0, 60.0}) {
    EXPECT_NEAR(AfterStep("spring(x, 1)", t, tick_rate), 1 - (1 + w * t) * std::exp(-w * t), kPoseTolerance);
    EXPECT_NEAR(AfterStep("spring(x, 1, 0.5)", t, tick_rate),
                1 - std::exp(-w * t / 2) * (std::cos(swing * t) + w / 2 / swing * std::sin(swing * t)), kPoseTolerance);
    EXPECT_NEAR(AfterStep("spring(x, 1, 2)", t, tick_rate),
                1 - (fast * std::exp(-slow * t) - slow * std::exp(-fast * t)) / (fast - slow), kPoseTolerance);
  }
  EXPECT_NEAR(AfterStep("spring(vec(0, 0, 2 * x), 1).z", t), 2 * AfterStep("spring(x, 1)", t), kPoseTolerance);
}

TEST(Spring, StartsAtItsGoalAndAnAngleGoesTheShortWayRound) {
  EXPECT_EQ(AfterStep("spring(x, 1)", 0.3, 10, 5, 5), 5);
  EXPECT_NEAR(AfterStep("spring_angle(x, 1)", 0.4, 10, 170, -170), -190 + 20 * AfterStep("spring(x, 1)", 0.4), 1e-3);
}

TEST(Smoothing, EaseTakesItsTimeAndApproachKeepsItsSpeed) {
  EXPECT_NEAR(AfterStep("ease(x, 0.4)", 0.1), 0.25, kPoseTolerance);
  EXPECT_NEAR(AfterStep("ease(x, 0.4, 'in')", 0.2, 10, 2, 6), 3, kPoseTolerance);
  EXPECT_EQ(AfterStep("ease(x, 0.4, 'out')", 0.4), 1);
  EXPECT_NEAR(AfterStep("approach(x, 2)", 0.3), 0.6, kPoseTolerance);
  EXPECT_EQ(AfterStep("approach(x, 2)", 0.7), 1);
  EXPECT_NEAR(AfterStep("approach(vec(3, 4, 0) * x, 5).x", 0.5), 1.5, kPoseTolerance);
}

TEST(Smoothing, MovesOnceATickHoweverOftenItIsRead) {
  TestCharacter actor(kInput + R"j("values": {"slow": "approach(x, 1)"}, "pose": )j" + Showing("slow + slow"));
  EXPECT_NEAR(Shown(actor.Set("x", 9.0).Send(SetRate{2}).Step()), 0.4, kPoseTolerance);
}

TEST(Lifetime, AGraphsValueLivesOnWhileNothingReadsItAndABranchsStartsAfresh) {
  const auto after_a_pause = [](const std::string& node_values) {
    TestCharacter actor(
        kInput +
        R"j("values": {"slow": "approach(x, 1)"}, "pose": {"machine": {"initial": "on", "states": {"off": {}, "on": {"pose": )j" +
        Showing("slow", node_values) + "}}}}");
    EXPECT_NEAR(Shown(actor.Set("x", 9.0).Step()), 0.1, kPoseTolerance);
    return Shown(actor.Send(Play{.state = "off"}).Step(3).Send(Play{.state = "on"}).Step());
  };
  EXPECT_NEAR(after_a_pause(""), 0.5, kPoseTolerance);
  EXPECT_NEAR(after_a_pause(R"j(, "values": {"slow": "approach(x, 1)"})j"), 9, kPoseTolerance);
}

TEST(Lifetime, ANodesValueHidesAnOuterOneAndReachesAChildGraph) {
  const PuppetFolder folder(kInput +
                            R"("pose": {"graph": {"path": "child.graph.json"}, "values": {"x": "latch(x) + 2 * x"}})");
  folder.AddGraph("child", kInput + R"("pose": )" + Showing("x"));
  EXPECT_EQ(Shown(TestCharacter(folder, {.graph = "main", .parameters = {{"x", 1.0}}}).Set("x", 3.0).Step()), 7);
  EXPECT_THAT(
      PuppetFolder(R"("pose": {"blend": {"by": "y", "to": "B", "from": {"rest": {}, "values": {"y": 1}}}})").Problems(),
      HasSubstr("no parameter or value 'y'"));
}

TEST(Lifetime, AFilterCannotReadTheSourceState) {
  EXPECT_THAT(
      PuppetFolder(
          R"("pose": {"machine": {"initial": "a", "states": {"a": {}}, "transitions": [{"from": "a", "to": "a", "when": "ease(progress, 1) > 0"}]}})")
          .Problems(),
      HasSubstr("cannot read the source state"));
}

TEST(Random, IsEvenNewEachTickAndTheSameForTheSameSeed) {
  const PuppetFolder folder(R"("pose": )" + Showing("random(2, 4)"));
  TestCharacter actor(folder, {.graph = "main", .seed = 5});
  TestCharacter twin(folder, {.graph = "main", .seed = 5});
  std::array<int, 4> quarters{};
  for (int tick = 0; tick < 1000; ++tick) {
    ASSERT_EQ(Shown(actor.Step()), Shown(twin.Step()));
    ++quarters.at(static_cast<size_t>(2 * (Shown(actor) - 2)));
  }
  // The tolerance is four standard deviations.
  for (const int count : quarters) EXPECT_NEAR(count, 250, 55);
}

TEST(Random, DiffersFromPlaceToPlaceAndStaysWhenLatched) {
  EXPECT_NE(Shown(TestCharacter(R"("pose": )" + Showing("random() - random()"))), 0);
  TestCharacter actor(R"("pose": )" + Showing("latch(random())"));
  const double first = Shown(actor);
  EXPECT_EQ(Shown(actor.Step(3)), first);
}

}  // namespace
}  // namespace posecast::test
