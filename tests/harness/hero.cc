#include "harness/hero.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "harness/worlds.h"

namespace posecast::test {

Hero::Hero(const demo::Cast& cast, uint32_t seed, double tick_rate)
    : tick_rate_(tick_rate), random_(std::mt19937(seed)()), tick_(seed) {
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
  std::vector<Command> commands;
  Next(commands);
  return commands;
}

void Hero::Next(std::vector<Command>& commands) {
  // Over those of the last tick, which are mostly of the same kinds.
  size_t count = 0;
  const auto next = [&]() -> Command& {
    return ++count > commands.size() ? commands.emplace_back() : commands[count - 1];
  };
  for (const Command& command : std::exchange(arming_, {})) next() = command;
  for (Stick& stick : floats_) next() = SetParameter{stick.name, Move(stick)};
  if (++tick_ % static_cast<int>(tick_rate_) == 0 && !triggers_.empty())
    next() = SetParameter{triggers_[random_() % triggers_.size()], true};
  heading_ += Move(turn_rate_) / tick_rate_;
  const glm::dquat facing = glm::angleAxis(heading_, glm::dvec3(0, 1, 0));
  position_ += facing * glm::dvec3(0, 0, Move(speed_) / tick_rate_);
  next() = Place{{position_, facing}};
  commands.resize(count);
}

Troupe::Troupe(const demo::Cast& cast, int heroes, Threads threads)
    : world(NewWorld(cast.catalog, {}, {std::move(threads)})) {
  heroes_.reserve(heroes);
  for (int i = 0; i < heroes; ++i) heroes_.emplace_back(cast, static_cast<uint32_t>(world.Spawn({cast.graph}).value()));
}

void Troupe::Think() {
  commands_.clear();
  counts_.clear();
  std::vector<Command> own;
  for (Hero& hero : heroes_) {
    hero.Next(own);
    commands_.insert(commands_.end(), own.begin(), own.end());
    counts_.push_back(own.size());
  }
}

void Troupe::Send() {
  const Command* next = commands_.data();
  for (size_t i = 0; i < counts_.size(); next += counts_[i++]) {
    if (const absl::Status status = world.Send(i + 1, {next, counts_[i]}); !status.ok())
      throw std::invalid_argument(status.ToString());
  }
}

void Troupe::Play(int seconds) { CountDuring(30 * seconds, 0); }

int64_t Troupe::CountDuring(int ticks, const int64_t& counter) {
  int64_t count = 0;
  for (int tick = 0; tick < ticks; ++tick) {
    Think();
    count -= counter;
    Send();
    world.Step();
    count += counter;
  }
  return count;
}

}  // namespace posecast::test
