#include "posecast/rig/rig.h"

#include <algorithm>
#include <utility>

#include "posecast/base/assert.h"
#include "posecast/rig/travel_direction.h"

namespace posecast {

double FloatCurve::At(double time) const {
  POSECAST_ASSERT(!keys.empty());
  const auto next = std::ranges::upper_bound(keys, time + kTimeTolerance, {}, &Key::time);
  if (next == keys.begin()) return next->value;
  const Key& last = next[-1];
  if (next == keys.end()) return last.value;
  return last.value + (next->value - last.value) * std::max(time - last.time, 0.0) / (next->time - last.time);
}

void RigClip::AddEvent(EventType type, double time, double end) {
  if (std::abs(end - time) < kTimeTolerance) end = time;
  if (end < time) {
    seam_reach = std::max({seam_reach, end, duration() - time});
    end += duration();
  }
  const bool is_foot = type.kind == EventKind::kFoot;
  stretches.insert(is_foot ? stretches.begin() : stretches.end(), {time, end});
  foot_events += is_foot ? 1 : 0;
  events.insert(std::ranges::upper_bound(events, time, {}, &ClipEvent::time), {std::move(type), time, end});
}

RigClip RigClip::AsLoop() const {
  const auto moved = [this](double time) { return std::max(time - loop_start, 0.0); };
  RigClip loop = *this;
  loop.skipped = std::exchange(loop.loop_start, 0);
  loop.events.clear();
  loop.stretches.clear();
  loop.foot_events = 0;
  loop.seam_reach = 0;
  for (const auto& [type, time, end] : events) {
    if (end > duration()) {
      loop.AddEvent(type, moved(time), moved(end - duration()));
    } else {
      // A window that ends before the first key stays a window, however short it becomes.
      loop.AddEvent(type, moved(time),
                    end > time ? std::max(moved(end), moved(time) + 2 * kTimeTolerance) : moved(end));
    }
  }
  std::ranges::transform(markers, loop.markers.begin(), moved);
  std::vector<double> times = root.times();
  std::ranges::transform(times, times.begin(), moved);
  loop.root = {std::move(times), root.samples()};
  return loop;
}

ClipInfo RigClip::Describe() const {
  ClipInfo info{name, duration()};
  for (const ClipEvent& event : events) {
    const double end = event.end > duration() ? event.end - duration() : event.end;
    info.events.push_back({event.type.name, event.type.kind, event.time,
                           event.is_window() ? std::optional(end) : std::nullopt, event.type.payload});
  }
  for (const FloatCurve& curve : curves) info.curves.push_back(curve.name);
  return info;
}

void Rig::AddClip(RigClip clip) {
  clip.extent = std::make_shared<const ClipExtent>(ClipExtent::Of(skeleton(), *clip.keys));
  clip.direction = TravelDirection(skeleton(), clip);
  clip_indices.emplace(clip.name, clips.size());
  clips.push_back(std::move(clip));
}

std::optional<int> Rig::FindJoint(std::string_view name) const {
  if (const std::optional<int> own = skeleton().Find(name)) return own;
  const auto alias = joint_aliases.find(name);
  return alias != joint_aliases.end() ? std::optional(alias->second) : std::nullopt;
}

const RigClip* Rig::FindClip(std::string_view name) const {
  const auto found = clip_indices.find(name);
  return found != clip_indices.end() ? &clips[found->second] : nullptr;
}

const Socket* Rig::FindSocket(std::string_view name) const {
  const auto found = std::ranges::find(info.sockets, name, &Socket::name);
  return found != info.sockets.end() ? &*found : nullptr;
}

std::shared_ptr<const Rig> WithName(std::shared_ptr<const Rig> rig, const std::string& name) {
  if (rig == nullptr || rig->info.name == name) return rig;
  auto named = std::make_shared<Rig>(*rig);
  named->info.name = name;
  named->info.id = Digest().Add(rig->info.content_id).AddText(name).value();
  return named;
}

bool SameSkeleton(const Skeleton& a, const Skeleton& b) {
  // Two exports of one skeleton differ by rounding, so the comparison has a tolerance.
  const auto near = [](const glm::vec3& u, const glm::vec3& v) {
    return glm::distance(u, v) <= 1e-4f * (0.01f + glm::length(u));
  };
  return &a == &b || std::ranges::equal(a.joints(), b.joints(), [&](const Joint& u, const Joint& v) {
    return u.name == v.name && u.parent == v.parent && near(u.rest.translation, v.rest.translation) &&
           near(u.rest.scale, v.rest.scale) && std::abs(glm::dot(u.rest.rotation, v.rest.rotation)) > 0.99999f;
  });
}

}  // namespace posecast
