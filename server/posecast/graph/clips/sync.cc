#include "posecast/graph/clips/sync.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "posecast/base/assert.h"
#include "posecast/diagnostics/names.h"
#include "posecast/graph/clips/clip_player.h"
#include "posecast/graph/compile/node_compiler.h"
#include "posecast/graph/limits.h"
#include "posecast/graph/runtime/node.h"

namespace posecast::graph {

namespace {

// Returns the foot event that starts at `time` in `clip`, or null.
const EventType* FootAt(const RigClip& clip, double time) {
  const auto found = std::ranges::find_if(clip.events, [&](const ClipEvent& event) {
    return event.type.kind == EventKind::kFoot && std::abs(event.time - time) < kTimeTolerance;
  });
  return found != clip.events.end() ? &found->type : nullptr;
}

}  // namespace

ClipSpans ClipSpans::Alone(const RigClip& clip) {
  ClipSpans spans(clip, clip, true);
  spans.Cut(std::ssize(clip.markers), false);
  return spans;
}

void ClipSpans::Cut(int64_t group_spans, bool plays_once) {
  POSECAST_ASSERT(group_spans > 0);
  if (!plays_once) clip_ = as_loop_;
  const double duration = duration_ = clip_->duration();
  group_spans_ = group_spans;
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
  count_ = std::ssize(starts_);
  starts_.push_back(starts_.front() + duration);
  for (int64_t span = 0; span < group_spans; ++span) cycle_length_ += Length(span);
}

double ClipSpans::PositionOf(LoopTime time) const {
  POSECAST_ASSERT(loops_);
  const double duration = clip_->duration();
  // The time before the first marker belongs to the last span of the loop before.
  const bool is_early = time.time < starts_.front();
  const int64_t loop = time.loop + (starts_.front() > 0 ? 1 : 0) - (is_early ? 1 : 0);
  const double within = time.time + (is_early ? duration : 0);
  const int64_t span = std::upper_bound(starts_.begin() + 1, starts_.end() - 1, within) - starts_.begin() - 1;
  const double fraction = OwnLength(span) > 0 ? (within - starts_[span]) / OwnLength(span) : 0;
  return std::max(static_cast<double>(loop * count() + span) + fraction, 0.0);
}

double ClipSpans::SpansAt(double seconds) const {
  const double loop = loops_ ? std::floor((seconds - starts_.front()) / duration_) : 0;
  const double within = std::min(seconds - loop * duration_, starts_.back());
  const int64_t span = std::upper_bound(starts_.begin() + 1, starts_.end() - 1, within) - starts_.begin() - 1;
  const double fraction = OwnLength(span) > 0 ? (within - starts_[span]) / OwnLength(span) : 0;
  return loop * static_cast<double>(count()) + static_cast<double>(span) + fraction;
}

double ClipSpans::SecondsAt(double spans) const {
  const double loop = loops_ ? std::floor(spans / static_cast<double>(count())) : 0;
  const double within = spans - loop * static_cast<double>(count());
  const int64_t span = std::clamp<int64_t>(static_cast<int64_t>(within), 0, count() - 1);
  return loop * duration_ + starts_[span] + (within - static_cast<double>(span)) * OwnLength(span);
}

void SyncGroup::Add(ClipSpans& spans, ClipPlayer& player, uint32_t event_channel) {
  spans.index_ = followers_.size();
  followers_.push_back(&spans);
  members_.push_back({&player, event_channel});
}

void SyncGroup::Complete(const NodeCompiler& compiler) {
  const Source& where = compiler.source();
  Diagnostics& diagnostics = compiler.diagnostics();
  plays_once_ = std::ranges::none_of(followers_, &ClipSpans::loops);
  const RigClip* marked = nullptr;
  for (const ClipSpans* follower : followers_) {
    const RigClip* clip = follower->clip_;
    if (clip->markers.empty()) continue;
    if (plays_once_ && marked != nullptr && marked->markers.size() != clip->markers.size()) {
      return diagnostics.Error(
          where,
          fmt::format("these clips play once, in sync, so they need as many sync markers, but {} has {} and {} has {}",
                      Quoted(marked->name), marked->markers.size(), Quoted(clip->name), clip->markers.size()));
    }
    marked = clip;
    spans_ = std::max<int64_t>(spans_, std::ssize(clip->markers) + (plays_once_ ? 1 : 0));
  }
  has_markers_ = marked != nullptr;
  for (ClipSpans* follower : followers_) follower->Cut(spans_, plays_once_);
  if (diagnostics.gives_advice()) CheckFeet(where, diagnostics);
  FindTwins(compiler);

  // The cosine of 3 degrees. Clips whose directions differ by less lose at most a thousandth of their speed in a mix.
  constexpr double kSameDirection = 0.9986;
  glm::dvec2 first(0.0);
  for (const ClipSpans* follower : followers_) {
    const glm::dvec2& direction = follower->clip().direction;
    if (direction == glm::dvec2(0.0)) continue;
    if (first == glm::dvec2(0.0)) first = direction;
    has_one_direction_ &= glm::dot(first, direction) >= kSameDirection;
  }
}

void SyncGroup::FindTwins(const NodeCompiler& compiler) {
  std::vector<TwinEvents::Follower> followers;
  followers.reserve(size());
  for (size_t i = 0; i < size(); ++i)
    followers.push_back({followers_[i], members_[i].event_channel, &members_[i].twins});
  std::tie(twin_records_, twin_count_) = TwinEvents::FindTwins(followers, plays_once_, compiler);
  for (size_t i = 0; i < size(); ++i) {
    members_[i].player->clip = &followers_[i]->clip();
    if (!members_[i].twins.empty()) members_[i].player->twins = &members_[i].twins;
  }
}

void SyncGroup::ClearTwinRecords(Context& context) const {
  std::fill_n(&context[twin_records_], twin_count_, TwinRecord{});
}

// A follower whose direction is not known is taken to go the same way as the others do together.
double SyncGroup::NetMetres(std::span<const WeightedSpans> followers) const {
  if (has_one_direction_) return CycleMetres(followers);
  glm::dvec2 directed(0.0);
  double undirected = 0;
  for (const WeightedSpans& follower : followers) {
    const glm::dvec2& direction = follower.spans->clip().direction;
    const double metres = CycleMetres({&follower, 1});
    directed += direction * metres;
    undirected += direction == glm::dvec2(0.0) ? metres : 0;
  }
  return glm::length(directed) + undirected;
}

void SyncGroup::CheckFeet(const Source& where, Diagnostics& diagnostics) const {
  for (int64_t span = 0; span < spans_; ++span) {
    const EventType* first = nullptr;
    for (const ClipSpans* follower : followers_) {
      const EventType* foot = FootAt(follower->clip(), follower->TimeAt({span, 0}).time);
      if (foot == nullptr) continue;
      if (first == nullptr) first = foot;
      if (foot->id == first->id) continue;
      return diagnostics.Advise(
          where, fmt::format("sync pairs {} of clip {} with {} of clip {}; list the same foot first in each sync track",
                             Quoted(first->name), Quoted(first->source), Quoted(foot->name), Quoted(foot->source)));
    }
  }
}

SyncPosition SyncGroup::PositionAt(const StartOffset& offset) const {
  double position = (plays_once_ ? std::min(offset.progress, 1.0) : offset.progress) * spans_;
  if (offset.position && has_markers_ && !plays_once_) position = *offset.position;
  return SyncPosition::At(std::max(position, 0.0));
}

SyncPosition SyncGroup::StartAt(const StartOffset& offset) const {
  SyncPosition position = PositionAt(offset);
  if (offset.position) position.span %= spans_;
  return position;
}

Timing SyncGroup::TimingAt(SyncPosition position, double seconds, uint32_t origin) const {
  const double in_spans = position.in_spans();
  const double progress = in_spans / static_cast<double>(spans_);
  const double tolerance = seconds > kTimeTolerance ? kTimeTolerance / seconds : 0;
  return {progress, seconds, progress >= 1 - tolerance, tolerance, !plays_once_, origin, progress,
          // A snapshot can put a member's start after its group's position, and no clip has a span below 0.
          has_markers_ && !plays_once_ ? std::optional(std::max(in_spans, 0.0)) : std::nullopt};
}

void SyncGroup::Normalize(std::vector<WeightedSpans>& followers) const {
  if (followers.empty()) {
    for (const ClipSpans* follower : followers_) followers.push_back({follower, 1});
  }
  double total = 0;
  for (const WeightedSpans& follower : followers) total += follower.weight;
  if (total == 1) return;
  for (WeightedSpans& follower : followers) follower.weight /= total;
}

SyncUpdate SyncGroup::Advance(SyncPosition from, double seconds, std::span<const WeightedSpans> followers) const {
  POSECAST_ASSERT(!followers.empty() || followers_.empty());
  SyncUpdate update{from, from};
  const auto length_of = [&](int64_t span) {
    double length = 0;
    for (const auto& [spans, weight] : followers) length += weight * spans->Length(span);
    return length;
  };

  // Clips of no length, such as single poses, have no phase that could advance.
  const auto takes_time = [](const WeightedSpans& follower) { return follower.spans->cycle_length() > 0; };
  if (!plays_once_ && std::ranges::none_of(followers, takes_time)) return update;

  SyncPosition& position = update.to;
  const double all_seconds = seconds;

  const int64_t last = plays_once_ ? spans_ : position.span + static_cast<int64_t>(kMaxLoopsInTick) * spans_;
  for (; position.span < last; position = {position.span + 1, 0}) {
    const double length = length_of(position.span);
    const double left = (1 - position.fraction) * length;
    // The position snaps only to the very end. Snapping to the end of each span would make a loop drift.
    const double tolerance = plays_once_ && position.span + 1 == last ? kTimeTolerance : 0;
    if (seconds + tolerance < left) {
      position.fraction += seconds / length;
      break;
    }
    if (position.span == from.span && all_seconds > 0) update.first_span_share = std::min(left / all_seconds, 1.0);
    seconds = std::max(seconds - left, 0.0);
    if (tolerance > 0 && all_seconds > 0) update.end_share = 1 - seconds / all_seconds;
  }
  return update;
}

}  // namespace posecast::graph
