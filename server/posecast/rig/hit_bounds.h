// Upper bounds on how far a rig's hitboxes and sockets can reach, found by laying the rest pose's bones end to end. The
// world widens them for a recipe's translations and scales. Distances are in metres.
#pragma once

#include <cstdint>
#include <vector>

namespace posecast {

struct RigInfo;

// Precomputed distances with which a hit query culls a character, or a limb of it, without posing it.
struct HitBounds {
  // What moving a joint does to the rig's hitboxes and sockets.
  enum class Role : uint8_t {
    kNone,   // Moving the joint moves no hitbox or socket.
    kTrunk,  // Moving the joint moves all the hitboxes together, or only sockets.
    kLimb,   // Moving the joint moves some hitboxes relative to the others.
  };

  // The bounds of one joint.
  struct JointBounds {
    Role role = Role::kNone;
    float unit = 1;        // The metres in one unit of its translation.
    float distortion = 1;  // The largest ratio between two axes' scales that its ancestors can cause.
    float distance = 0;    // The length of all the bones from the character's origin to the joint.
  };

  // A bounding sphere around the hitboxes of a joint and its descendants.
  struct Branch {
    int joint;
    float reach;  // The radius about the joint. It is infinite if the joint has a kTrunk child with hitboxes.
  };

  // Computes the bounds from the rig's skeleton, hitboxes and sockets.
  static HitBounds Of(const RigInfo& rig);

  std::vector<JointBounds> joints;
  std::vector<Branch> branches;  // A parent comes before its children.
  float hitbox_reach = 0;        // The furthest that a hitbox can be from the character's origin.
  float socket_reach = 0;        // The furthest that a socket can be from the character's origin.
};

}  // namespace posecast
