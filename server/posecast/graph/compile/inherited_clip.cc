#include "posecast/graph/compile/inherited_clip.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "posecast/diagnostics/names.h"

namespace posecast::graph {
namespace {

// Returns whether the clip has events, curves, root motion or a ground speed, beyond its keyframes.
bool HasRigData(const RigClip& clip) {
  return !clip.events.empty() || !clip.curves.empty() || !clip.root.empty() || clip.ground_speed.has_value();
}

// Returns whether two clips from different rigs, which have the same name, hold the same animation. The test is
// approximate, because extracting root motion changes one joint's keys, and closing a loop changes all of them a
// little.
bool IsSameAnimation(const RigClip& a, const RigClip& b) {
  constexpr double kSlightAngle = glm::radians(5.0);
  size_t different = 0;
  for (size_t joint = 0; joint < a.extent->cones.size(); ++joint) {
    const ClipExtent::Cone& own = a.extent->cones[joint];
    const ClipExtent::Cone& other = b.extent->cones[joint];
    const double angle = std::min(AngleBetween(own.centre, other.centre), AngleBetween(own.centre, -other.centre));
    different += angle + std::abs(own.radius - other.radius) > kSlightAngle ? 1 : 0;
  }
  return std::abs(a.duration() - b.duration()) < kTimeTolerance && different <= 1;
}

// Merges the rig data of `child` and `parent`. The parent's events and curves replace the child's of the same names.
// Sets `overrides` if that changes any event.
RigClip Merge(const RigClip& child, const RigClip& parent, bool& overrides) {
  RigClip merged = parent;
  if (parent.root.empty() && !child.root.empty()) {
    merged.keys = child.keys;
    merged.extent = child.extent;
    merged.root = child.root;
  }
  if (!parent.ground_speed) {
    merged.ground_speed = child.ground_speed;
    merged.direction = child.direction;
  }
  if (parent.markers.empty()) merged.markers = child.markers;

  std::set<std::pair<EventKind, uint64_t>> names;
  std::set<std::tuple<uint64_t, double, double, std::string_view>> events;
  for (const auto& [type, time, end] : parent.events) {
    names.emplace(type.kind, type.id);
    events.emplace(type.id, time, end, type.payload);
  }
  for (const auto& [type, time, end] : child.events) {
    if (names.contains({type.kind, type.id})) {
      overrides |= !events.contains({type.id, time, end, type.payload});
    } else {
      merged.AddEvent(type, time, end > child.duration() ? end - child.duration() : end);
    }
  }
  for (const FloatCurve& curve : child.curves) {
    if (std::ranges::count(parent.curves, curve.id, &FloatCurve::id) == 0) merged.curves.push_back(curve);
  }
  std::ranges::sort(merged.curves, {}, &FloatCurve::name);
  return merged;
}

}  // namespace

const RigClip& WithParentsData(const RigClip& clip, const Scope& scope, const Source& where) {
  Compilation& compilation = scope.compilation();
  const RigClip* result = &clip;
  const Rig* last_rig = scope.graph().rig.get();
  for (const Scope* above = scope.parent(); above != nullptr; above = above->parent()) {
    const Rig* rig = above->graph().rig.get();
    const RigClip* parents = rig != std::exchange(last_rig, rig) ? rig->FindClip(clip.name) : nullptr;
    if (parents == nullptr) continue;

    const RigClip*& merged = compilation.inherited_clips[{result, parents}];
    if (merged == nullptr) {
      merged = result;
      const std::string& file = above->graph().source.file();
      bool overrides = false;
      if (!IsSameAnimation(*result, *parents)) {
        compilation.diagnostics.Advise(where,
                                       fmt::format("clip {} is another animation in the rig of {}, so nothing that "
                                                   "that rig says of it applies here",
                                                   Quoted(clip.name), file));
      } else if (HasRigData(*parents)) {
        merged = &compilation.program.own_clips.emplace_back(Merge(*result, *parents, overrides));
      }
      if (overrides) {
        compilation.diagnostics.Advise(where,
                                       fmt::format("the rig of {} has other times or payloads for events of clip {}, "
                                                   "and those are played",
                                                   file, Quoted(clip.name)));
      }
    }
    result = merged;
  }
  return *result;
}

}  // namespace posecast::graph
