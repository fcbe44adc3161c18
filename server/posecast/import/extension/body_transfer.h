// Carries a rig's masks, sockets and hitboxes over to another body.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "posecast/import/model/joint_scale.h"
#include "posecast/import/retarget/retargeter.h"
#include "posecast/rig/rig.h"

namespace posecast {

namespace v1 {
class Rig;
}

// Finds the place on a target body that corresponds to a place on a source body. Both are compared in their T-poses, so
// the joints' own axes do not matter.
class BodyTransfer {
 public:
  // `match` pairs the skeletons of the two rigs, and must outlive this object, as must `source`. If `uses_joint_units`
  // is true, lengths are written in the target's joint units instead of metres.
  BodyTransfer(const Rig& source, Rig target, const Retargeter& match, bool uses_joint_units);

  // Replaces the masks, sockets and hitboxes of `message` with the source's, moved onto the target. A hitbox is
  // stretched to the target's flesh, and so is a socket on the head or in a hand. Any other socket, and
  // everything on a body without a mesh, moves in proportion to its bone.
  void Write(v1::Rig& message) const;

  // Returns the target's joint for each name of a source joint that has a counterpart under another name.
  std::map<std::string, int, std::less<>> Aliases() const;

 private:
  // One of the two bodies. Its *frames* take each joint's space to that of the T-pose, with the joint at the origin.
  struct Figure {
    Figure(const Rig& of, const Body& body, const glm::dmat3& axes);

    const Rig& rig;
    std::vector<glm::dmat4> rest;
    std::vector<glm::dmat3> frames;
  };

  // A change of place and size along the T-pose's axes.
  struct Stretch {
    glm::dvec3 operator()(const glm::dvec3& point) const { return point * scale + shift; }

    glm::dvec3 scale{1.0};
    glm::dvec3 shift{0.0};
    // The corners of the source's flesh, if that is what the stretch was measured on.
    glm::dvec3 least{0.0};
    glm::dvec3 most{0.0};
  };

  // Fills in `counterparts_`.
  void FindCounterparts();
  // Returns the nearest joint at or above the source's `joint` that has a counterpart.
  int Carrier(int joint) const;
  // Returns how much larger the target is than the source, around the source's `carrier`.
  double BoneRatio(int carrier) const;
  // Returns the stretch from the source's flesh to the target's, for the counterpart of each of the source's
  // `joints`. Flesh belongs to the nearest of them above it.
  std::map<int, Stretch> FleshStretches(const std::vector<int>& joints) const;
  // Returns the transform of `offset`, which is in the space of the source's `joint`, in its carrier's frame.
  glm::dmat4 InTPose(int joint, const Transform& offset) const;
  // Moves `offset` from the space of the source's `joint` to metres along the axes of its carrier's counterpart.
  Transform Carry(int joint, const Transform& offset, const Stretch& stretch) const;
  void WriteMasks(v1::Rig& message) const;
  void WriteHitboxes(v1::Rig& message) const;
  void WriteSockets(v1::Rig& message) const;

  const BodyPairing& pairing_;
  Rig target_rig_;
  Figure source_;
  Figure target_;
  std::vector<JointScale> units_;  // The unit in which lengths are written, for each joint of the target.
  std::vector<int> counterparts_;  // For each joint of the source, the target's that it moves, or kNoJoint.
};

}  // namespace posecast
