#include "harness/hero.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "harness/worlds.h"

namespace posecast::test {

HeroInput::HeroInput(const demo::CharacterAssets& assets, uint32_t seed, double tick_rate)
    : tick_rate_(tick_rate), random_(std::mt19937(seed)()), tick_(seed) {
  if (assets.prop) arming_.emplace_back(*assets.prop);
  const std::vector<GraphInfo> graphs = assets.catalog->List();
  for (const auto& [name, type, min, max] : std::ranges::find(graphs, assets.graph, &GraphInfo::name)->parameters) {
    if (type == ParameterType::kFloat) {
      const double least = min.value_or(max.value_or(1) - 1);
      floats_.push_back({name, least, max.value_or(least + 1), least, least});
    }
    if (type == ParameterType::kTrigger) triggers_.push_back(name);
    if (type == ParameterType::kId && name == "weapon") arming_.emplace_back(SetParameter{name, std::string("pistol")});
  }
  position_ = {Between(-50, 50), 0, Between(-50, 50)};
}

double HeroInput::Move(DriftingValue& drifting) {
  const double step = (drifting.most - drifting.least) / (2 * tick_rate_);
  if (drifting.value == drifting.goal) drifting.goal = Between(drifting.least, drifting.most);
  drifting.value = std::clamp(drifting.goal, drifting.value - step, drifting.value + step);
  return drifting.value;
}

std::vector<Command> HeroInput::Next() {
  std::vector<Command> commands;
  Next(commands);
  return commands;
}

void HeroInput::Next(std::vector<Command>& commands) {
  // The previous tick's commands are overwritten in place, since they are mostly of the same kinds.
  size_t count = 0;
  const auto next = [&]() -> Command& {
    return ++count > commands.size() ? commands.emplace_back() : commands[count - 1];
  };
  for (const Command& command : std::exchange(arming_, {})) next() = command;
  for (DriftingValue& drifting : floats_) next() = SetParameter{drifting.name, Move(drifting)};
  if (++tick_ % static_cast<int>(tick_rate_) == 0 && !triggers_.empty())
    next() = SetParameter{triggers_[random_() % triggers_.size()], true};
  heading_ += Move(turn_rate_) / tick_rate_;
  const glm::dquat facing = glm::angleAxis(heading_, glm::dvec3(0, 1, 0));
  position_ += facing * glm::dvec3(0, 0, Move(speed_) / tick_rate_);
  next() = Place{{position_, facing}};
  commands.resize(count);
}

HeroCrowd::HeroCrowd(const demo::CharacterAssets& assets, int heroes, Threads threads)
    : world(NewWorld(assets.catalog, {}, {std::move(threads)})) {
  heroes_.reserve(heroes);
  for (int i = 0; i < heroes; ++i)
    heroes_.emplace_back(assets, static_cast<uint32_t>(world.Spawn({assets.graph}).value()));
}

void HeroCrowd::GenerateCommands() {
  commands_.clear();
  counts_.clear();
  std::vector<Command> own;
  for (HeroInput& hero : heroes_) {
    hero.Next(own);
    commands_.insert(commands_.end(), own.begin(), own.end());
    counts_.push_back(own.size());
  }
}

void HeroCrowd::SendCommands() {
  const Command* next = commands_.data();
  for (size_t i = 0; i < counts_.size(); next += counts_[i++]) {
    if (const absl::Status status = world.Send(i + 1, {next, counts_[i]}); !status.ok())
      throw std::invalid_argument(status.ToString());
  }
}

void HeroCrowd::Play(int seconds) { CountDuring(30 * seconds, 0); }

int64_t HeroCrowd::CountDuring(int ticks, const int64_t& counter) {
  int64_t count = 0;
  for (int tick = 0; tick < ticks; ++tick) {
    GenerateCommands();
    count -= counter;
    SendCommands();
    world.Step();
    count += counter;
  }
  return count;
}

}  // namespace posecast::test
