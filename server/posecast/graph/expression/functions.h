#pragma once

#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "posecast/graph/expression/bytecode.h"
#include "posecast/graph/values.h"

namespace posecast::graph {

// Every operator and function of the expression language, as one table.
struct Function {
  // What it looks at besides its arguments. With kChance it gets one more cell, its site; and with kMemory, the offset
  // of its fields.
  enum class Reads : uint8_t { kNothing, kEvents, kFeet, kSourceState, kChance, kMemory };

  struct Argument {
    // These take an id that is written out.
    enum class Names : uint8_t { kAnything, kEvent, kJoint };

    // NOLINTNEXTLINE(google-explicit-constructor): the table reads best as bare types.
    Argument(ParameterType argument_type) : type(argument_type) {}
    explicit Argument(std::span<const std::string_view> allowed, Names named = Names::kAnything)
        : type(ParameterType::kId), keywords(allowed), names(named) {}

    ParameterType type;
    // If there are any, it must be one of them. The builtin gets its index; or its id, if it names an event.
    std::span<const std::string_view> keywords;
    Names names = Names::kAnything;
  };

  bool Takes(size_t count) const {
    const size_t fixed = arguments.size() - repeated;
    return repeated == 0 ? count == fixed : count >= fixed && (count - fixed) % repeated == 0;
  }
  const Argument& argument(size_t index) const {
    const size_t fixed = arguments.size() - repeated;
    return arguments[index < fixed ? index : fixed + (index - fixed) % repeated];
  }

  std::string_view name;
  std::vector<Argument> arguments;
  ParameterType result;
  Builtin builtin;
  Reads reads = Reads::kNothing;
  size_t repeated = 0;  // The last this many arguments may come any number of times, or not at all.
  size_t memory = 0;    // Cells. The first is 0 until it has run once.
};

// A name may have several entries; the first whose arguments fit is taken.
std::span<const Function> Functions();

// The parts of the table, each in the file of its name.
using FunctionTable = std::vector<Function>;
void AddNumbers(FunctionTable& table);
void AddGeometry(FunctionTable& table);
void AddSmoothing(FunctionTable& table);
void AddQueries(FunctionTable& table);

}  // namespace posecast::graph
