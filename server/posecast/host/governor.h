#pragma once

#include <cstdint>

#include "posecast/stream/shedding.h"

namespace posecast {

// Decides how much of its streams a world gives up, so that its logic stays on time. Times are in seconds from when a
// tick was due.
class Governor {
 public:
  static constexpr uint32_t kHighestLevel = 5;

  explicit Governor(double tick_rate);

  // For the frames of a tick whose logic has just ended.
  Shedding Decide(double logic_ended) const;
  void Ticked(double ended, bool has_subscribers);

  uint32_t level() const { return level_; }

 private:
  static constexpr uint32_t kLeastPatience = 4;  // In reviews.

  void Review();

  double period_;
  uint32_t review_ticks_;
  uint32_t level_ = 0;

  // Since the last review.
  uint32_t ticks_ = 0;
  uint32_t tight_ticks_ = 0;
  uint32_t roomy_ticks_ = 0;

  // In reviews.
  uint32_t roomy_for_ = 0;
  uint32_t patience_ = kLeastPatience;
  uint32_t on_trial_for_ = 0;
};

}  // namespace posecast
