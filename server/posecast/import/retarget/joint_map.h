// Says which joint of a source skeleton moves each joint of a target skeleton.
#pragma once

#include <span>
#include <vector>

#include "posecast/import/retarget/body.h"

namespace posecast {

// A joint of the target, and the joint of the source that it is to copy. A `source` of kNoJoint copies nothing.
struct JointPair {
  int target = kNoJoint;
  int source = kNoJoint;
};

// A joint of the target that retargeting places. It keeps its rest distance from its *anchor*, the joint that it hangs
// from in the body, whichever joint the skeleton hangs it from.
struct JointLink {
  int joint = kNoJoint;
  int anchor = kNoJoint;  // It is kNoJoint for the hips.
  // The joint turns as `source` does, mixed with `second_source` by `share`. Without a source, it turns with its
  // anchor.
  int source = kNoJoint;
  int second_source = kNoJoint;
  double share = 0;
};

// A joint of the target that takes up a share of the twist at one end of a bone, so that the skin does not wring.
struct TwistLink {
  int joint = kNoJoint;
  int bone = kNoJoint;     // The joint whose bone it lies on.
  int next = kNoJoint;     // The joint at the far end of that bone.
  int twisted = kNoJoint;  // Whichever of those two twists against the joint that it hangs from.
  double share = 0;
};

// How a target is posed from a source.
struct JointMap {
  // Returns the link of the target's `joint`, or null.
  const JointLink* Find(int joint) const;

  std::vector<JointLink> links;  // The hips come first, and each anchor comes before the joints that hang from it.
  std::vector<TwistLink> twists;
  // The *accessories*: joints such as a weapon's or a cape's, which both skeletons have under one name, and alike. Each
  // moves against its parent as its namesake does.
  std::vector<JointPair> accessories;
};

// Links the parts that two humanoids have in common. A spine or a neck of another length is spread over the target's.
JointMap MapHumanoids(const Body& target, const Body& source);

// Makes the target's joint of each pair copy the pair's source. A joint that has no link yet gets one.
void AddPairs(const RigidSkeleton& target, std::span<const JointPair> pairs, JointMap& map);

// Finds the map's accessories, among the joints that it does not move yet.
void AddAccessories(const Skeleton& target, const Skeleton& source, JointMap& map);

// Links the joints that belong to the body, but that would be left behind because the skeleton hangs them from
// elsewhere: those that move the mesh and lie close to the body, and IK targets that lie on a hand or a foot.
void AddFollowers(const Body& target, const Mesh& mesh, std::span<const Binding> bindings, JointMap& map);

}  // namespace posecast
