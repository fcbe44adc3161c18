#include "posecast/world/hits/rewind_view.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include <fmt/core.h>

#include "posecast/base/assert.h"
#include "posecast/base/per_thread.h"
#include "posecast/base/prefetch.h"
#include "posecast/base/status_macros.h"
#include "posecast/diagnostics/names.h"
#include "posecast/pose/batch.h"
#include "posecast/rig/references.h"
#include "posecast/world/options.h"

namespace posecast::world_internal {
namespace {

// How far past its second tick a query's moment may extrapolate.
constexpr double kMostExtrapolatedSeconds = 0.25;

// Returns whether `metres` is from 0 to kMaxDistance. NaN is not.
bool IsDistance(double metres) { return metres >= 0 && metres <= kMaxDistance; }

// Checks a query's shape, and returns it as a beam with a unit direction.
absl::StatusOr<Beam> BeamOf(const glm::dvec3& origin, const glm::dvec3& direction, double length, double radius) {
  if (!IsDistance(glm::length(origin)) || !IsDistance(length) || !IsDistance(radius)) {
    return absl::InvalidArgumentError(
        fmt::format("a query's length, radius and distance from the origin must be from 0 to {:g} m", kMaxDistance));
  }
  const double size = glm::length(direction);
  if (!(size > 0 && std::isfinite(size))) return absl::InvalidArgumentError("a ray needs a direction");
  return Beam{origin, direction / size, length, radius};
}

// Returns whether the beam comes within `reach` of the point. The test is slightly conservative, so a near miss may
// return true.
bool IsWithin(const Beam& beam, const glm::dvec3& point, double reach) {
  const glm::dvec3 aside = point - beam.At(std::clamp(glm::dot(point - beam.origin, beam.direction), 0.0, beam.length));
  return glm::dot(aside, aside) <= 1.001 * (reach + beam.radius) * (reach + beam.radius);
}

// Returns whether the beam touches the hitbox's bounding sphere. `joint` is the model-space matrix of its joint.
bool MayTouch(const Beam& beam, const Hitbox& hitbox, const glm::mat4& joint) {
  // The square of the most that the joint's matrix lengthens any direction. Its axes may be sheared.
  const float square =
      std::max({glm::dot(joint[0], joint[0]), glm::dot(joint[1], joint[1]), glm::dot(joint[2], joint[2])}) +
      std::abs(glm::dot(joint[0], joint[1])) + std::abs(glm::dot(joint[0], joint[2])) +
      std::abs(glm::dot(joint[1], joint[2]));
  return IsWithin(beam, joint * glm::vec4(hitbox.offset.translation, 1),
                  std::sqrt(square) * (glm::length(hitbox.half_extents) + hitbox.radius));
}

// Returns whether the filter, which may be null, lets a hitbox of `group` be hit.
bool AllowsGroup(const HitFilter* filter, const std::string& group) {
  return filter == nullptr || filter->hitbox_groups.empty() || std::ranges::count(filter->hitbox_groups, group) > 0;
}

// Prefetches the history of the characters that a search will pose soon, since the history is far larger than the
// cache. That takes two stages, because a character's entry says where its recipe is.
class HistoryPrefetcher {
 public:
  // Begins a search between the ticks `from` and `to`.
  void Start(const History::Tick& from, const History::Tick& to) {
    ticks_ = {&from, &to};
    pending_.clear();
  }

  // Prefetches a character's entries. It guesses that the character has the same index in both ticks, as most do.
  void PrefetchEntries(size_t index) {
    for (const History::Tick* tick : ticks_) {
      if (index >= tick->size()) continue;
      tick->Prefetch(index);
      Prefetch(tick->identity(index));
      pending_.emplace_back(tick, index);
    }
  }

  // Prefetches the recipes of the characters whose entries have been prefetched.
  void PrefetchRecipes() {
    for (const auto& [tick, index] : pending_) Prefetch((*tick)[index].operations, kUsualOperations);
    pending_.clear();
  }

 private:
  std::array<const History::Tick*, 2> ticks_{};
  std::vector<std::pair<const History::Tick*, size_t>> pending_;
};

}  // namespace

RewindView::RewindView(const History& history, const Moment& moment)
    : history_(&history),
      moment_(moment),
      from_(&history[moment.from_tick]),
      to_(&history[moment.to_tick]),
      shown_(moment.fraction < 1 ? from_ : to_) {
  POSECAST_ASSERT(history.oldest() <= moment.from_tick && moment.from_tick <= moment.to_tick &&
                  moment.to_tick <= history.newest());
}

const MotionBounds& RewindView::motion() const {
  return history_->MotionBetween(moment_.from_tick, moment_.to_tick, static_cast<int>(std::ceil(overshoot())));
}

double RewindView::LongestMoveNear(const glm::dvec3& centre, double radius) const {
  const MotionBounds& all = motion();
  double longest = all.longest_move;
  const auto visit = [&](uint32_t item) {
    const MotionBounds::FastMover& mover = all.fast_movers[item];
    const double length = glm::distance(mover.from, mover.to);
    const Beam path{mover.from, length > 0 ? (mover.to - mover.from) / length : glm::dvec3(1, 0, 0), length,
                    mover.radius};
    if (IsWithin(path, centre, radius + all.radius_growth)) longest = std::max(longest, mover.move);
    return 0.0;
  };
  all.fast_mover_tree.Visit({centre, {1, 0, 0}, 0, radius + all.radius_growth}, [](uint32_t /*item*/) {}, visit);
  return longest;
}

Hit RewindView::HitOf(const HistoryEntry& entry, const PosedCharacter& posed, const Hitbox& hitbox,
                      const Contact& contact) const {
  const auto& [position, rotation] = posed.placement;
  const std::optional<size_t> index = shown_->ParentOf(entry.index);
  const Identity* parent = index ? &shown_->identity(*index) : nullptr;
  return {entry.identity->id,
          entry.identity->game_id,
          posed.rig->skeleton()[hitbox.joint].name,
          hitbox.name,
          hitbox.group,
          position + rotation * contact.point,
          rotation * contact.normal,
          contact.distance,
          parent != nullptr ? parent->id : 0,
          parent != nullptr ? parent->game_id : 0};
}

RewindView RewindView::AtTick(const History& history, double tick) {
  tick = std::clamp(tick, static_cast<double>(history.oldest()), static_cast<double>(history.newest()));
  return {history, {static_cast<uint64_t>(tick), static_cast<uint64_t>(std::ceil(tick)), tick - std::floor(tick)}};
}

absl::StatusOr<RewindView> RewindView::Create(const History& history, const WorldOptions& options, const When& when) {
  const double tick_rate = options.tick_rate;
  const auto outside = [&](double tick) {
    return absl::OutOfRangeError(fmt::format("tick {:g} is outside the history, which has ticks {} to {}", tick,
                                             history.oldest(), history.newest()));
  };
  if (const auto* ago = std::get_if<SecondsAgo>(&when)) {
    const double tick = static_cast<double>(history.newest()) - ago->seconds * tick_rate;
    if (!(ago->seconds >= 0 && tick >= static_cast<double>(history.oldest()) - 1e-9)) return outside(tick);
    return AtTick(history, tick);
  }
  const auto& moment = std::get<Moment>(when);
  if (moment.from_tick > moment.to_tick ||
      !(moment.fraction >= 0 &&
        moment.tick() <= static_cast<double>(moment.to_tick) + kMostExtrapolatedSeconds * tick_rate))
    return absl::InvalidArgumentError(
        "a moment has its ticks in order, and a fraction from 0 to a quarter of a second past 1");
  if (moment.from_tick < history.oldest()) return outside(static_cast<double>(moment.from_tick));
  if (moment.to_tick > history.newest()) return outside(static_cast<double>(moment.to_tick));
  if (const uint64_t most = MaxMomentTicks(options); moment.to_tick - moment.from_tick > most) {
    return absl::OutOfRangeError(
        fmt::format("this moment mixes ticks that are {} apart, and the world's 'max_moment_ticks' is {}",
                    moment.to_tick - moment.from_tick, most));
  }
  // Extrapolation also invents positions where nobody stood, so it gets half of the same limit.
  if (const double beyond = moment.tick() - static_cast<double>(moment.to_tick);
      2 * beyond > static_cast<double>(MaxMomentTicks(options))) {
    return absl::OutOfRangeError(fmt::format(
        "this moment is {:g} ticks past its second, which is over half of the world's 'max_moment_ticks'", beyond));
  }
  // The fraction has no effect when both ticks are the same. The checks above let any through, so it is dropped here.
  return RewindView(history, moment.from_tick < moment.to_tick ? moment : Moment{moment.to_tick, moment.to_tick, 0});
}

// This follows the rules of the client's Playback. A character is not interpolated if it teleported, changed its rig,
// or exists on only one of the ticks. A follower is put on its parent's socket.
RewindView::MixedPose RewindView::RunRecipes(const HistoryEntry& entry, int depth) const {
  const Identity& identity = *entry.identity;
  const std::optional<HistoryEntry> other = from_ == to_ || moment_.fraction == 0
                                                ? std::nullopt
                                                : (shown_ == from_ ? to_ : from_)->Find(identity.id, entry.index);
  const bool mixes = other && other->identity->rig->info.content_id == identity.rig->info.content_id &&
                     other->root->teleports == entry.root->teleports;
  const HistoryEntry from = mixes && shown_ == to_ ? other.value_or(entry) : entry;
  const HistoryEntry to = mixes && shown_ == from_ ? other.value_or(entry) : entry;

  Placement placement = mixes ? Mix(from.placement(), to.placement(), moment_.fraction) : entry.placement();
  if (const auto parent =
          identity.follow && depth < kDeepestFollower ? shown_->Find(identity.follow->parent) : std::nullopt) {
    PosedCharacter carrier;
    Pose(*parent, depth + 1, carrier);
    if (const Socket* socket = carrier.rig->FindSocket(identity.follow->socket))
      placement = carrier.SocketInWorld(*socket) * identity.follow->offset;
  }

  static const PerThread<PoseBatch> batch_scratch;
  PoseBatch& batch = batch_scratch.Get();
  const std::array recipes = {from.recipe(), to.recipe()};
  batch.Run(entry.identity->rig->skeleton(), std::span(recipes).first(mixes ? 2 : 1));
  return {batch, placement, static_cast<float>(moment_.fraction), from, to};
}

void RewindView::MixedPose::ComputeJoint(int joint, std::span<glm::mat4> joints) const {
  const Transform local =
      poses.size() == 2 ? Mix(poses.Local(0, joint), poses.Local(1, joint), fraction) : poses.Local(0, joint);
  const int parent = poses.skeleton()[joint].parent;
  joints[joint] = parent == kNoJoint ? ToMatrix(local) : joints[parent] * local;
}

void RewindView::Pose(const HistoryEntry& entry, int depth, PosedCharacter& posed) const {
  const MixedPose mixed = RunRecipes(entry, depth);
  const Skeleton& skeleton = entry.identity->rig->skeleton();
  posed = {entry.identity->rig, mixed.placement, std::vector<glm::mat4>(skeleton.size())};
  for (int joint = 0; joint < skeleton.size(); ++joint) mixed.ComputeJoint(joint, posed.joints);
}

bool RewindView::Pose(CharacterId id, PosedCharacter& posed) const {
  const std::optional<HistoryEntry> entry = shown_->Find(id);
  if (entry) Pose(*entry, 0, posed);
  return entry.has_value();
}

// A character that is ignored, or whose window is open, takes its followers with it.
std::optional<Refusal> RewindView::RefusalOf(const HistoryEntry& entry, const HitFilter& filter) const {
  using enum HitExplanation::Reason;
  std::optional<Refusal> window_refusal;
  std::optional<size_t> index = entry.index;
  for (int depth = 0; index && depth <= kDeepestFollower; ++depth) {
    const Identity& link = shown_->identity(*index);
    if (std::ranges::find(filter.ignore, link.id) != filter.ignore.end()) return Refusal{kIgnored};
    for (const std::string& window : filter.skip_windows) {
      if (!window_refusal && link.activity->HasWindow(window, activity_tick())) window_refusal = {kWindow, window};
    }
    index = shown_->ParentOf(*index);
  }
  if (entry.identity->rig->is_prop && shown_->ParentOf(entry.index)) return Refusal{kProp};
  return (entry.identity->groups & filter.groups) == 0 ? Refusal{kGroups} : window_refusal;
}

std::optional<Refusal> RewindView::RefusalOf(const Hit& hit, const HitFilter& filter) const {
  const std::optional<HistoryEntry> entry = shown_->Find(hit.character);
  const std::optional<Refusal> refusal = entry ? RefusalOf(*entry, filter) : std::nullopt;
  return refusal || AllowsGroup(&filter, hit.group) ? refusal : Refusal{HitExplanation::Reason::kHitboxGroup};
}

void RewindView::Search(const Beam& beam, const HitFilter* filter, absl::FunctionRef<bool()> should_continue,
                        HitboxTest test) const {
  static const PerThread<PosedCharacter> posed_scratch;
  PosedCharacter& posed = posed_scratch.Get();
  Beam wide = beam;
  // The tree has the characters where the shown tick had them. This is how far the moment is from that, as a fraction
  // of the gap between the two ticks.
  const double away = shown_ == from_ ? moment_.fraction : overshoot();
  const MotionBounds* moved = away > 0 ? &motion() : nullptr;
  if (moved != nullptr) wide.radius += moved->longest_move * away + moved->radius_growth;
  double limit = beam.length;
  static const PerThread<HistoryPrefetcher> prefetcher_scratch;
  HistoryPrefetcher& prefetcher = prefetcher_scratch.Get();
  prefetcher.Start(*from_, *to_);
  const auto prefetch = [&](uint32_t item) { prefetcher.PrefetchEntries(item); };
  const auto visit = [&](uint32_t item) {
    if (!should_continue()) return -std::numeric_limits<double>::infinity();
    prefetcher.PrefetchRecipes();
    const HistoryEntry entry = (*shown_)[item];
    if (filter != nullptr && RefusalOf(entry, *filter)) return limit;
    const MixedPose mixed = RunRecipes(entry, 0);
    const Skeleton& skeleton = entry.identity->rig->skeleton();
    posed.rig = entry.identity->rig;
    posed.placement = mixed.placement;
    posed.joints.resize(skeleton.size());
    const glm::dquat back = glm::conjugate(posed.placement.rotation);
    const Beam local{back * (beam.origin - posed.placement.position), back * beam.direction, limit, beam.radius};

    // Computes joints down each branch of the skeleton, only as far as the beam is within reach of its hitboxes.
    const PoseBounds bounds = mixed.poses.size() == 2
                                  ? PoseBounds::Between(mixed.from.bounds(), mixed.to.bounds(), overshoot())
                                  : entry.bounds();
    static const PerThread<std::vector<uint8_t>> is_near_scratch;
    std::vector<uint8_t>& is_near = is_near_scratch.Get();
    is_near.assign(skeleton.size(), 0);
    for (const auto& [joint, reach] : entry.identity->rig->hit_bounds.branches) {
      const int parent = skeleton[joint].parent;
      if (parent != kNoJoint && is_near[parent] == 0) continue;
      mixed.ComputeJoint(joint, posed.joints);
      is_near[joint] = IsWithin(local, posed.joints[joint][3], bounds.FromJoint(reach)) ? 1 : 0;
    }
    for (const Hitbox& hitbox : entry.identity->rig->info.hitboxes) {
      if (is_near[hitbox.joint] == 0 || !MayTouch(local, hitbox, posed.joints[hitbox.joint])) continue;
      if (AllowsGroup(filter, hitbox.group)) limit = test(entry, posed, hitbox, local);
    }
    return limit;
  };
  if (moved == nullptr || moved->fast_movers.empty()) return shown_->tree().Visit(wide, prefetch, visit);

  // The widened beam does not allow for fast movers, so those are skipped here and then found in their own tree.
  shown_->tree().Visit(wide, prefetch, [&](uint32_t item) {
    return std::ranges::binary_search(moved->fast_movers, item, {}, &MotionBounds::FastMover::index) ? limit
                                                                                                     : visit(item);
  });
  wide.length = limit;
  moved->fast_mover_tree.Visit(
      wide, [](uint32_t /*item*/) {}, [&](uint32_t item) { return visit(moved->fast_movers[item].index); });
}

absl::StatusOr<std::vector<Hit>> RewindView::Find(const Ray& ray, const HitFilter* filter,
                                                  ShouldContinue should_continue) const {
  POSECAST_ASSIGN(const Beam whole, BeamOf(ray.origin, ray.direction, ray.length, ray.radius));
  std::vector<Hit> hits;
  const auto go_on = [&] { return should_continue(hits.size()); };
  Search(whole, filter, go_on,
         [&](const HistoryEntry& entry, const PosedCharacter& posed, const Hitbox& hitbox, const Beam& beam) {
           if (const std::optional<Contact> contact = PosedHitbox(hitbox, posed.joints[hitbox.joint]).Cast(beam)) {
             if (hits.empty() || (ray.pierces && hits.back().character != entry.identity->id))
               hits.push_back({.distance = 2 * kMaxDistance});
             if (contact->distance < hits.back().distance) hits.back() = HitOf(entry, posed, hitbox, *contact);
           }
           return ray.pierces || hits.empty() ? ray.length : hits.back().distance;
         });
  return Finished(std::move(hits));
}

absl::StatusOr<std::vector<Hit>> RewindView::Find(const Overlap& overlap, const HitFilter* filter,
                                                  ShouldContinue should_continue) const {
  const glm::dvec3 axis = overlap.end.value_or(overlap.centre) - overlap.centre;
  POSECAST_ASSIGN(const Beam whole, BeamOf(overlap.centre, glm::length(axis) > 0 ? axis : glm::dvec3(1, 0, 0),
                                           glm::length(axis), overlap.radius));
  std::vector<Hit> hits;
  const auto go_on = [&] { return should_continue(hits.size()); };
  Search(whole, filter, go_on,
         [&](const HistoryEntry& entry, const PosedCharacter& posed, const Hitbox& hitbox, const Beam& beam) {
           if (const std::optional<Contact> contact = PosedHitbox(hitbox, posed.joints[hitbox.joint]).Touch(beam))
             hits.push_back(HitOf(entry, posed, hitbox, *contact));
           return whole.length;
         });
  return Finished(std::move(hits));
}

std::vector<Hit> RewindView::Finished(std::vector<Hit> hits) const {
  for (Hit& hit : hits) {
    const std::optional<size_t> index = shown_->FindIndex(hit.character);
    if (!index) continue;
    const Activity& activity = *shown_->identity(*index).activity;
    hit.windows = activity.WindowsAt(activity_tick());
    hit.states = activity.StatesAt(activity_tick());
  }
  std::ranges::stable_sort(hits, {}, &Hit::distance);
  return hits;
}

absl::StatusOr<Location> RewindView::Locate(const LocateQuery& query) const {
  PosedCharacter posed;
  if (!Pose(query.character, posed))
    return absl::NotFoundError(fmt::format("there was no character {} then", query.character));
  const RigInfo& rig = posed.rig->info;
  Location location{posed.placement};
  for (const std::string& name : query.joints) {
    const std::optional<int> joint = posed.rig->FindJoint(name);
    if (!joint) return absl::NotFoundError(NoSuch("joint", name, rig.skeleton.joints(), &Joint::name));
    location.joints.push_back(InWorld(posed.placement, posed.joints[*joint]));
  }
  for (const std::string& name : query.sockets) {
    const Socket* socket = posed.rig->FindSocket(name);
    if (socket == nullptr) return absl::NotFoundError(NoSuch("socket", name, rig.sockets, &Socket::name));
    location.sockets.push_back(posed.SocketInWorld(*socket));
  }
  if (!query.hitboxes) return location;
  for (const Hitbox& hitbox : rig.hitboxes)
    location.hitboxes.push_back(InWorld(posed.placement, posed.joints[hitbox.joint] * ToMatrix(hitbox.offset)));
  return location;
}

}  // namespace posecast::world_internal
