#include "posecast/graph/clips/distance_match.h"

#include <algorithm>

namespace posecast::graph {
namespace {

// A root that moves by less than this many metres counts as standing still.
constexpr double kStillMetres = 0.003;

}  // namespace

double DistanceMatch::RestTime(const RigClip& clip) {
  const std::vector<Motion>& samples = clip.root.samples();
  size_t key = samples.size() - 1;
  while (key > 0 && glm::distance(samples[key - 1].travel(), samples.back().travel()) < kStillMetres) --key;
  return clip.root.times()[key];
}

double DistanceMatch::Advance(double time, double seconds, double metres) const {
  const double wanted = mark_metres_ + metres;
  const double earliest = clip_->root.TimeOfPath(wanted);
  const bool is_settling = settles_ && metres > -kStillMetres;
  const double latest = is_settling || wanted + kStillMetres >= clip_->root.PathTo(clip_->duration())
                            ? clip_->duration()
                            : clip_->root.TimeOfPath(wanted + kStillMetres);
  return std::max({time, earliest, std::min(time + seconds, latest)});
}

}  // namespace posecast::graph
