#include "posecast/graph/sync.h"

#include <algorithm>
#include <cmath>

#include "posecast/graph/limits.h"

namespace posecast::graph {

void Spans::Cut(int64_t group_spans, bool plays_once) {
  const double duration = clip_->duration();
  loops_ = !plays_once && duration > kTimeTolerance;
  starts_ = clip_->markers;
  if (starts_.empty()) {
    for (int64_t span = 0; span < group_spans; ++span) starts_.push_back(duration * span / group_spans);
  } else if (plays_once) {
    starts_.push_back(0);
  } else {
    for (double& start : starts_) start += start < clip_->markers.front() ? duration : 0;
  }
  std::ranges::sort(starts_);
  starts_.push_back(starts_.front() + duration);
  for (int64_t span = 0; span < group_spans; ++span) cycle_length_ += Length(span);
}

LoopTime Spans::TimeAt(SyncPosition position) const {
  const std::lldiv_t span = Divide(position.span);
  LoopTime at{span.quot, starts_[span.rem] + position.fraction * OwnLength(span.rem)};
  const double duration = clip_->duration();
  if (!loops_) return {0, at.loop > 0 ? duration : at.time};
  for (; at.time >= duration - kTimeTolerance; at.time -= duration) ++at.loop;
  return at;
}

std::vector<const RigClip*> SyncGroup::Complete() {
  plays_once_ = std::ranges::none_of(followers_, &Spans::loops);
  const RigClip* marked = nullptr;
  for (const Spans* follower : followers_) {
    const RigClip* clip = follower->clip_;
    if (clip->markers.empty()) continue;
    if (plays_once_ && marked != nullptr && marked->markers.size() != clip->markers.size()) return {marked, clip};
    marked = clip;
    spans_ = std::max(spans_, std::ssize(clip->markers) + (plays_once_ ? 1 : 0));
  }
  for (Spans* follower : followers_) follower->Cut(spans_, plays_once_);
  return {};
}

SyncPosition SyncGroup::PositionAt(double progress) const {
  const double position = (plays_once_ ? std::min(progress, 1.0) : progress) * spans_;
  return {static_cast<int64_t>(position), position - std::floor(position)};
}

void SyncGroup::Normalize(std::vector<WeightedSpans>& followers) const {
  if (followers.empty()) {
    for (const Spans* follower : followers_) followers.push_back({follower, 1});
  }
  double total = 0;
  for (const WeightedSpans& follower : followers) total += follower.weight;
  if (total == 1) return;
  for (WeightedSpans& follower : followers) follower.weight /= total;
}

SyncPosition SyncGroup::Advance(SyncPosition position, double seconds, std::span<const WeightedSpans> followers) const {
  const auto length_of = [&](int64_t span) {
    double length = 0;
    for (const auto& [spans, weight] : followers) length += weight * spans->Length(span);
    return length;
  };

  // Clips of no length, such as single poses, have no phase to move on.
  const auto takes_time = [](const WeightedSpans& follower) { return follower.spans->cycle_length() > 0; };
  if (!plays_once_ && std::ranges::none_of(followers, takes_time)) return position;

  const int64_t last = plays_once_ ? spans_ : position.span + static_cast<int64_t>(kMaxLoopsInTick) * spans_;
  for (; position.span < last; position = {position.span + 1, 0}) {
    const double length = length_of(position.span);
    const double left = (1 - position.fraction) * length;
    // Only the very end is rounded to: rounding at each span's would make a loop drift.
    const double tolerance = plays_once_ && position.span + 1 == last ? kTimeTolerance : 0;
    if (seconds + tolerance < left) return {position.span, position.fraction + seconds / length};
    seconds = std::max(seconds - left, 0.0);
  }
  return position;
}

}  // namespace posecast::graph
