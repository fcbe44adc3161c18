// Load shedding: how an overloaded world gives up stream detail, so that its logic stays on time.
#pragma once

#include <cstdint>

#include "posecast/stream/shedding.h"

namespace posecast {

// Chooses a world's level of shedding from how late its ticks end. It reviews the level about twice a second, and
// moves it by at most one each time. docs/operations.md lists the levels. Only the world's thread may use this class.
//
// All times are in seconds, counted from the moment at which the tick was due.
class LoadShedder {
 public:
  static constexpr uint32_t kHighestLevel = 5;

  explicit LoadShedder(double tick_rate);

  // Returns how much stream detail to drop for a tick whose logic ended at `logic_ended_at`.
  Shedding Decide(double logic_ended_at) const;
  // Records that a tick finished publishing its frames at `ended_at`. A tick without subscribers resets the shedder.
  void RecordTick(double ended_at, bool has_subscribers);

  // Returns the current level, where 0 is full detail.
  uint32_t level() const { return level_; }

 private:
  // The fewest consecutive reviews with mostly fast ticks that can lower the level.
  static constexpr uint32_t kMinReviewsToLower = 4;

  // Raises or lowers the level, based on the ticks since the last review.
  void Review();

  double period_;  // The seconds between ticks.
  uint32_t ticks_per_review_;
  uint32_t level_ = 0;

  // These count the ticks since the last review: all of them, those that used nearly their whole period, and those
  // that left plenty of it.
  uint32_t ticks_ = 0;
  uint32_t slow_ticks_ = 0;
  uint32_t fast_ticks_ = 0;

  uint32_t fast_reviews_ = 0;                       // How many reviews in a row have found mostly fast ticks.
  uint32_t reviews_to_lower_ = kMinReviewsToLower;  // The value of `fast_reviews_` that lowers the level.
  uint32_t trial_reviews_left_ = 0;                 // The reviews left in a lowered level's trial period.
};

}  // namespace posecast
