// Each parser, with what to start from and how to vary that. A fault is a crash, a report of the sanitizers or a throw.
#pragma once

#include <functional>
#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace posecast::fuzz {

struct Dice {
  size_t Below(size_t count) { return random() % count; }
  const auto& OneOf(const auto& choices) { return choices[Below(std::size(choices))]; }

  std::minstd_rand random;
  std::function<void(std::string& bytes)> scramble;  // Changes a few, knowing nothing of their format.
};

struct Target {
  std::string_view name;
  std::function<std::vector<std::string>()> seeds;
  // Returns whether the input was taken. What was taken is then put to use.
  std::function<bool(std::string_view input)> run;
  // `other` is another input, to take parts from.
  std::function<void(std::string& input, const std::string& other, Dice& dice)> mutate;
};

using Targets = std::vector<Target>;

Targets AllTargets();

// Its parts, each in the file of its name.
void AddTextTargets(Targets& targets);
void AddModelTargets(Targets& targets);
void AddStoredTargets(Targets& targets);
void AddControlTarget(Targets& targets);

}  // namespace posecast::fuzz
