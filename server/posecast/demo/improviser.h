#pragma once

#include <cstdint>
#include <random>
#include <utility>
#include <vector>

#include "posecast/wire/command.h"
#include "posecast/wire/query.h"

namespace posecast::demo {

// Stands in for a game: it makes up input for any graph, from its list of parameters alone.
class Improviser {
 public:
  Improviser(std::vector<ParameterInfo> parameters, uint32_t seed)
      : parameters_(std::move(parameters)), random_(seed) {}

  // A change of mind: new numbers within their ranges, and now and then a trigger.
  std::vector<Command> Decide();

  double Between(double lowest, double highest) { return std::uniform_real_distribution(lowest, highest)(random_); }
  bool Chance(double share) { return Between(0, 1) < share; }

 private:
  std::vector<ParameterInfo> parameters_;
  std::mt19937 random_;
};

}  // namespace posecast::demo
