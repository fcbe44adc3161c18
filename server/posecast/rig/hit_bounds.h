// How far a rig's hitboxes and sockets can be in its rest pose, if all the bones that lead to them lie in a line. The
// world adds what a recipe's translations and scales can do to that. Distances are in metres.
#pragma once

#include <cstdint>
#include <vector>

namespace posecast {

struct RigInfo;

// The bounds with which a hit query rules out a character, or a limb of it, without posing it.
struct HitBounds {
  // What moving a joint does to the rig's hitboxes and sockets.
  enum class Role : uint8_t {
    kNone,   // Moving the joint moves no hitbox or socket.
    kTrunk,  // Moving the joint moves all the hitboxes together, or only sockets.
    kLimb,   // Moving the joint moves some hitboxes against the others.
  };

  // The bounds of one joint.
  struct JointBounds {
    Role role = Role::kNone;
    float unit = 1;        // The metres in one unit of its translation.
    float distortion = 1;  // How much longer the scales above it make one direction than another, at most.
    float distance = 0;    // The length of all the bones from the character's origin to the joint.
  };

  // A joint that has a hitbox, or is above one.
  struct Branch {
    int joint;
    float reach;  // The distance to the furthest hitbox below. Infinite if another joint of the trunk lies between.
  };

  // Measures a rig.
  static HitBounds Of(const RigInfo& rig);

  std::vector<JointBounds> joints;
  std::vector<Branch> branches;  // A parent comes before its children.
  float hitbox_reach = 0;        // The furthest that a hitbox can be from the character's origin.
  float socket_reach = 0;        // The furthest that a socket can be from the character's origin.
};

}  // namespace posecast
