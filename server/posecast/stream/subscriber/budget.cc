#include "posecast/stream/subscriber/budget.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "posecast/base/assert.h"

namespace posecast {
namespace {

// A new stream starts with a burst of bytes. This many seconds of the budget may be owed before frames are left out,
// and the debt is paid off by planning for less.
constexpr double kSkipFramesDebtSeconds = 2;
// At most this many seconds of unused budget are saved up.
constexpr double kMostSavedSeconds = 0.25;
// Debt beyond this many seconds is forgiven, so that a budget too small even for the events does not lose them.
constexpr double kMaxDebtSeconds = 10;

// Hysteresis for tiers, since each change of tier costs a key. Characters are coarsened until frames fit in kFullShare
// of the budget, and refined only while frames fit in kRoomyShare.
constexpr double kFullShare = 0.95;
constexpr double kRoomyShare = 0.75;
// A congested link has no room for many keys at once. So the share of the characters that change tiers in a frame is
// kLeastChanges, and rises to kMostChanges as frames grow to twice what fits.
constexpr double kLeastChanges = 0.01;
constexpr double kMostChanges = 0.12;
// The share of a congested link that is left unplanned, for each frame that has just been left out and at most.
constexpr double kHeadroomPerFrame = 0.08;
constexpr double kMostHeadroom = 0.35;

}  // namespace

Budget::Budget(std::span<const Tier> tiers, Encoding encoding)
    : bytes_per_cost_(encoding == Encoding::kPoses ? 60 : 12) {
  POSECAST_ASSERT(!tiers.empty());
  const bool has_errors = encoding == Encoding::kPoses;
  for (const Tier& tier : tiers) {
    // As measured on human rigs, an update has a third of the size at twenty times the error.
    const double update =
        has_errors ? std::pow(tier.error / tiers.front().error, -0.33) * (tier.drop_below > 0 ? 0.9 : 1) : 1;
    costs_.push_back({update, update / tier.every});
    if (tier.every == tiers.front().every) last_unslowed_ = static_cast<uint32_t>(costs_.size() - 1);
  }
}

void Budget::Earn(double bytes_per_second, double seconds) {
  bytes_per_second_ = bytes_per_second;
  balance_ = bytes_per_second > 0
                 ? std::clamp(balance_ + bytes_per_second * seconds, -kMaxDebtSeconds * bytes_per_second,
                              kMostSavedSeconds * bytes_per_second)
                 : 0;
}

bool Budget::AllowsFrame() const {
  return bytes_per_second_ == 0 || balance_ >= -kSkipFramesDebtSeconds * bytes_per_second_;
}

void Budget::Spend(const FrameSize& size) {
  balance_ -= static_cast<double>(size.bytes);
  const auto lasting = static_cast<double>(size.bytes - size.one_off);
  if (link_rate_ == 0) {
    if (size.update_cost > 0)
      bytes_per_cost_ += ((lasting - static_cast<double>(size.catch_up)) / size.update_cost - bytes_per_cost_) / 16;
    return;
  }
  // A link has no bucket to correct a wrong estimate with, so every byte counts, and the estimate follows quickly. A
  // late frame may be smaller than the frames that it stands for, and so can only raise it.
  const auto frames = static_cast<double>(planned_frames_);
  if (frames * planned_cost_ == 0) return;
  const double error = lasting / (frames * planned_cost_) - bytes_per_cost_;
  if (error > 0 || planned_frames_ == 1) bytes_per_cost_ += error * std::min(frames / 8, 1.0);
}

double Budget::CostOfFrame(std::span<const VisibleCharacter> characters) const {
  double cost = 0;
  for (const VisibleCharacter& each : characters) cost += costs_[each.tier].frame;
  return cost;
}

std::vector<uint32_t> Budget::Fit(std::span<const VisibleCharacter> characters, std::span<const uint32_t> order,
                                  double cost) const {
  std::vector<uint32_t> tiers(characters.size());
  std::ranges::transform(characters, tiers.begin(), &VisibleCharacter::unbudgeted_tier);
  for (const uint32_t tier : tiers) cost -= costs_[tier].frame;
  // Playback waits for the slowest character, so nobody goes to a slower tier while others can still go to this one.
  for (uint32_t last = last_unslowed_; last < costs_.size(); ++last) {
    for (const uint32_t i : order) {
      for (; cost < 0 && tiers[i] < last && !characters[i].keeps_full_detail; ++tiers[i])
        cost += costs_[tiers[i]].frame - costs_[tiers[i] + 1].frame;
    }
  }
  return tiers;
}

size_t Budget::MostChanges(std::span<const VisibleCharacter> characters, double affordable, uint64_t frames) const {
  const double excess = std::clamp(CostOfFrame(characters) / affordable - 1, 0.0, 1.0);
  const double share = std::lerp(kLeastChanges, kMostChanges, excess);
  return static_cast<size_t>(std::ceil(share * static_cast<double>(characters.size() * frames)));
}

void Budget::Plan(std::span<VisibleCharacter> characters, double frame_rate, uint64_t frames) {
  if (bytes_per_second_ == 0 && link_rate_ == 0) {
    for (VisibleCharacter& each : characters) each.tier = each.unbudgeted_tier;
    return;
  }
  std::vector<uint32_t> order(characters.size());
  std::iota(order.rbegin(), order.rend(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](uint32_t i) { return characters[i].distance; });

  // Leaving frames out saves little, since their updates go with the next. So a stream that is behind needs room.
  const double headroom = std::min(kHeadroomPerFrame * (static_cast<double>(frames) - 1), kMostHeadroom);
  double rate = link_rate_ > 0 ? link_rate_ * (1 - headroom) : std::numeric_limits<double>::infinity();
  if (bytes_per_second_ > 0)
    rate = std::min(rate, bytes_per_second_ + std::min(balance_, 0.0) / (4 * kSkipFramesDebtSeconds));
  const double affordable = rate / frame_rate / bytes_per_cost_;
  const std::vector<uint32_t> finest = Fit(characters, order, kFullShare * affordable);
  const std::vector<uint32_t> coarsest = Fit(characters, order, kRoomyShare * affordable);
  size_t changes = link_rate_ > 0 ? MostChanges(characters, affordable, frames) : characters.size();
  for (const uint32_t i : order) {
    VisibleCharacter& each = characters[i];
    const uint32_t tier = std::max(finest[i], each.is_listed ? std::min(each.tier, coarsest[i]) : coarsest[i]);
    const bool is_change = each.is_listed && tier != each.tier && !each.keeps_full_detail;
    if (is_change && changes == 0) continue;
    changes -= is_change ? 1 : 0;
    each.tier = tier;
  }
  planned_frames_ = frames;
  planned_cost_ = CostOfFrame(characters);
}

}  // namespace posecast
