// Fits a subscriber's stream into the bandwidth that its interest allows.
#pragma once

#include <span>
#include <vector>

#include "posecast/stream/visibility/view.h"

namespace posecast {

// Limits one subscriber's bandwidth, with a token bucket of bytes. To fit the limit it first lowers the precision of
// characters, furthest first. Only when all are coarse does it lower their update rates. As a last resort it skips
// frames.
//
// It plans in units of *cost*, where an update in the first tier costs 1, and learns from real frames how many bytes a
// unit takes.
class Budget {
 public:
  // What a frame has taken.
  struct FrameSize {
    size_t bytes = 0;
    size_t one_off = 0;      // The bytes of definitions, and of the keys of characters that entered or changed tiers.
    size_t catch_up = 0;     // The bytes that make up for missed updates.
    double update_cost = 0;  // The total cost of the other updates.
  };

  Budget(std::span<const Tier> tiers, Encoding encoding);

  // Refills the bucket with `seconds` worth of `bytes_per_second`, where 0 means no limit. Call it on every tick.
  void Earn(double bytes_per_second, double seconds);
  // Makes Plan also fit frames into what a congested link carries in a second, unless that is 0.
  void SetLinkRate(double bytes_per_second) { link_rate_ = bytes_per_second; }
  // Returns whether a frame may be sent now. It is false while the bucket is too far overdrawn.
  bool AllowsFrame() const;
  // Sets each character's `tier`, so that frames at `frame_rate` a second should fit. `frames` is how many frames
  // have come due since the last one that was sent.
  void Plan(std::span<VisibleCharacter> characters, double frame_rate, uint64_t frames);

  // Deducts a frame from the bucket, and updates the estimate of bytes per unit of cost.
  void Spend(const FrameSize& size);
  // Returns the cost of one character's update in `tier`.
  double CostOfUpdate(uint32_t tier) const { return costs_[tier].update; }

 private:
  // What one character costs in one tier.
  struct Cost {
    double update;  // The cost of an update.
    double frame;   // The average cost in a frame, since a tier may skip frames.
  };

  // Returns the finest tier for each character such that a frame costs at most `cost`. `order` lists the characters'
  // indices, the furthest first.
  std::vector<uint32_t> Fit(std::span<const VisibleCharacter> characters, std::span<const uint32_t> order,
                            double cost) const;
  // Returns how many characters may change tiers after `frames` frames, on a link that affords a frame of that cost.
  size_t MostChanges(std::span<const VisibleCharacter> characters, double affordable, uint64_t frames) const;
  // Returns the average cost of a frame of `characters`, in their present tiers.
  double CostOfFrame(std::span<const VisibleCharacter> characters) const;

  std::vector<Cost> costs_;     // One for each tier.
  uint32_t last_unslowed_ = 0;  // The coarsest tier that updates as often as the first.
  double bytes_per_second_ = 0;
  double link_rate_ = 0;
  uint64_t planned_frames_ = 0;  // The `frames` of the last Plan.
  double planned_cost_ = 0;      // The cost of one frame in its tiers.
  double balance_ = 0;           // The bytes that are saved up, or owed if it is negative.
  double bytes_per_cost_;        // A running average over the subscriber's frames.
};

}  // namespace posecast
