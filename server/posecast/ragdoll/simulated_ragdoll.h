// One character's ragdoll in Bullet: its bodies and joints, and the pose that they give its skeleton.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "posecast/ragdoll/island.h"
#include "posecast/ragdoll/limited_joint.h"
#include "posecast/world/physics.h"

namespace posecast::ragdoll {

// Simulates one ragdoll. Its constructor does what Physics::Add describes, and its functions what their namesakes in
// Physics do. One thread at a time may use all the ragdolls that share a solver.
class SimulatedRagdoll {
 public:
  SimulatedRagdoll(SharedSolver& shared_solver, const Rig& rig, const PlacedPose& before, const PlacedPose& now,
                   double seconds);

  void Push(const glm::dvec3& impulse, const std::optional<glm::dvec3>& point);
  void Carry(const Placement& from, const Placement& to);
  void Step(const StaticGeometry& geometry, double seconds);

  bool is_asleep() const { return is_asleep_; }
  glm::dvec3 Footing() const;
  std::vector<Transform> Pose(const Placement& placement) const;

 private:
  // One of the rig's ragdoll bodies, as a rigid body.
  struct Limb {
    Limb(std::unique_ptr<btConvexShape> form, double mass, const btTransform& transform);

    // Returns the transform of the limb's joint, in the world.
    btTransform joint() const { return body.getWorldTransform() * to_joint; }

    std::unique_ptr<btConvexShape> shape;
    btRigidBody body;
    btTransform to_joint;      // The joint's transform in the body's space.
    double reach = 0;          // How far the shape extends from its centre.
    btTransform last_checked;  // The body's transform at the last check for rest.
  };

  // A joint that has no body and none above it, such as the hips above the root body or an IK control beside it. It is
  // carried rigidly by one body, since nothing else would bring it down.
  struct CarriedJoint {
    int joint;
    size_t body;          // The index of the limb that carries it.
    btTransform in_body;  // The joint's transform in that limb's space.
  };

  // These build the ragdoll. `model` has the model-space matrices of all joints, and `joint` is that of the body's own.
  void AddCarriedJoints(std::span<const glm::mat4> model, const Placement& placement);
  void AddLimb(const RagdollBody& body, const glm::mat4& joint, const Placement& placement);
  void AddConstraint(int body);
  // Returns the bodies before this one that it should collide with.
  Island::Bodies EarlierToCollideWith(int body) const;
  // Finds an axis-aligned box around all that the ragdoll can touch in that time.
  void BoundMotion(double seconds, btVector3& least, btVector3& most) const;
  void Wake();
  // Counts the time, and every so often puts the ragdoll to sleep if it has hardly moved since the last check.
  void SleepIfStill(double seconds);

  const Rig& rig_;
  std::vector<Transform> start_pose_;  // The local pose that it started in.
  std::vector<CarriedJoint> carried_joints_;
  // The island points to the limbs and constraints. So those must not move in memory, and the island must be
  // destroyed first.
  std::deque<Limb> limbs_;
  std::deque<LimitedJoint> constraints_;
  Island island_;
  double mass_ = 0;  // The mass of all limbs, in kilograms.
  double size_ = 0;  // How far the limbs reached from the root body at the start, in metres.
  double seconds_awake_ = 0;
  double next_check_ = 0;          // The value of `seconds_awake_` at which it is next checked for rest.
  uint64_t geometry_version_ = 0;  // The version of the static geometry at the last step.
  bool is_asleep_ = false;
};

}  // namespace posecast::ragdoll
