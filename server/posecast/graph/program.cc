#include "posecast/graph/program.h"

#include <algorithm>

#include "posecast/graph/node.h"

namespace posecast::graph {

Program::Program() = default;
Program::~Program() = default;

const Parameter* Program::FindParameter(std::string_view parameter_name) const {
  const auto name_of = [](const Parameter& parameter) -> std::string_view { return parameter.info.name; };
  const auto found = std::ranges::lower_bound(parameters, parameter_name, {}, name_of);
  return found != parameters.end() && found->info.name == parameter_name ? &*found : nullptr;
}

}  // namespace posecast::graph
