// Decisions: a fast form for the conditions that only compare parameters with constants, as most do.
//
// A decision is a small decision tree of range tests, stored as an array. It takes a tenth of the time of the
// equivalent bytecode, which the expression also keeps.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "posecast/graph/runtime/state.h"

namespace posecast::graph {

// One node of a decision. It tests whether `field` is from `lowest` to `highest`, inclusive, and jumps ahead by
// `skip_if_yes` or `skip_if_no` entries. A node that jumps by 0 is a leaf, or *answer*, whose value is `lowest`.
struct RangeTest {
  bool is_answer() const { return skip_if_yes == 0; }

  double lowest = 0;
  double highest = 0;
  Field<double> field;
  uint16_t skip_if_yes = 0;
  uint16_t skip_if_no = 0;
};

// Evaluates the decision that starts at `test` on a character's `fields`, and returns the answer.
inline double Decide(const RangeTest* test, const std::byte* fields) {
  while (!test->is_answer()) {
    const double value = test->field.In(fields);
    test += value >= test->lowest && value <= test->highest ? test->skip_if_yes : test->skip_if_no;
  }
  return test->lowest;
}

// A list of tests and answers, which starts at its first entry. An empty one means that there is no decision.
using Decision = std::vector<RangeTest>;

// Returns a decision that always evaluates to `cell`.
Decision Answer(double cell);
// Returns the decision that compares a field with a constant, or an empty one if `name` is not a comparison such as
// "<=". The field is on the operator's left unless `is_on_right` is set.
Decision Compare(Field<double> field, std::string_view name, double constant, bool is_on_right = false);
// Returns the decision for `condition ? yes : no`, or an empty one if any of the three is empty.
Decision Choose(const Decision& condition, const Decision& yes, const Decision& no);

}  // namespace posecast::graph
