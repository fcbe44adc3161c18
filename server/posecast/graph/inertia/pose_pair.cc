#include "posecast/graph/inertia/pose_pair.h"

#include <algorithm>
#include <limits>
#include <optional>
#include <ranges>

namespace posecast::graph {
namespace {

using Kind = Operation::Kind;

bool DifferOnlyInValue(const Operation& a, const Operation& b) {
  return a.kind == b.kind && a.library == b.library && a.index == b.index;
}

// Finds what the operations of one recipe have become in a later one.
class LaterRecipe {
 public:
  LaterRecipe(std::span<const Operation> present, std::span<const Operation> later)
      : present_(present),
        later_(later),
        front_(CountAlike(present, later)),
        back_(CountAlike(std::views::reverse(present), std::views::reverse(later))) {}

  // Returns the later value of the operation at `index`. In the part of the recipe whose operations have changed, only
  // a clip can be followed: it is the sample of the same clip whose time is nearest.
  std::optional<double> ValueOf(size_t index) const {
    if (index < front_) return later_[index].value;
    if (present_.size() - index <= back_) return later_[later_.size() - (present_.size() - index)].value;
    const Operation& own = present_[index];
    if (own.kind != Kind::kSample) return std::nullopt;
    std::optional<double> nearest;
    for (const Operation& other : later_) {
      if (DifferOnlyInValue(own, other) &&
          (!nearest || std::abs(other.value - own.value) < std::abs(*nearest - own.value)))
        nearest = other.value;
    }
    return nearest;
  }

 private:
  static size_t CountAlike(const auto& a, const auto& b) {
    return std::ranges::mismatch(a, b, DifferOnlyInValue).in1 - a.begin();
  }

  std::span<const Operation> present_;
  std::span<const Operation> later_;
  size_t front_;  // How many operations the two recipes have in common at their fronts, and at their backs.
  size_t back_;
};

// Returns whether a clip can play from `time` by `change` seconds without meeting either of its ends, or a step.
bool PlaysSmoothly(const Clip& clip, float time, float change) {
  if (change == 0) return true;
  const auto [from, to] = std::minmax({time, time + change});
  if (from < 0 || to > clip.duration()) return false;
  for (size_t key = clip.Locate(from).key; clip.has_steps() && key < clip.Locate(to).key; ++key) {
    if (clip.KeyTime(key) == clip.KeyTime(key + 1)) return false;
  }
  return true;
}

}  // namespace

void PosePair::FindOther(std::span<const Operation> first, std::span<const Operation> second, double ended_length,
                         std::span<const Library* const> libraries) {
  const Recipe recipe{present, libraries};
  const LaterRecipe next(present, first);
  const LaterRecipe after_next(present, second);
  // For now, `other` holds each value's change.
  other = present;
  is_other_earlier = false;
  for (size_t i = 0; i < present.size(); ++i) {
    const Operation& now = present[i];
    const std::optional<double> a = next.ValueOf(i);
    const std::optional<double> b = after_next.ValueOf(i);
    other[i].value = a && b ? static_cast<float>(Gentler(*a - now.value, *b - *a)) : 0;
    if (now.kind != Kind::kSample) continue;
    const Clip& clip = recipe.clip(now);
    if (ended_length > 0 && now.value >= clip.duration())
      other[i].value = static_cast<float>(clip.duration() * kPairSeconds / ended_length);
    is_other_earlier |= !PlaysSmoothly(clip, now.value, other[i].value);
  }

  for (size_t i = 0; i < present.size(); ++i) {
    const Operation& now = present[i];
    float change = is_other_earlier ? -other[i].value : other[i].value;
    if (now.kind == Kind::kSample && !PlaysSmoothly(recipe.clip(now), now.value, change)) change = 0;
    other[i].value = now.value + change;
  }
  RoundDifferences();
}

void PosePair::RoundDifferences() {
  for (size_t i = 0; i < present.size(); ++i) {
    const Operation& now = present[i];
    const double units = now.info().units;
    double value = now.value + std::round((double{other[i].value} - now.value) * units) / units;
    if (now.stack_change() < 0) value = std::clamp(value, 0.0, now.extrapolates() ? std::abs(value) : 1.0);
    other[i].value = std::abs(value) <= std::numeric_limits<float>::max() ? static_cast<float>(value) : now.value;
  }
}

}  // namespace posecast::graph
