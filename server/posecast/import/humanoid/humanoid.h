// Recognises the joints of a body with two arms, two legs and a head, whatever tool made its skeleton.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "posecast/import/humanoid/joint_name.h"
#include "posecast/pose/skeleton.h"

namespace posecast {

// The joints of an arm or a leg. They need not hang from each other in the skeleton: some rigs hang a foot from the
// root, and Biped hangs its collar bones from the neck.
struct HumanoidLimb {
  int upper = kNoJoint;   // The upper arm or the thigh.
  int middle = kNoJoint;  // The forearm or the shin.
  int end = kNoJoint;     // The hand or the foot.
};

// The joints of one side of a humanoid. Only those of the two limbs are always there.
struct HumanoidSide {
  static constexpr int kFingers = 5;
  static constexpr int kThumb = 0;

  HumanoidLimb arm;
  HumanoidLimb leg;
  int collar = kNoJoint;
  int toes = kNoJoint;
  int eye = kNoJoint;
  // Up to three joints of each finger, from the thumb to the little finger.
  std::array<std::vector<int>, kFingers> fingers;
};

// The joints of a humanoid, by the part of the body that each one moves.
struct Humanoid {
  // What the joints were recognised by, from the least sure to the most.
  enum class Evidence : uint8_t { kShape, kNames };

  // Returns the places in which the joints of single parts are kept, in an order that is the same for all humanoids.
  std::vector<int*> Slots();

  Evidence evidence = Evidence::kShape;
  int hips = kNoJoint;
  std::vector<int> spine;  // From the joint above the hips to the chest. It may be empty.
  std::vector<int> neck;   // The joints between the chest and the head.
  int head = kNoJoint;
  int jaw = kNoJoint;
  std::array<HumanoidSide, 2> sides;

  int chest() const { return spine.empty() ? hips : spine.back(); }
};

// A skeleton as the recognisers see it.
struct NamedSkeleton {
  // `standard_names` is empty, or has each joint's name in the file's own humanoid map, which VRM files have. A joint
  // that such a map leaves out has an empty name, and is then no part of the humanoid.
  NamedSkeleton(const Skeleton& joints, std::span<const std::string> standard_names);

  int size() const { return skeleton.size(); }
  int parent(int joint) const { return skeleton[joint].parent; }
  double Distance(int a, int b) const { return glm::distance(positions[a], positions[b]); }
  // Returns the lowest joint that is above both `a` and `b`, or is one of them. It may be kNoJoint.
  int CommonAncestor(int a, int b) const;

  const Skeleton& skeleton;
  std::vector<JointName> names;
  std::vector<glm::dvec3> positions;  // Each joint's place in model space, at rest.
  std::vector<bool> is_body;          // False for the joints that are known to be rigging aids.
};

// Returns the joints that could be recognised: by their names, or else by the skeleton's shape. Some may be missing.
Humanoid GuessHumanoid(const NamedSkeleton& skeleton);

// Fills in the hips, spine, neck and fingers of a guess, where they follow from its limbs and its head. Fails with the
// reason if the guess is not a whole humanoid.
absl::StatusOr<Humanoid> CompleteHumanoid(const NamedSkeleton& skeleton, Humanoid guess);

}  // namespace posecast
