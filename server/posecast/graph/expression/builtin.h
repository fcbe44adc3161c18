// Helpers for writing the builtins of the expression language as plain C++ functions.
#pragma once

#include <cstring>
#include <tuple>
#include <type_traits>

#include "posecast/graph/expression/evaluate.h"
#include "posecast/graph/expression/functions.h"

namespace posecast::graph {

// Reads a T, which must consist only of doubles, from `cells`, and advances `cells` past it.
template <typename T>
T TakeCells(const double*& cells) {
  T value;
  std::memcpy(static_cast<void*>(&value), cells, sizeof(T));
  constexpr size_t kBytes = sizeof(T);
  std::advance(cells, kBytes / sizeof(double));
  return value;
}

// Writes a result to the cells. A bool or an int becomes a double.
template <typename T>
void PutCells(const T& value, double* cells) {
  if constexpr (std::is_arithmetic_v<T>) {
    cells[0] = value;
  } else {
    std::memcpy(cells, &value, sizeof(T));
  }
}

// Calls a stateless lambda with arguments from the cells, and writes its result over them.
template <typename Function, typename Result, typename... Arguments>
void CallOnCells(Result (Function::* /*signature*/)(Arguments...) const, double* cells) {
  const double* next = cells;
  // A braced list is evaluated from left to right, which the arguments of a call are not.
  PutCells(std::apply(Function(), std::tuple<Arguments...>{TakeCells<Arguments>(next)...}), cells);
}

// Wraps a captureless lambda as a Builtin. Its parameters must be doubles, vectors or other structs of doubles.
template <typename Function>
constexpr Builtin MakeBuiltin(Function /*function*/) {
  return [](double* cells, const Evaluation& /*evaluation*/) { CallOnCells(&Function::operator(), cells); };
}

}  // namespace posecast::graph
