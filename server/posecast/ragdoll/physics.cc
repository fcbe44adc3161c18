#include "posecast/ragdoll/physics.h"

#include <algorithm>
#include <array>
#include <map>

#include "posecast/base/assert.h"
#include "posecast/ragdoll/simulated_ragdoll.h"

namespace posecast {
namespace {

// Implements Physics with one small Bullet world for each ragdoll. The ragdolls are divided among a fixed number of
// groups, which are stepped in parallel.
class BulletPhysics final : public Physics {
 public:
  void SetGround(std::optional<double> height) override { geometry_.SetGround(height); }
  void SetObstacle(const Obstacle& obstacle) override { geometry_.Set(obstacle); }
  void RemoveObstacle(const std::string& name) override { geometry_.Remove(name); }

  void Add(CharacterId id, const Rig& rig, const PlacedPose& before, const PlacedPose& now, double seconds) override {
    std::unique_ptr<Group>& group = groups_[id % kGroups];
    if (group == nullptr) group = std::make_unique<Group>();
    POSECAST_ASSERT(!group->ragdolls.contains(id));
    group->ragdolls.try_emplace(id, group->shared_solver, rig, before, now, seconds);
  }
  void Remove(CharacterId id) override {
    if (groups_[id % kGroups] != nullptr) groups_[id % kGroups]->ragdolls.erase(id);
  }
  void Push(CharacterId id, const glm::dvec3& impulse, const std::optional<glm::dvec3>& point) override {
    RagdollOf(id).Push(impulse, point);
  }
  void Carry(CharacterId id, const Placement& from, const Placement& to) override { RagdollOf(id).Carry(from, to); }

  void Step(double seconds, const Threads& threads) override {
    if (std::ranges::all_of(
            groups_, [](const std::unique_ptr<Group>& group) { return group == nullptr || group->ragdolls.empty(); }))
      return;
    threads(kGroups, [&](size_t group) {
      if (groups_[group] == nullptr) return;
      for (auto& [id, simulated] : groups_[group]->ragdolls) simulated.Step(geometry_, seconds);
    });
  }

  bool IsAsleep(CharacterId id) const override { return RagdollOf(id).is_asleep(); }
  glm::dvec3 Footing(CharacterId id) const override { return RagdollOf(id).Footing(); }
  std::vector<Transform> Pose(CharacterId id, const Placement& placement) const override {
    return RagdollOf(id).Pose(placement);
  }

 private:
  // The number of groups. It is prime, so that ragdolls spread over all groups even if only every second or third
  // character has one.
  static constexpr size_t kGroups = 31;

  // Ragdolls that share a solver, and so are stepped one after another by one thread.
  struct Group {
    ragdoll::SharedSolver shared_solver;
    std::map<CharacterId, ragdoll::SimulatedRagdoll> ragdolls;
  };

  ragdoll::SimulatedRagdoll& RagdollOf(CharacterId id) const { return groups_[id % kGroups]->ragdolls.at(id); }

  ragdoll::StaticGeometry geometry_;
  std::array<std::unique_ptr<Group>, kGroups> groups_;
};

}  // namespace

std::unique_ptr<Physics> MakePhysics() { return std::make_unique<BulletPhysics>(); }

}  // namespace posecast
