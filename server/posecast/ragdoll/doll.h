#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "posecast/ragdoll/island.h"
#include "posecast/ragdoll/tendon.h"
#include "posecast/world/physics.h"

namespace posecast::ragdoll {

// One character's ragdoll. Physics says what its functions do.
class Doll {
 public:
  Doll(Workshop& workshop, const Rig& rig, const Stance& before, const Stance& now, double seconds);

  void Push(const glm::dvec3& impulse, const std::optional<glm::dvec3>& point);
  void Carry(const Placement& from, const Placement& to);
  void Step(const Scenery& scenery, double seconds);

  bool is_asleep() const { return is_asleep_; }
  glm::dvec3 Footing() const;
  std::vector<Transform> Pose(const Placement& placement) const;

 private:
  struct Limb {
    Limb(std::unique_ptr<btConvexShape> form, double mass, const btTransform& transform);

    btTransform joint() const { return body.getWorldTransform() * to_joint; }

    std::unique_ptr<btConvexShape> shape;
    btRigidBody body;
    btTransform to_joint;
    double reach = 0;       // Of its shape from its middle.
    btTransform last_seen;  // When it was last checked for rest.
  };

  // A joint that has no body and none above it, such as the hips above the root body or an IK control beside it. It is
  // carried rigidly by one body, since nothing else would bring it down.
  struct Rider {
    int joint;
    size_t body;
    btTransform in_body;
  };

  void AddRiders(std::span<const glm::mat4> model, const Placement& placement);
  void AddLimb(const RagdollBody& body, const glm::mat4& joint, const Placement& placement);
  void AddTendon(int body);
  Island::Bodies EarlierToCollideWith(int body) const;
  void Bound(double seconds, btVector3& least, btVector3& most) const;
  void Wake();
  void SleepIfStill(double seconds);

  const Rig& rig_;
  std::vector<Transform> start_;
  std::vector<Rider> riders_;
  // Bullet points to these, so they must not move, and the island must go first.
  std::deque<Limb> limbs_;
  std::deque<Tendon> tendons_;
  Island island_;
  double mass_ = 0;
  double size_ = 0;
  double seconds_awake_ = 0;
  double next_check_ = 0;
  uint64_t scenery_version_ = 0;
  bool is_asleep_ = false;
};

}  // namespace posecast::ragdoll
