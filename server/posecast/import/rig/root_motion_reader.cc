#include "posecast/import/rig/root_motion_reader.h"

#include <algorithm>

#include <fmt/core.h>

#include "posecast/import/rig/vector_reader.h"
#include "posecast/v1/rig.pb.h"

namespace posecast {

std::optional<RootMotionOptions> ReadRootMotionOptions(const v1::Rig& rig, const Source& rig_source,
                                                       const v1::RigClip& clip, const Source& source, int joint,
                                                       Diagnostics& diagnostics) {
  const bool has_own_axes = !clip.root_axes().empty();
  if (has_own_axes && !clip.root_motion()) diagnostics.Error(source["root_axes"], "'root_axes' needs 'root_motion'");
  if (clip.steady_root() && !clip.root_motion())
    diagnostics.Error(source["steady_root"], "'steady_root' needs 'root_motion'");
  if (!clip.root_motion()) return std::nullopt;
  if (!clip.root_track().empty())
    diagnostics.Error(source["root_track"], "a clip has either 'root_motion' or a 'root_track'");
  const auto& axes = has_own_axes ? clip.root_axes() : rig.root_axes();
  if (axes.empty()) return RootMotionOptions{.joint = joint, .is_steady = clip.steady_root()};
  const auto has = [&](v1::RootAxis axis) { return std::ranges::count(axes, axis) > 0; };
  if (has(v1::ROOT_AXIS_UNSPECIFIED))
    diagnostics.Error((has_own_axes ? source : rig_source)["root_axes"], "the axes are x, y, z and turn");
  return RootMotionOptions{joint,
                           has(v1::ROOT_AXIS_X),
                           has(v1::ROOT_AXIS_Y),
                           has(v1::ROOT_AXIS_Z),
                           has(v1::ROOT_AXIS_TURN),
                           clip.steady_root()};
}

void ReadRootTrack(const v1::RigClip& message, const Source& source, RigClip& clip, Diagnostics& diagnostics) {
  std::vector<double> times;
  std::vector<Motion> motions;
  for (const v1::RootKey& key : message.root_track()) {
    const Source where = source["root_track"][times.size()];
    const double earliest = times.empty() ? 0 : times.back();
    if (!key.has_time() || !(key.time() >= earliest && key.time() <= clip.duration() + kTimeTolerance))
      return diagnostics.Error(where["time"],
                               fmt::format("this key needs a 'time' from {:g} to {:g}", earliest, clip.duration()));
    if (!(std::abs(key.turn()) <= 1e6))
      return diagnostics.Error(where["turn"], "'turn' must be within a million degrees");
    const glm::dvec3 position = ReadPoint(key.position(), where, "position", diagnostics);
    times.push_back(key.time());
    motions.push_back({position.x, position.z, glm::radians(key.turn()), position.y});
  }
  if (times.empty()) return;
  if (times.front() > 0) {
    times.insert(times.begin(), 0);
    motions.insert(motions.begin(), Motion());
  }
  clip.root = {std::move(times), std::move(motions)};
}

}  // namespace posecast
