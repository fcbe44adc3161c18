#pragma once

#include <span>
#include <vector>

#include "posecast/stream/view.h"

namespace posecast {

// Keeps one subscriber under its bytes a second. The furthest characters are coarsened first, and only when all are
// coarse are any slowed down; if that is not enough, frames are left out.
class Budget {
 public:
  Budget(std::span<const Tier> tiers, Encoding encoding);

  // On every tick. A limit of 0 is none.
  void Earn(double bytes_per_second, double seconds);
  bool AllowsFrame() const;
  // Sets each one's tier.
  void Plan(std::span<Seen> seen, double frame_rate) const;

  // `steady` is how many of a frame's `bytes` were not for joining anything, and `cost` is that of their tiers.
  void Spend(size_t bytes, size_t steady, double cost);
  // Of one update, against one of the first tier.
  double CostOfUpdate(uint32_t tier) const { return costs_[tier].update; }

 private:
  struct Cost {
    double update;
    double frame;
  };

  // The finest tiers that come to at most `cost`. `order` is the furthest first.
  std::vector<uint32_t> Fit(std::span<const Seen> seen, std::span<const uint32_t> order, double cost) const;

  std::vector<Cost> costs_;
  uint32_t last_unslowed_ = 0;
  double bytes_per_second_ = 0;
  double balance_ = 0;     // Bytes.
  double bytes_per_cost_;  // Learned from its frames.
};

}  // namespace posecast
