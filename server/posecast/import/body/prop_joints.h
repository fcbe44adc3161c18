// Finds props that have joints of their own, from their shapes, whatever those joints are called.
#pragma once

#include <span>
#include <vector>

#include "posecast/import/body/helper_joints.h"
#include "posecast/import/body/principal_axes.h"

namespace posecast {

// These are shares of the skeleton's extent: the least length of a prop, and how far one surely sticks out of a body.
inline constexpr double kSmallestProp = 0.12;
inline constexpr double kLeastOverhang = 0.07;

// Whether the box is as thin as a blade, a shield or a cape. A fist or a head is thicker.
inline bool IsSlim(const OrientedBox& box) { return box.thickness() <= 0.4 * box.length(); }

// Marks as helpers the joints that only carry something large, slim and rigid, which is no tail, fin or limb.
// `skins` has each joint's vertices in the rest pose, in model space.
void MarkPropJoints(const Skeleton& skeleton, const BodyParts& parts, std::span<const SkinKind> kinds,
                    std::span<const std::vector<glm::dvec3>> skins, std::vector<bool>& is_helper);

}  // namespace posecast
