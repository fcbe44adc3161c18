// How far a rig's hitboxes and sockets can be in its rest pose, if all the bones that lead to them lie in a line. The
// world adds what a recipe's translations and scales can do to that. Distances are in metres.
#pragma once

#include <cstdint>
#include <vector>

namespace posecast {

struct RigInfo;

struct HitBounds {
  enum class Role : uint8_t {
    kNone,   // Moving the joint moves no hitbox or socket.
    kTrunk,  // It moves all the hitboxes together, or only sockets.
    kLimb,   // It moves some hitboxes against the others.
  };

  struct JointBounds {
    Role role = Role::kNone;
    float unit = 1;        // The metres in one unit of its translation.
    float distortion = 1;  // How much longer the scales above it make one direction than another, at most.
    float distance = 0;    // From the character's origin.
  };

  // A joint that has a hitbox, or is above one.
  struct Branch {
    int joint;
    float reach;  // From the joint to the furthest hitbox. Infinite if another joint of the trunk lies between them.
  };

  static HitBounds Of(const RigInfo& rig);

  std::vector<JointBounds> joints;
  std::vector<Branch> branches;  // Parents first.
  float hitbox_reach = 0;        // From the character's origin.
  float socket_reach = 0;
};

}  // namespace posecast
