// The expression language's functions that follow a goal over time: spring(), spring_angle(), ease() and approach().
#include <cmath>
#include <numbers>
#include <utility>

#include "posecast/graph/expression/builtin.h"
#include "posecast/graph/runtime/easing.h"
#include "posecast/pose/portable_math.h"

namespace posecast::graph {
namespace {

using enum ParameterType;

// A value that is being smoothed: a number if `kWidth` is 1, or a vector if it is 3.
template <int kWidth>
using Point = glm::vec<kWidth, double>;

// Reads the goal, and advances `cells` past it. The goal is clamped, so that the stored state stays finite.
template <int kWidth>
Point<kWidth> TakeGoal(const double*& cells) {
  constexpr double kLargest = 1e15;
  Point<kWidth> goal;
  for (int i = 0; i < kWidth; ++i) goal[i] = Bounded(*cells++, -kLargest, kLargest);
  return goal;
}

// Returns the matrix that advances a damped spring's (displacement, velocity) by `seconds`. It is the exact solution,
// so the tick rate does not change the motion.
glm::dmat2 SpringMatrix(double hertz, double damping, double seconds) {
  const double rate = 2 * std::numbers::pi * hertz;
  const double drag = damping * rate;
  const double swing = rate * std::sqrt(std::abs(1 - damping * damping));
  double even = portable::Decay(drag * seconds);
  double odd = even * seconds;
  if (swing * seconds > 1e-6 && damping < 1) {
    const auto [sine, cosine] = portable::SinCos(swing * seconds);
    odd = even * sine / swing;
    even *= cosine;
  } else if (swing * seconds > 1e-6) {
    const double slow = portable::Decay((drag - swing) * seconds);
    const double fast = portable::Decay((drag + swing) * seconds);
    odd = (slow - fast) / (2 * swing);
    even = (slow + fast) / 2;
  }
  return {even + drag * odd, -rate * rate * odd, odd, even - drag * odd};
}

// The state that spring() and spring_angle() keep between ticks. In this struct and the next two, Update moves `value`
// towards the goal, and `given` holds the call's other arguments: here the frequency in hertz, and optionally the
// damping ratio.
template <int kWidth, bool kIsAngle = false>
struct Spring {
  void Update(const Point<kWidth>& goal, std::span<const double> given, double seconds) {
    const glm::dmat2 step =
        SpringMatrix(Bounded(given[0], 0, 1000), given.size() > 1 ? Bounded(given[1], 0, 100) : 1, seconds);
    for (int i = 0; i < kWidth; ++i) {
      const double distance = kIsAngle ? std::remainder(value[i] - goal[i], 360) : value[i] - goal[i];
      glm::dvec2 next = step * glm::dvec2(distance, velocity[i]);
      // The spring snaps to its goal, instead of creeping through ever smaller numbers.
      if (std::abs(next.x) + std::abs(next.y) < 1e-9) next = {0, 0};
      value[i] = kIsAngle ? std::remainder(goal[i] + next.x, 360) : goal[i] + next.x;
      velocity[i] = next.y;
    }
  }

  double has_started;
  Point<kWidth> value;
  Point<kWidth> velocity;
};

// The state of ease(), which eases to each new goal in a fixed time. `given` holds that time in seconds, and optionally
// an easing curve.
template <int kWidth>
struct Easer {
  void Update(const Point<kWidth>& goal, std::span<const double> given, double seconds) {
    if (goal != to) {
      from = value;
      to = goal;
      elapsed = 0;
    }
    elapsed += seconds;
    if (value == to) from = to;
    const Ease ease = given.size() > 1 ? static_cast<Ease>(static_cast<int>(given[1])) : Ease::kLinear;
    value = elapsed < given[0] - kTimeTolerance ? from + (to - from) * Eased(ease, elapsed / given[0]) : to;
  }

  double has_started;
  Point<kWidth> value;
  Point<kWidth> from;
  Point<kWidth> to;
  double elapsed;
};

// The state of approach(), which moves towards the goal at a constant speed. `given` holds that speed.
template <int kWidth>
struct Approacher {
  void Update(const Point<kWidth>& goal, std::span<const double> given, double seconds) {
    const double distance = glm::distance(value, goal);
    const double step = Bounded(given[0] * seconds, 0, distance);
    value = step < distance ? value + (goal - value) * (step / distance) : goal;
  }

  double has_started;
  Point<kWidth> value;
};

// Implements a smoothing function whose state is a `Memory`: updates the state by one tick, and returns its value in
// `cells`. On the first call, the value starts at the goal, at rest.
template <typename Memory>
void Smooth(double* cells, const Evaluation& evaluation) {
  const double* next = cells;
  const auto goal = TakeGoal<decltype(Memory::value)::length()>(next);
  const double* offset = cells + evaluation.argument_cells - 1;
  Memory& memory = evaluation.context.memory(Field<Memory>{static_cast<uint32_t>(*offset)});
  const bool starts = memory.has_started == 0;
  if (starts) memory = {1, goal};
  memory.Update(goal, {next, offset}, starts ? 0 : evaluation.context.seconds());
  PutCells(memory.value, cells);
}

// Registers one overload of the smoothing function `name`, whose state is a `Memory`.
template <typename Memory>
void AddSmoother(FunctionTable& table, std::string_view name, std::vector<Function::Argument> arguments) {
  const ParameterType type = arguments.front().type;
  table.push_back({.name = name,
                   .arguments = std::move(arguments),
                   .result = type,
                   .builtin = Smooth<Memory>,
                   .reads = Function::Reads::kMemory,
                   .memory = sizeof(Memory) / sizeof(double)});
}

// Registers spring(), ease() and approach() for goals of `type`, which take `kWidth` cells.
template <int kWidth>
void AddSmoothingOf(ParameterType type, FunctionTable& table) {
  AddSmoother<Spring<kWidth>>(table, "spring", {type, kFloat});
  AddSmoother<Spring<kWidth>>(table, "spring", {type, kFloat, kFloat});
  AddSmoother<Easer<kWidth>>(table, "ease", {type, kFloat});
  AddSmoother<Easer<kWidth>>(table, "ease", {type, kFloat, Function::Argument(kEaseKeywords)});
  AddSmoother<Approacher<kWidth>>(table, "approach", {type, kFloat});
}

}  // namespace

void AddSmoothing(FunctionTable& table) {
  AddSmoothingOf<1>(kFloat, table);
  AddSmoothingOf<3>(kVector, table);
  AddSmoother<Spring<1, true>>(table, "spring_angle", {kFloat, kFloat});
  AddSmoother<Spring<1, true>>(table, "spring_angle", {kFloat, kFloat, kFloat});
}

}  // namespace posecast::graph
