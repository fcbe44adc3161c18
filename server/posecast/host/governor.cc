#include "posecast/host/governor.h"

#include <algorithm>
#include <array>

namespace posecast {
namespace {

// Detail goes before frames do. Only the last tiers save much time, since only they skip characters.
constexpr uint32_t kAllTiers = 16;
constexpr std::array<Shedding, Governor::kHighestLevel + 1> kLevels = {
    {{0, 1}, {3, 1}, {kAllTiers, 1}, {kAllTiers, 2}, {kAllTiers, 4}, {kAllTiers, 8}}};

constexpr double kReviewPeriod = 0.5;
// Shares of a tick's time.
constexpr double kTight = 0.9;
constexpr double kRoomy = 0.6;
// In reviews.
constexpr uint32_t kMostPatience = 64;
constexpr uint32_t kTrial = 6;

}  // namespace

Governor::Governor(double tick_rate)
    : period_(1 / tick_rate), review_ticks_(static_cast<uint32_t>(std::max(kReviewPeriod * tick_rate, 4.0))) {}

// If the next tick is due already, there is no time to wait for a review.
Shedding Governor::Decide(double logic_ended) const {
  return {kLevels[level_].tiers, logic_ended > period_ ? kLevels.back().every : kLevels[level_].every};
}

void Governor::Ticked(double ended, bool has_subscribers) {
  if (!has_subscribers) {
    *this = Governor(1 / period_);
    return;
  }
  tight_ticks_ += ended > kTight * period_ ? 1 : 0;
  roomy_ticks_ += ended < kRoomy * period_ ? 1 : 0;
  if (++ticks_ >= review_ticks_) Review();
}

// A change of level costs a key for every character, so one that was too hopeful is not tried again as soon.
void Governor::Review() {
  const bool is_short = 3 * tight_ticks_ > ticks_;
  roomy_for_ = 5 * roomy_ticks_ >= 4 * ticks_ ? roomy_for_ + 1 : 0;
  ticks_ = tight_ticks_ = roomy_ticks_ = 0;
  if (is_short) {
    level_ = std::min(level_ + 1, kHighestLevel);
    if (on_trial_for_ > 0) patience_ = std::min(2 * patience_, kMostPatience);
    on_trial_for_ = 0;
  } else if (level_ > 0 && roomy_for_ >= patience_) {
    --level_;
    roomy_for_ = 0;
    on_trial_for_ = kTrial;
  } else if (on_trial_for_ > 0) {
    if (--on_trial_for_ == 0) patience_ = kLeastPatience;
  }
}

}  // namespace posecast
