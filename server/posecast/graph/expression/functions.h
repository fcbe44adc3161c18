// Every operator and function of the expression language, as one table.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "posecast/graph/expression/bytecode.h"
#include "posecast/wire/command.h"

namespace posecast::graph {

struct Function {
  // What it looks at besides its arguments.
  enum class Reads : uint8_t { kNothing, kEvents, kSourceState };

  struct Argument {
    // NOLINTNEXTLINE(google-explicit-constructor): the table reads best as bare types.
    Argument(ParameterType argument_type) : type(argument_type) {}
    explicit Argument(std::span<const std::string_view> allowed) : type(ParameterType::kId), keywords(allowed) {}

    ParameterType type;
    std::span<const std::string_view> keywords;  // If there are any, it must be one of them, written out.
  };

  std::string_view name;
  std::vector<Argument> arguments;
  ParameterType result;
  Builtin builtin;
  Reads reads = Reads::kNothing;
};

// A name may have several entries; the first whose arguments fit is taken.
std::span<const Function> Functions();

}  // namespace posecast::graph
