// Random input for the characters of a demo, a load test or a test.
#pragma once

#include <cstdint>
#include <random>
#include <utility>
#include <vector>

#include "posecast/wire/command.h"
#include "posecast/wire/query.h"

namespace posecast::demo {

// Makes up plausible input for any graph, from its list of parameters alone. The same seed gives the same input.
class RandomInput {
 public:
  RandomInput(std::vector<ParameterInfo> parameters, uint32_t seed)
      : parameters_(std::move(parameters)), random_(seed) {}

  // Returns SetParameter commands: a new value for each float, int and bool, within its range, and now and then a
  // trigger.
  std::vector<Command> NextCommands();

  // Returns a uniformly distributed random number from `lowest` to `highest`.
  double Between(double lowest, double highest) { return std::uniform_real_distribution(lowest, highest)(random_); }
  // Returns true with the probability `share`, from 0 to 1.
  bool Chance(double share) { return Between(0, 1) < share; }

 private:
  std::vector<ParameterInfo> parameters_;
  std::mt19937 random_;
};

}  // namespace posecast::demo
