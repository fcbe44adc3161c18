#include "posecast/demo/random_input.h"

#include <algorithm>
#include <cmath>

namespace posecast::demo {

std::vector<Command> RandomInput::NextCommands() {
  const auto triggers = std::ranges::count(parameters_, ParameterType::kTrigger, &ParameterInfo::type);
  std::vector<Command> commands;
  for (const auto& [name, type, min, max] : parameters_) {
    const double lowest = std::clamp(min.value_or(std::min(0.0, max.value_or(0))), -1e9, 1e9);
    const double highest = std::clamp(max.value_or(lowest + 1), lowest, 1e9);
    if (type == ParameterType::kFloat) {
      // Players often let go of the stick, so the value nearest to 0 is the most likely one.
      commands.emplace_back(
          SetParameter{name, Chance(0.4) ? std::clamp(0.0, lowest, highest) : Between(lowest, highest)});
    } else if (type == ParameterType::kInt) {
      commands.emplace_back(SetParameter{name, static_cast<int32_t>(std::floor(Between(lowest, highest + 1)))});
    } else if (type == ParameterType::kBool) {
      commands.emplace_back(SetParameter{name, Chance(0.5)});
    } else if (type == ParameterType::kTrigger && Chance(0.5 / static_cast<double>(triggers))) {
      commands.emplace_back(SetParameter{name, true});
    }
  }
  return commands;
}

}  // namespace posecast::demo
