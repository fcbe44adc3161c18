// One character's ragdoll in Bullet: its bodies and joints, and the pose that they give its skeleton.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "posecast/ragdoll/island.h"
#include "posecast/ragdoll/limited_joint.h"
#include "posecast/world/physics.h"

namespace posecast::ragdoll {

// Holds one character's rigid bodies and joints, which a Pile simulates.
class SimulatedRagdoll {
 public:
  // Starts in the pose `now`, with velocities derived from the pose `before`, which was `seconds` earlier. `rig` must
  // have ragdoll bodies, and must outlive this object.
  SimulatedRagdoll(const Rig& rig, const PlacedPose& before, const PlacedPose& now, double seconds);

  // Adds the ragdoll's bodies and joints to an island, which must be destroyed before they go to another.
  void AddTo(Island& island);

  // Applies `impulse` to the body nearest to `point`, or to the root body without a point.
  void Push(const glm::dvec3& impulse, const std::optional<glm::dvec3>& point);
  // Moves the ragdoll rigidly with its character, which has been teleported from `from` to `to`.
  void Carry(const Placement& from, const Placement& to);
  // Gets the ragdoll ready for a step of `seconds`.
  void PrepareStep(double seconds);
  // Returns whether the ragdoll has hardly moved since the last call. `seconds_awake` is how long it has been
  // simulated.
  bool CheckStill(double seconds_awake);
  // Takes away all the ragdoll's velocity.
  void Halt();

  // Returns an axis-aligned box around all that the ragdoll can touch within `seconds`.
  btDbvtVolume BoundMotion(double seconds) const;
  // Returns the point under the ragdoll: the x and z of its root body, at the height of its lowest point.
  glm::dvec3 Footing() const;
  // Returns the local pose that matches the simulated bodies, for a character at `placement`.
  std::vector<Transform> Pose(const Placement& placement) const;

 private:
  // One of the rig's ragdoll bodies, as a rigid body.
  struct Limb {
    Limb(std::unique_ptr<btConvexShape> form, double mass, const btTransform& transform);

    // Returns the transform of the limb's joint, in the world.
    btTransform joint() const { return body.getWorldTransform() * to_joint; }

    std::unique_ptr<btConvexShape> shape;
    btRigidBody body;
    btTransform to_joint;          // The joint's transform in the body's space.
    double reach = 0;              // How far the shape extends from its centre.
    btTransform last_checked;      // The body's transform at the last check for rest.
    Island::Bodies collides_with;  // The earlier limbs that it collides with.
  };

  // A joint that is attached rigidly to a body because neither it nor any ancestor has one, so it would not fall
  // otherwise. Examples are hips above the root body, and an IK target outside the body's hierarchy.
  struct CarriedJoint {
    int joint;
    size_t body;          // The index of the limb that carries it.
    btTransform in_body;  // The joint's transform in that limb's space.
  };

  // Fills in `carried_joints_`. `model` has the model-space matrices of all joints.
  void AddCarriedJoints(std::span<const glm::mat4> model, const Placement& placement);
  // Creates the rigid body for `body`. `joint` is the model-space matrix of its joint.
  void AddLimb(const RagdollBody& body, double mass, const glm::mat4& joint, const Placement& placement);
  // Joins the limb at index `body` to its parent, with the rig's limits.
  void AddConstraint(int body);
  // Returns which of the bodies with a lower index than `body` should collide with it.
  Island::Bodies CollisionMaskOf(int body) const;

  const Rig& rig_;
  std::vector<Transform> start_pose_;  // The local pose that it started in.
  std::vector<CarriedJoint> carried_joints_;
  // An island points to the limbs and constraints. So those must not move in memory.
  std::deque<Limb> limbs_;
  std::deque<LimitedJoint> constraints_;
  double mass_ = 0;  // The mass of all limbs, in kilograms.
  double size_ = 0;  // How far the limbs reached from the root body at the start, in metres.
};

}  // namespace posecast::ragdoll
