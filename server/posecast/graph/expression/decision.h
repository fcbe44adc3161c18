// Most conditions only compare parameters with constants. Those get a second form besides their bytecode, which takes a
// tenth of the time: a few questions, each leading on to another or to the answer.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "posecast/graph/runtime/state.h"

namespace posecast::graph {

// Whether a field is in a range. It skips nothing if it is an answer, which is `lowest`.
struct Question {
  bool is_answer() const { return skip_if_yes == 0; }

  double lowest = 0;
  double highest = 0;
  Field<double> field;
  uint16_t skip_if_yes = 0;
  uint16_t skip_if_no = 0;
};

inline double Decide(const Question* question, const std::byte* fields) {
  while (!question->is_answer()) {
    const double value = question->field.In(fields);
    question += value >= question->lowest && value <= question->highest ? question->skip_if_yes : question->skip_if_no;
  }
  return question->lowest;
}

// It starts at its first. These give an empty one for what cannot be decided so.
using Decision = std::vector<Question>;

Decision Answer(double cell);
// `name` is an operator's, such as "<=", and the field is on its left unless `is_on_right`.
Decision Compare(Field<double> field, std::string_view name, double constant, bool is_on_right = false);
Decision Choose(const Decision& condition, const Decision& yes, const Decision& no);

}  // namespace posecast::graph
