#include "posecast/host/world/load_shedder.h"

#include <algorithm>
#include <array>

namespace posecast {
namespace {

// Coarsening by this many tiers puts every character in the last tier.
constexpr uint32_t kAllTiers = 16;
// For each level: how many tiers coarser each character is sent, and the ticks between frames. Detail is dropped before
// frames are. Only the last tiers save much time, since only they skip characters.
constexpr std::array<Shedding, LoadShedder::kHighestLevel + 1> kLevels = {
    {{0, 1}, {3, 1}, {kAllTiers, 1}, {kAllTiers, 2}, {kAllTiers, 4}, {kAllTiers, 8}}};

constexpr double kReviewSeconds = 0.5;  // The time between reviews of the level.
// A tick is slow if it ends after the first of these fractions of its period, and fast if it ends before the second.
constexpr double kSlowFraction = 0.9;
constexpr double kFastFraction = 0.6;
// The cap on the exponential backoff before the level is lowered again.
constexpr uint32_t kMaxReviewsToLower = 64;
// For this many reviews after the level is lowered, it is on trial: an overload then doubles the backoff.
constexpr uint32_t kTrialReviews = 6;

}  // namespace

LoadShedder::LoadShedder(double tick_rate)
    : period_(1 / tick_rate), ticks_per_review_(static_cast<uint32_t>(std::max(kReviewSeconds * tick_rate, 4.0))) {}

Shedding LoadShedder::Decide(double logic_ended_at) const {
  // If the next tick is due already, there is no time to wait for a review, so most frames are skipped at once.
  return {kLevels[level_].tiers, logic_ended_at > period_ ? kLevels.back().every : kLevels[level_].every};
}

void LoadShedder::RecordTick(double ended_at, bool has_subscribers) {
  if (!has_subscribers) {
    *this = LoadShedder(1 / period_);
    return;
  }
  slow_ticks_ += ended_at > kSlowFraction * period_ ? 1 : 0;
  fast_ticks_ += ended_at < kFastFraction * period_ ? 1 : 0;
  if (++ticks_ >= ticks_per_review_) Review();
}

// Each change of level costs a key frame for every character. So if a lowered level has to be raised during its trial,
// the wait before the next lowering is doubled.
void LoadShedder::Review() {
  const bool is_overloaded = 3 * slow_ticks_ > ticks_;
  fast_reviews_ = 5 * fast_ticks_ >= 4 * ticks_ ? fast_reviews_ + 1 : 0;
  ticks_ = slow_ticks_ = fast_ticks_ = 0;
  if (is_overloaded) {
    level_ = std::min(level_ + 1, kHighestLevel);
    if (trial_reviews_left_ > 0) reviews_to_lower_ = std::min(2 * reviews_to_lower_, kMaxReviewsToLower);
    trial_reviews_left_ = 0;
  } else if (level_ > 0 && fast_reviews_ >= reviews_to_lower_) {
    --level_;
    fast_reviews_ = 0;
    trial_reviews_left_ = kTrialReviews;
  } else if (trial_reviews_left_ > 0) {
    if (--trial_reviews_left_ == 0) reviews_to_lower_ = kMinReviewsToLower;
  }
}

}  // namespace posecast
