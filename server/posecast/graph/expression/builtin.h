// Makes builtins of plain functions.
#pragma once

#include <cstring>
#include <tuple>
#include <type_traits>

#include "posecast/graph/expression/evaluate.h"
#include "posecast/graph/expression/functions.h"

namespace posecast::graph {

template <typename T>
T TakeCells(const double*& cells) {
  T value;
  std::memcpy(static_cast<void*>(&value), cells, sizeof(T));
  constexpr size_t kBytes = sizeof(T);
  std::advance(cells, kBytes / sizeof(double));
  return value;
}

template <typename T>
void PutCells(const T& value, double* cells) {
  if constexpr (std::is_arithmetic_v<T>) {
    cells[0] = value;
  } else {
    std::memcpy(cells, &value, sizeof(T));
  }
}

template <typename Function, typename Result, typename... Arguments>
void CallOnCells(Result (Function::* /*signature*/)(Arguments...) const, double* cells) {
  const double* next = cells;
  // Braces take the arguments in order.
  PutCells(std::apply(Function(), std::tuple<Arguments...>{TakeCells<Arguments>(next)...}), cells);
}

// A builtin from a lambda whose arguments are doubles and vectors.
template <typename Function>
constexpr Builtin Of(Function /*function*/) {
  return [](double* cells, const Evaluation& /*evaluation*/) { CallOnCells(&Function::operator(), cells); };
}

}  // namespace posecast::graph
