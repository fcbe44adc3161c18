#include "posecast/import/rig/shape_units.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "posecast/diagnostics/names.h"
#include "posecast/import/body/hitbox_fit.h"
#include "posecast/import/model/pose_error.h"
#include "posecast/v1/rig.pb.h"

namespace posecast {
namespace {

// The plausible range of a socket's or a shape's distance from its joint, as fractions of the skeleton's size.
struct LikelyReach {
  double least;
  double most;
};
constexpr LikelyReach kSocketReach = {1 / 225.0, 2};
constexpr LikelyReach kShapeReach = {1 / 80.0, 1.5};

// A length is evidence of its unit only if a metre and the joint's unit differ by at least this factor.
constexpr double kMinDecisiveFactor = 5;

// A socket or a shape whose size depends on the unit, because its joint is scaled.
struct ScaledItem {
  int joint;
  double reach;  // How far the item reaches from its joint, in the file's unit.
  LikelyReach likely;
};

// Returns [x, y, z] as a vector, or zero if the list does not have three numbers.
glm::dvec3 PointOrZero(const google::protobuf::RepeatedField<double>& numbers) {
  return numbers.size() == 3 ? glm::dvec3(numbers[0], numbers[1], numbers[2]) : glm::dvec3(0.0);
}

// Lists the file's sockets, hitboxes and ragdoll bodies that are on joints whose unit is not a metre.
std::vector<ScaledItem> FindScaledItems(const v1::Rig& message, const Skeleton& skeleton,
                                        std::span<const JointScale> units) {
  std::vector<ScaledItem> items;
  if (std::ranges::all_of(units, &JointScale::is_metre)) return items;
  const auto add = [&](const std::string& name, double reach, const LikelyReach& likely) {
    const std::optional<int> joint = skeleton.Find(name);
    if (joint && !units[*joint].is_metre() && reach > 0) items.push_back({*joint, reach, likely});
  };
  const auto reach_of = [](const auto& shape) {
    return std::max(glm::length(PointOrZero(shape.position())), glm::length(PointOrZero(shape.to()))) +
           std::max(shape.radius(), glm::length(PointOrZero(shape.size())) / 2);
  };
  for (const auto& [name, socket] : message.sockets())
    add(socket.joint(), glm::length(PointOrZero(socket.position())), kSocketReach);
  for (const auto& [name, hitbox] : message.hitboxes()) add(hitbox.joint(), reach_of(hitbox), kShapeReach);
  for (const auto& [joint, body] : message.ragdoll().bodies()) add(joint, reach_of(body), kShapeReach);
  return items;
}

// Returns whether the file has capsules that `posecast init` generated in joint units. It fits capsules to the mesh
// again, and takes one matching position or three matching radii as proof.
bool HasCapsulesFittedInJointUnits(const v1::Rig& message, const Skeleton& skeleton, const BodySkin& skin,
                                   std::span<const JointScale> units) {
  // `init` rounds to three or four digits.
  constexpr double kRounding = 0.006;
  if (message.hitboxes().empty()) return false;
  int same_radii = 0;
  for (const Hitbox& fitted : FitHitboxes(skeleton, skin)) {
    if (units[fitted.joint].is_metre()) continue;
    const glm::dvec3 middle = fitted.offset.translation;
    const auto is_at = [&](const glm::dvec3& point, const glm::dvec3& position) {
      return glm::distance(point, position) < kRounding * glm::length(position);
    };
    const Hitbox in_metres = units[fitted.joint].ToMetres(fitted);
    for (const auto& [name, hitbox] : message.hitboxes()) {
      if (hitbox.joint() != fitted.name || hitbox.position().empty() || hitbox.to().empty()) continue;
      const glm::dvec3 own_middle = (PointOrZero(hitbox.position()) + PointOrZero(hitbox.to())) / 2.0;
      // A position that is the same in both units, such as one on an axis that is not stretched, shows nothing.
      if (is_at(own_middle, middle) && !is_at(own_middle, in_metres.offset.translation)) return true;
      same_radii += std::abs(hitbox.radius() - fitted.radius) < kRounding * fitted.radius &&
                            std::abs(hitbox.radius() - in_metres.radius) > kRounding * in_metres.radius
                        ? 1
                        : 0;
    }
  }
  return same_radii >= 3;
}

// Returns the number of items whose size is plausible only in joint units, minus the number plausible only in metres.
// `extent` is the skeleton's size in metres.
int VotesForJointUnits(std::span<const ScaledItem> items, std::span<const JointScale> units, double extent) {
  int votes = 0;
  for (const ScaledItem& item : items) {
    const double unit = units[item.joint].metres_per_unit();
    if (std::max(unit, 1 / unit) < kMinDecisiveFactor) continue;
    const auto is_likely = [&](double metres) {
      return metres >= item.likely.least * extent && metres <= item.likely.most * extent ? 1 : 0;
    };
    votes += is_likely(item.reach * unit) - is_likely(item.reach);
  }
  return votes;
}

}  // namespace

std::vector<JointScale> ReadShapeUnits(const v1::Rig& message, const Source& source, const Rig& rig,
                                       const BodySkin& skin, Diagnostics& diagnostics) {
  const Skeleton& skeleton = rig.skeleton();
  if (message.shape_units() == v1::SHAPE_UNITS_JOINT) return std::vector<JointScale>(skeleton.size());
  std::vector<JointScale> units = JointUnitsOf(rig);
  if (message.shape_units() == v1::SHAPE_UNITS_METRES) return units;
  const std::vector<ScaledItem> items = FindScaledItems(message, skeleton, units);
  if (items.empty()) return units;

  const int joint = std::ranges::min(items, {}, &ScaledItem::joint).joint;
  const double unit = units[joint].metres_per_unit();
  const std::string cause =
      fmt::format("the model gives joint {} a scale of {:.4g}", Quoted(skeleton[joint].name), unit);
  const int votes = VotesForJointUnits(items, units, PoseError(skeleton).extent());
  if (votes > 0 || HasCapsulesFittedInJointUnits(message, skeleton, skin, units)) {
    diagnostics.Warning(
        source["model"],
        fmt::format(
            R"({}, and this rig's sockets, hitboxes and bodies are in joint units, as the first release had them. )"
            R"(They keep their sizes. To update the file, multiply their lengths by {:.4g} and add )"
            R"("shape_units": "metres", or leave them and add "shape_units": "joint")",
            cause, unit));
    return std::vector<JointScale>(skeleton.size());
  }
  if (votes == 0) {
    diagnostics.Warning(
        source["model"],
        fmt::format(
            R"({}, which the first release applied to sockets, hitboxes and bodies. They are now in metres. Add )"
            R"("shape_units": "metres" if they were written so, or "shape_units": "joint" for their old sizes)",
            cause));
  }
  return units;
}

}  // namespace posecast
