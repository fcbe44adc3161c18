#include "harness/hero.h"

#include <algorithm>

namespace posecast::test {

Hero::Hero(const demo::Cast& cast, uint32_t seed, double tick_rate)
    : tick_rate_(tick_rate), random_(seed), tick_(seed) {
  if (cast.prop) arming_.emplace_back(*cast.prop);
  const std::vector<GraphInfo> graphs = cast.catalog->List();
  for (const auto& [name, type, min, max] : std::ranges::find(graphs, cast.graph, &GraphInfo::name)->parameters) {
    if (type == ParameterType::kFloat) {
      const double least = min.value_or(max.value_or(1) - 1);
      floats_.push_back({name, least, max.value_or(least + 1), least, least});
    }
    if (type == ParameterType::kTrigger) triggers_.push_back(name);
    if (type == ParameterType::kId && name == "weapon") arming_.emplace_back(SetParameter{name, std::string("pistol")});
  }
  position_ = {Between(-50, 50), 0, Between(-50, 50)};
}

// It takes two seconds to cross its range.
double Hero::Move(Stick& stick) {
  const double step = (stick.most - stick.least) / (2 * tick_rate_);
  if (stick.value == stick.goal) stick.goal = Between(stick.least, stick.most);
  stick.value = std::clamp(stick.goal, stick.value - step, stick.value + step);
  return stick.value;
}

std::vector<Command> Hero::Next() {
  std::vector<Command> commands = std::exchange(arming_, {});
  for (Stick& stick : floats_) commands.emplace_back(SetParameter{stick.name, Move(stick)});
  if (++tick_ % static_cast<int>(tick_rate_) == 0 && !triggers_.empty())
    commands.emplace_back(SetParameter{triggers_[random_() % triggers_.size()], true});
  heading_ += Move(turn_rate_) / tick_rate_;
  const glm::dquat facing = glm::angleAxis(heading_, glm::dvec3(0, 1, 0));
  position_ += facing * glm::dvec3(0, 0, Move(speed_) / tick_rate_);
  commands.emplace_back(Place{{position_, facing}});
  return commands;
}

}  // namespace posecast::test
