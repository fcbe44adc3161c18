// Conditions on parameters alone have a faster form, which must give what their bytecode would.
#include <random>

#include <fmt/format.h>

#include "support/graphs/test_character.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

struct Inputs {
  double x;
  int n;
  bool on;
  std::string stance;
};

struct Formula {
  std::string text;
  std::function<bool(const Inputs&)> holds;
};

Formula RandomComparison(std::mt19937& random) {
  const std::array<std::pair<const char*, std::function<bool(double, double)>>, 6> comparisons = {
      {{"<", std::less()},
       {"<=", std::less_equal()},
       {">", std::greater()},
       {">=", std::greater_equal()},
       {"==", std::equal_to()},
       {"!=", std::not_equal_to()}}};
  const auto [name, compare] = comparisons.at(random() % 6);
  const double edge = static_cast<int>(random() % 3) - 1;
  switch (random() % 5) {
    case 0:
      return {"on", [](const Inputs& in) { return in.on; }};
    case 1:
      return {"stance == 'low'", [](const Inputs& in) { return in.stance == "low"; }};
    case 2:
      return {"is_big", [](const Inputs& in) { return in.n > 0 && in.x != 0; }};
    case 3:
      return {fmt::format("x {} {}", name, edge), [edge, is = compare](const Inputs& in) { return is(in.x, edge); }};
    default:
      return {fmt::format("{} {} n", edge, name), [edge, is = compare](const Inputs& in) { return is(edge, in.n); }};
  }
}

Formula RandomFormula(std::mt19937& random, int depth) {
  if (depth == 0) return RandomComparison(random);
  const Formula a = RandomFormula(random, depth - 1);
  const Formula b = RandomFormula(random, static_cast<int>(random() % depth));
  const Formula c = RandomComparison(random);
  switch (random() % 4) {
    case 0:
      return {fmt::format("!({})", a.text), [=](const Inputs& in) { return !a.holds(in); }};
    case 1:
      return {fmt::format("({}) && ({})", a.text, b.text),
              [=](const Inputs& in) { return a.holds(in) && b.holds(in); }};
    case 2:
      return {fmt::format("({}) || ({})", a.text, b.text),
              [=](const Inputs& in) { return a.holds(in) || b.holds(in); }};
    default:
      return {fmt::format("({}) ? ({}) : ({})", a.text, b.text, c.text),
              [=](const Inputs& in) { return a.holds(in) ? b.holds(in) : c.holds(in); }};
  }
}

TEST(Decisions, TakeTheFirstTransitionWhoseConditionHolds) {
  std::mt19937 random(5);
  for (int graph = 0; graph < 40; ++graph) {
    const Formula first = RandomFormula(random, graph % 4);
    const Formula second = RandomFormula(random, graph % 3);
    TestCharacter actor(fmt::format(
        R"("parameters": {{"x": {{"type": "float"}}, "n": {{"type": "int"}}, "on": {{"type": "bool"}}, "stance": {{"type": "id"}}}},
        "values": {{"is_big": "n > 0 && x != 0"}},
        "pose": {{"machine": {{"initial": "neither", "states": {{"neither": {{}}, "first": {{}}, "second": {{}}}}, "transitions": [
          {{"from": "*", "to": "first", "when": "{}", "to_self": true}},
          {{"from": "*", "to": "second", "when": "{}", "to_self": true}}, {{"from": "*", "to": "neither"}}]}}}})",
        first.text, second.text));
    for (int turn = 0; turn < 40; ++turn) {
      const double edge = static_cast<int>(random() % 3) - 1;
      const Inputs in{std::nextafter(edge, edge + static_cast<int>(random() % 3) - 1),
                      static_cast<int>(random() % 3) - 1, random() % 2 == 0, random() % 2 == 0 ? "low" : "high"};
      actor.Set("x", in.x).Set("n", in.n).Set("on", in.on).Set("stance", in.stance);
      const std::string expected = first.holds(in) ? "first" : (second.holds(in) ? "second" : "neither");
      // The tick that sets an id runs the bytecode, and the next the decisions.
      ASSERT_EQ(actor.Step().State(), expected) << first.text << ", " << second.text;
      ASSERT_EQ(actor.Step().State(), expected) << first.text << ", " << second.text;
    }
  }
}

TEST(Decisions, DoNotSeePastWhatAValueHasKeptForTheTick) {
  TestCharacter actor(R"("parameters": {"x": {"type": "float"}}, "values": {"is_big": "x > 1"},
      "pose": {"machine": {"initial": "a", "states": {"a": {"pose": "C"},
        "b": {"pose": {"blend": {"from": "A", "to": "B", "by": "is_big ? 1 : 0"}}}}}})");
  actor.Send(Play{.state = "b"}).Set("x", 2.0);
  EXPECT_EQ(actor.Step().Weight('B'), 0);
  EXPECT_EQ(actor.Step().Weight('B'), 1);
}

}  // namespace
}  // namespace posecast::test
