// The fuzz targets: each parser, with its seed inputs and a way to mutate them. A fault is a crash, a sanitizer's
// report or an exception.
#pragma once

#include <functional>
#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace posecast::fuzz {

// The source of a mutation's random choices.
struct RandomSource {
  // Returns a random whole number from 0 to count - 1.
  size_t Below(size_t count) { return engine() % count; }
  const auto& OneOf(const auto& choices) { return choices[Below(std::size(choices))]; }

  std::minstd_rand engine;
  std::function<void(std::string& bytes)> scramble;  // Changes a few bytes, knowing nothing of their format.
};

// One parser to fuzz.
struct Target {
  std::string_view name;
  std::function<std::vector<std::string>()> seeds;  // Returns valid inputs to start from.
  // Parses the input, and returns whether it was accepted. What was accepted is also put to use, to find faults there.
  std::function<bool(std::string_view input)> run;
  // Changes `input` a little. `other` is another input, to take pieces from.
  std::function<void(std::string& input, const std::string& other, RandomSource& random)> mutate;
};

using Targets = std::vector<Target>;

Targets AllTargets();

// Each of these adds some of AllTargets, and is defined in the file of its name.
void AddTextTargets(Targets& targets);
void AddModelTargets(Targets& targets);
void AddStoredTargets(Targets& targets);
void AddControlTarget(Targets& targets);
void AddDatagramTargets(Targets& targets);

}  // namespace posecast::fuzz
