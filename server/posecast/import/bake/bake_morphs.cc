#include "posecast/import/bake/bake_morphs.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "posecast/pose/clip.h"

namespace posecast {
namespace {

constexpr float kWeightTolerance = 0.0008f;

// Chooses the keys of some tracks, which all share their times.
class MorphBaker {
 public:
  MorphBaker(std::vector<const MorphTrack*> tracks, double duration, double closing_seconds, size_t most_weights)
      : tracks_(std::move(tracks)),
        duration_(duration),
        closing_seconds_(closing_seconds),
        most_weights_(most_weights) {}

  std::optional<MorphKeys> Run() {
    std::vector<float> times = {0, static_cast<float>(duration_)};
    for (const MorphTrack* track : tracks_) {
      keys_.morphs.push_back(track->morph);
      MergeTimes(track->times, times);
    }
    Key last = At(0, StepSide::kAfter);
    Add(last);
    for (const float time : times) {
      if (time - last.time < kTimeTolerance || time > duration_ || IsTooLarge()) continue;
      const Key before = At(time, StepSide::kBefore);
      Key after = At(time, StepSide::kAfter);
      const bool steps = !IsBetween(before, after, after, 0);
      AddUpTo(last, steps ? before : after);
      if (steps) Add(after);
      last = std::move(after);
    }
    return IsTooLarge() ? std::nullopt : std::optional(std::move(keys_));
  }

 private:
  struct Key {
    float time;
    std::vector<float> weights;
  };

  Key At(float time, StepSide side) const {
    const double closing =
        closing_seconds_ > 0 ? glm::smoothstep(duration_ - closing_seconds_, duration_, double{time}) : 0;
    Key key{time};
    for (const MorphTrack* track : tracks_) {
      const double gap =
          closing > 0 ? track->weight(0, StepSide::kAfter) - track->weight(duration_, StepSide::kAfter) : 0;
      key.weights.push_back(static_cast<float>(track->weight(time, side) + closing * gap));
    }
    return key;
  }

  // Whether `key` is within the tolerance of the mix of `from` and `to` by `share`.
  static bool IsBetween(const Key& key, const Key& from, const Key& to, float share) {
    for (size_t i = 0; i < key.weights.size(); ++i) {
      if (std::abs(key.weights[i] - glm::mix(from.weights[i], to.weights[i], share)) > kWeightTolerance) return false;
    }
    return true;
  }

  bool IsTooLarge() const { return keys_.weights.size() > most_weights_; }

  void Add(const Key& key) {
    keys_.times.push_back(key.time);
    keys_.weights.insert(keys_.weights.end(), key.weights.begin(), key.weights.end());
  }

  // Adds the key `to`, after any that a curve needs between `from` and `to`.
  void AddUpTo(const Key& from, const Key& to) {
    constexpr float kShortestGap = 0.002f;
    const auto fits = [&](float share) {
      return IsBetween(At(glm::mix(from.time, to.time, share), StepSide::kAfter), from, to, share);
    };
    const float middle_time = (from.time + to.time) / 2;
    if (std::min(middle_time - from.time, to.time - middle_time) < kShortestGap || IsTooLarge() ||
        (fits(0.25f) && fits(0.5f) && fits(0.75f)))
      return Add(to);
    const Key middle = At(middle_time, StepSide::kAfter);
    AddUpTo(from, middle);
    AddUpTo(middle, to);
  }

  std::vector<const MorphTrack*> tracks_;
  double duration_;
  double closing_seconds_;
  size_t most_weights_;
  MorphKeys keys_;
};

}  // namespace

std::optional<MorphKeys> BakeMorphs(const Skeleton& skeleton, const ModelClip& clip, double closing_seconds,
                                    size_t most_weights) {
  std::map<std::string_view, const MorphTrack*> by_name;
  for (const MorphTrack& track : clip.morph_tracks) {
    const std::optional<int> morph = skeleton.FindMorph(track.morph);
    if (morph && track.Leaves(skeleton.rest_weights()[*morph], clip.duration)) by_name.emplace(track.morph, &track);
  }
  if (by_name.empty()) return MorphKeys();
  std::vector<const MorphTrack*> tracks;
  tracks.reserve(by_name.size());
  for (const auto& [name, track] : by_name) tracks.push_back(track);
  return MorphBaker(std::move(tracks), clip.duration, closing_seconds, most_weights).Run();
}

}  // namespace posecast
