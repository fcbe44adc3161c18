// Finds props that have joints of their own, from their shapes, whatever those joints are called.
#pragma once

#include <span>
#include <vector>

#include "posecast/import/body/helper_joints.h"
#include "posecast/import/body/principal_axes.h"

namespace posecast {

// The least length of a prop, as a fraction of the skeleton's size (PoseError::extent()).
inline constexpr double kSmallestProp = 0.12;
// The distance beyond which skin surely sticks out of the body, as a fraction of the skeleton's size.
inline constexpr double kLeastOverhang = 0.07;

// Whether the box is as thin as a blade, a shield or a cape. A fist or a head is thicker.
inline bool IsSlim(const OrientedBox& box) { return box.thickness() <= 0.4 * box.length(); }

// Sets `is_helper`, which marks joints that are not part of the body, for the joints that only carry a prop: a large,
// slim and rigid piece of the mesh, such as a sword, that is not a tail, fin or limb. Does nothing if the body has no
// feet. `skins` has each joint's vertices in the rest pose, in model space.
void MarkPropJoints(const Skeleton& skeleton, const BodyParts& parts, std::span<const SkinKind> kinds,
                    std::span<const std::vector<glm::dvec3>> skins, std::vector<bool>& is_helper);

}  // namespace posecast
