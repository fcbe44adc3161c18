#include "posecast/world/past.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include <fmt/core.h>

#include "posecast/base/prefetch.h"
#include "posecast/base/status_macros.h"
#include "posecast/diagnostics/names.h"
#include "posecast/pose/batch.h"
#include "posecast/rig/references.h"
#include "posecast/world/options.h"
#include "posecast/world/solid.h"

namespace posecast {
namespace {

constexpr double kMostExtrapolatedSeconds = 0.25;

bool IsDistance(double metres) { return metres >= 0 && metres <= kMaxDistance; }

absl::StatusOr<Beam> BeamOf(const glm::dvec3& origin, const glm::dvec3& direction, double length, double radius) {
  if (!IsDistance(glm::length(origin)) || !IsDistance(length) || !IsDistance(radius)) {
    return absl::InvalidArgumentError(
        fmt::format("a query's length, radius and distance from the origin must be from 0 to {:g} m", kMaxDistance));
  }
  const double size = glm::length(direction);
  if (!(size > 0 && std::isfinite(size))) return absl::InvalidArgumentError("a ray needs a direction");
  return Beam{origin, direction / size, length, radius};
}

bool IsWithin(const Beam& beam, const glm::dvec3& point, double reach) {
  const glm::dvec3 aside = point - beam.At(std::clamp(glm::dot(point - beam.origin, beam.direction), 0.0, beam.length));
  return glm::dot(aside, aside) <= 1.001 * (reach + beam.radius) * (reach + beam.radius);
}

// Tests a sphere around the hitbox.
bool MayTouch(const Beam& beam, const Hitbox& hitbox, const glm::mat4& joint) {
  // The square of the most that the joint's matrix lengthens any direction. Its axes may be sheared.
  const float square =
      std::max({glm::dot(joint[0], joint[0]), glm::dot(joint[1], joint[1]), glm::dot(joint[2], joint[2])}) +
      std::abs(glm::dot(joint[0], joint[1])) + std::abs(glm::dot(joint[0], joint[2])) +
      std::abs(glm::dot(joint[1], joint[2]));
  return IsWithin(beam, joint * glm::vec4(hitbox.offset.translation, 1),
                  std::sqrt(square) * (glm::length(hitbox.half_extents) + hitbox.radius));
}

// History is far larger than the cache. This fetches the traces of those who are to be posed soon, and then their
// recipes.
class Lookahead {
 public:
  void Start(const History::Tick& from, const History::Tick& to) {
    ticks_ = {&from, &to};
    expected_.clear();
  }

  // Most have the same place in both ticks.
  void Expect(size_t place) {
    for (const History::Tick* tick : ticks_) {
      if (place >= tick->size()) continue;
      tick->Prefetch(place);
      Prefetch(tick->identity(place));
      expected_.emplace_back(tick, place);
    }
  }

  void FetchRecipes() {
    for (const auto& [tick, place] : expected_) Prefetch((*tick)[place].operations, kUsualOperations);
    expected_.clear();
  }

 private:
  std::array<const History::Tick*, 2> ticks_{};
  std::vector<std::pair<const History::Tick*, size_t>> expected_;
};

}  // namespace

Past::Past(const History& history, const Moment& moment)
    : history_(&history),
      moment_(moment),
      from_(&history[moment.from_tick]),
      to_(&history[moment.to_tick]),
      shown_(moment.fraction < 1 ? from_ : to_) {}

const History::Spread& Past::spread() const {
  return history_->SpreadBetween(moment_.from_tick, moment_.to_tick, static_cast<int>(std::ceil(overshoot())));
}

double Past::LongestStepNear(const glm::dvec3& centre, double radius) const {
  const History::Spread& all = spread();
  double longest = all.step;
  const auto visit = [&](uint32_t item) {
    const History::Spread::Sprinter& sprinter = all.sprinters[item];
    const double length = glm::distance(sprinter.from, sprinter.to);
    const Beam path{sprinter.from, length > 0 ? (sprinter.to - sprinter.from) / length : glm::dvec3(1, 0, 0), length,
                    sprinter.radius};
    if (IsWithin(path, centre, radius + all.swell)) longest = std::max(longest, sprinter.step);
    return 0.0;
  };
  all.sprinter_tree.Visit({centre, {1, 0, 0}, 0, radius + all.swell}, [](uint32_t /*item*/) {}, visit);
  return longest;
}

Hit Past::HitOf(const Trace& trace, const Figure& figure, const Hitbox& hitbox, const Contact& contact) const {
  const auto& [position, rotation] = figure.placement;
  const std::optional<size_t> place = shown_->ParentOf(trace.place);
  const Identity* parent = place ? &shown_->identity(*place) : nullptr;
  return {trace.who->id,
          trace.who->game_id,
          figure.rig->skeleton()[hitbox.joint].name,
          hitbox.name,
          hitbox.group,
          position + rotation * contact.point,
          rotation * contact.normal,
          contact.distance,
          parent != nullptr ? parent->id : 0,
          parent != nullptr ? parent->game_id : 0};
}

Past Past::At(const History& history, double tick) {
  tick = std::clamp(tick, static_cast<double>(history.oldest()), static_cast<double>(history.newest()));
  return {history, {static_cast<uint64_t>(tick), static_cast<uint64_t>(std::ceil(tick)), tick - std::floor(tick)}};
}

absl::StatusOr<Past> Past::Of(const History& history, const WorldOptions& options, const When& when) {
  const double tick_rate = options.tick_rate;
  const auto outside = [&](double tick) {
    return absl::OutOfRangeError(fmt::format("tick {:g} is outside the history, which has ticks {} to {}", tick,
                                             history.oldest(), history.newest()));
  };
  if (const auto* ago = std::get_if<SecondsAgo>(&when)) {
    const double tick = static_cast<double>(history.newest()) - ago->seconds * tick_rate;
    if (!(ago->seconds >= 0 && tick >= static_cast<double>(history.oldest()) - 1e-9)) return outside(tick);
    return At(history, tick);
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
  // Going on past the second tick also makes up places, so it gets half of the same limit.
  if (const double beyond = moment.tick() - static_cast<double>(moment.to_tick);
      2 * beyond > static_cast<double>(MaxMomentTicks(options))) {
    return absl::OutOfRangeError(fmt::format(
        "this moment is {:g} ticks past its second, which is over half of the world's 'max_moment_ticks'", beyond));
  }
  // No fraction has an effect on a moment of one tick, so none is refused above.
  return Past(history, moment.from_tick < moment.to_tick ? moment : Moment{moment.to_tick, moment.to_tick, 0});
}

// These are Playback's rules: it holds still towards a teleport or its leaving, and is put on its parent's socket.
Past::Mixture Past::Run(const Trace& trace, int depth) const {
  const Identity& who = *trace.who;
  const std::optional<Trace> other =
      from_ == to_ || moment_.fraction == 0 ? std::nullopt : (shown_ == from_ ? to_ : from_)->Find(who.id, trace.place);
  const bool mixes = other && other->who->rig->info.id == who.rig->info.id &&
                     other->footprint->teleports == trace.footprint->teleports;
  const Trace from = mixes && shown_ == to_ ? other.value_or(trace) : trace;
  const Trace to = mixes && shown_ == from_ ? other.value_or(trace) : trace;

  Placement placement = mixes ? Mix(from.placement(), to.placement(), moment_.fraction) : trace.placement();
  if (const auto parent = who.follow && depth < kDeepestFollower ? shown_->Find(who.follow->parent) : std::nullopt) {
    Figure carrier;
    Pose(*parent, depth + 1, carrier);
    if (const Socket* socket = carrier.rig->FindSocket(who.follow->socket))
      placement = carrier.At(*socket) * who.follow->offset;
  }

  thread_local PoseBatch batch;
  const std::array recipes = {from.recipe(), to.recipe()};
  batch.Run(trace.who->rig->skeleton(), std::span(recipes).first(mixes ? 2 : 1));
  return {batch, placement, static_cast<float>(moment_.fraction), from, to};
}

void Past::Mixture::Place(int joint, std::span<glm::mat4> joints) const {
  const Transform local =
      poses.size() == 2 ? Mix(poses.Local(0, joint), poses.Local(1, joint), fraction) : poses.Local(0, joint);
  const int parent = poses.skeleton()[joint].parent;
  joints[joint] = parent == kNoJoint ? ToMatrix(local) : joints[parent] * local;
}

void Past::Pose(const Trace& trace, int depth, Figure& figure) const {
  const Mixture mixture = Run(trace, depth);
  const Skeleton& skeleton = trace.who->rig->skeleton();
  figure = {trace.who->rig, mixture.placement, std::vector<glm::mat4>(skeleton.size())};
  for (int joint = 0; joint < skeleton.size(); ++joint) mixture.Place(joint, figure.joints);
}

bool Past::Pose(CharacterId id, Figure& figure) const {
  const std::optional<Trace> trace = shown_->Find(id);
  if (trace) Pose(*trace, 0, figure);
  return trace.has_value();
}

bool Past::Passes(const Trace& trace, const HitFilter& filter) const {
  if ((trace.who->groups & filter.groups) == 0) return false;
  if (trace.who->rig->is_prop && shown_->ParentOf(trace.place)) return false;
  std::optional<size_t> place = trace.place;
  for (int depth = 0; place && depth <= kDeepestFollower; ++depth) {
    const Identity& link = shown_->identity(*place);
    if (std::ranges::find(filter.ignore, link.id) != filter.ignore.end()) return false;
    place = link.follow ? shown_->PlaceOf(link.follow->parent) : std::nullopt;
  }
  return true;
}

void Past::Search(const Beam& beam, const HitFilter& filter, absl::FunctionRef<bool()> may_go_on, Test test) const {
  thread_local Figure figure;
  const std::vector<std::string>& groups = filter.hitbox_groups;
  Beam wide = beam;
  const double away = shown_ == from_ ? moment_.fraction : overshoot();
  const History::Spread* moved = away > 0 ? &spread() : nullptr;
  if (moved != nullptr) wide.radius += moved->step * away + moved->swell;
  double limit = beam.length;
  thread_local Lookahead lookahead;
  lookahead.Start(*from_, *to_);
  const auto expect = [&](uint32_t item) { lookahead.Expect(item); };
  const auto visit = [&](uint32_t item) {
    if (!may_go_on()) return -std::numeric_limits<double>::infinity();
    lookahead.FetchRecipes();
    const Trace trace = (*shown_)[item];
    if (!Passes(trace, filter)) return limit;
    const Mixture mixture = Run(trace, 0);
    const Skeleton& skeleton = trace.who->rig->skeleton();
    figure.rig = trace.who->rig;
    figure.placement = mixture.placement;
    figure.joints.resize(skeleton.size());
    const glm::dquat back = glm::conjugate(figure.placement.rotation);
    const Beam local{back * (beam.origin - figure.placement.position), back * beam.direction, limit, beam.radius};

    // Down the skeleton, only as far as the beam is within reach.
    const PoseBounds bounds = mixture.poses.size() == 2
                                  ? PoseBounds::Between(mixture.from.bounds(), mixture.to.bounds(), overshoot())
                                  : trace.bounds();
    thread_local std::vector<uint8_t> is_near;
    is_near.assign(skeleton.size(), 0);
    for (const auto& [joint, reach] : trace.who->rig->hit_bounds.branches) {
      const int parent = skeleton[joint].parent;
      if (parent != kNoJoint && is_near[parent] == 0) continue;
      mixture.Place(joint, figure.joints);
      is_near[joint] = IsWithin(local, figure.joints[joint][3], bounds.FromJoint(reach)) ? 1 : 0;
    }
    for (const Hitbox& hitbox : trace.who->rig->info.hitboxes) {
      if (is_near[hitbox.joint] == 0 || !MayTouch(local, hitbox, figure.joints[hitbox.joint])) continue;
      if (groups.empty() || std::ranges::find(groups, hitbox.group) != groups.end())
        limit = test(trace, figure, hitbox, local);
    }
    return limit;
  };
  if (moved == nullptr || moved->sprinters.empty()) return shown_->tree().Visit(wide, expect, visit);

  shown_->tree().Visit(wide, expect, [&](uint32_t item) {
    return std::ranges::binary_search(moved->sprinters, item, {}, &History::Spread::Sprinter::place) ? limit
                                                                                                     : visit(item);
  });
  wide.length = limit;
  moved->sprinter_tree.Visit(
      wide, [](uint32_t /*item*/) {}, [&](uint32_t item) { return visit(moved->sprinters[item].place); });
}

absl::StatusOr<std::vector<Hit>> Past::Find(const Ray& ray, const HitFilter& filter, MayGoOn may_go_on) const {
  POSECAST_ASSIGN(const Beam whole, BeamOf(ray.origin, ray.direction, ray.length, ray.radius));
  std::vector<Hit> hits;
  const auto go_on = [&] { return may_go_on(hits.size()); };
  Search(whole, filter, go_on, [&](const Trace& trace, const Figure& figure, const Hitbox& hitbox, const Beam& beam) {
    if (const std::optional<Contact> contact = Solid(hitbox, figure.joints[hitbox.joint]).Cast(beam)) {
      if (hits.empty() || (ray.pierces && hits.back().character != trace.who->id))
        hits.push_back({.distance = 2 * kMaxDistance});
      if (contact->distance < hits.back().distance) hits.back() = HitOf(trace, figure, hitbox, *contact);
    }
    return ray.pierces || hits.empty() ? ray.length : hits.back().distance;
  });
  std::ranges::stable_sort(hits, {}, &Hit::distance);
  return hits;
}

absl::StatusOr<std::vector<Hit>> Past::Find(const Overlap& overlap, const HitFilter& filter, MayGoOn may_go_on) const {
  const glm::dvec3 axis = overlap.end.value_or(overlap.centre) - overlap.centre;
  POSECAST_ASSIGN(const Beam whole, BeamOf(overlap.centre, glm::length(axis) > 0 ? axis : glm::dvec3(1, 0, 0),
                                           glm::length(axis), overlap.radius));
  std::vector<Hit> hits;
  const auto go_on = [&] { return may_go_on(hits.size()); };
  Search(whole, filter, go_on, [&](const Trace& trace, const Figure& figure, const Hitbox& hitbox, const Beam& beam) {
    if (const std::optional<Contact> contact = Solid(hitbox, figure.joints[hitbox.joint]).Touch(beam))
      hits.push_back(HitOf(trace, figure, hitbox, *contact));
    return whole.length;
  });
  std::ranges::stable_sort(hits, {}, &Hit::distance);
  return hits;
}

absl::StatusOr<Location> Past::Locate(const LocateQuery& query) const {
  Figure figure;
  if (!Pose(query.character, figure))
    return absl::NotFoundError(fmt::format("there was no character {} then", query.character));
  const RigInfo& rig = figure.rig->info;
  Location location{figure.placement};
  for (const std::string& name : query.joints) {
    const std::optional<int> joint = rig.skeleton.Find(name);
    if (!joint) return absl::NotFoundError(NoSuch("joint", name, rig.skeleton.joints(), &Joint::name));
    location.joints.push_back(InWorld(figure.placement, figure.joints[*joint]));
  }
  for (const std::string& name : query.sockets) {
    const Socket* socket = figure.rig->FindSocket(name);
    if (socket == nullptr) return absl::NotFoundError(NoSuch("socket", name, rig.sockets, &Socket::name));
    location.sockets.push_back(figure.At(*socket));
  }
  if (!query.hitboxes) return location;
  for (const Hitbox& hitbox : rig.hitboxes)
    location.hitboxes.push_back(InWorld(figure.placement, figure.joints[hitbox.joint] * ToMatrix(hitbox.offset)));
  return location;
}

}  // namespace posecast
