#include "posecast/graph/expression/decision.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace posecast::graph {

Decision Answer(double cell) { return {{.lowest = cell}}; }

Decision Compare(Field<double> field, std::string_view name, double constant, bool is_on_right) {
  constexpr double kAny = std::numeric_limits<double>::infinity();
  RangeTest test{constant, constant, field, 1, 2};
  if (name == "<" || name == "<=" || name == ">" || name == ">=") {
    const double outwards = (name.front() == '<') != is_on_right ? -kAny : kAny;
    const double edge = name.back() == '=' ? constant : std::nextafter(constant, outwards);
    test.lowest = std::min(edge, outwards);
    test.highest = std::max(edge, outwards);
  } else if (name != "==" && name != "!=") {
    return {};
  }
  const double if_yes = name == "!=" ? 0 : 1;
  return {test, {.lowest = if_yes}, {.lowest = 1 - if_yes}};
}

Decision Choose(const Decision& condition, const Decision& yes, const Decision& no) {
  if (condition.empty() || yes.empty() || no.empty()) return {};
  if (condition.front().is_answer()) return condition.front().lowest != 0 ? yes : no;

  // The condition's answers are left out. A test that led to one of them leads instead to the side that it chooses.
  Decision choice;
  std::vector<size_t> moved_to(condition.size());
  for (size_t i = 0; i < condition.size(); ++i) {
    moved_to[i] = choice.size();
    if (!condition[i].is_answer()) choice.push_back(condition[i]);
  }
  const auto skip_to = [&](size_t from, size_t to) {
    const size_t side = choice.size() + (condition[to].lowest != 0 ? 0 : yes.size());
    return static_cast<uint16_t>((condition[to].is_answer() ? side : moved_to[to]) - moved_to[from]);
  };
  for (size_t i = 0; i < condition.size(); ++i) {
    if (condition[i].is_answer()) continue;
    choice[moved_to[i]].skip_if_yes = skip_to(i, i + condition[i].skip_if_yes);
    choice[moved_to[i]].skip_if_no = skip_to(i, i + condition[i].skip_if_no);
  }
  choice.insert(choice.end(), yes.begin(), yes.end());
  choice.insert(choice.end(), no.begin(), no.end());
  return choice;
}

}  // namespace posecast::graph
