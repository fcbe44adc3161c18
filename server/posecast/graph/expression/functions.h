// The table of every operator and function of the expression language. To add a function, add a row to one of its
// parts.
#pragma once

#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "posecast/graph/expression/bytecode.h"
#include "posecast/graph/values.h"

namespace posecast::graph {

// One overload of an operator or function of the expression language.
struct Function {
  // What the function reads besides its arguments. kChance is a random number: the builtin gets an extra cell, which
  // identifies the call for Context::Chance. kMemory is state that lasts between ticks: the extra cell is the offset of
  // that state.
  enum class Reads : uint8_t { kNothing, kEvents, kFeet, kSourceState, kChance, kMemory };

  // The type of one argument, and any restriction on what it may name.
  struct Argument {
    // What an id argument names. The compiler looks up a name that is written out in quotes.
    enum class Names : uint8_t { kAnything, kEvent, kJoint };

    // NOLINTNEXTLINE(google-explicit-constructor): the table reads best as bare types.
    Argument(ParameterType argument_type) : type(argument_type) {}
    explicit Argument(std::span<const std::string_view> allowed, Names named = Names::kAnything)
        : type(ParameterType::kId), keywords(allowed), names(named) {}

    ParameterType type;
    // If there are any keywords, the argument must be one of them. The builtin gets the keyword's index, or its id if
    // it names an event.
    std::span<const std::string_view> keywords;
    Names names = Names::kAnything;
  };

  // Returns whether the function can be called with `count` arguments.
  bool Takes(size_t count) const {
    const size_t fixed = arguments.size() - repeated;
    return repeated == 0 ? count == fixed : count >= fixed && (count - fixed) % repeated == 0;
  }
  // Returns the description of a call's argument at `index`, allowing for those that repeat.
  const Argument& argument(size_t index) const {
    const size_t fixed = arguments.size() - repeated;
    return arguments[index < fixed ? index : fixed + (index - fixed) % repeated];
  }

  std::string_view name;
  std::vector<Argument> arguments;
  ParameterType result;
  Builtin builtin;
  Reads reads = Reads::kNothing;
  size_t repeated = 0;  // The size of a trailing group of `arguments` that may occur zero or more times.
  size_t memory = 0;    // How many cells the function remembers between ticks. The first is 0 until it has run once.
};

// Returns the table. A name may have several rows, and the first whose arguments fit is taken.
std::span<const Function> Functions();

// Each Add function appends one part of the table, and is defined in the matching file: AddNumbers in numbers.cc, and
// so on.
using FunctionTable = std::vector<Function>;
void AddNumbers(FunctionTable& table);
void AddGeometry(FunctionTable& table);
void AddSmoothing(FunctionTable& table);
void AddQueries(FunctionTable& table);

}  // namespace posecast::graph
