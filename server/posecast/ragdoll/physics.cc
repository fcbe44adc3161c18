#include "posecast/ragdoll/physics.h"

#include <algorithm>
#include <array>
#include <map>

#include "posecast/ragdoll/doll.h"

namespace posecast {
namespace {

class BulletPhysics final : public Physics {
 public:
  void SetGround(std::optional<double> height) override { scenery_.SetGround(height); }
  void SetObstacle(const Obstacle& obstacle) override { scenery_.Set(obstacle); }
  void RemoveObstacle(const std::string& name) override { scenery_.Remove(name); }

  void Add(CharacterId id, const Rig& rig, const Stance& before, const Stance& now, double seconds) override {
    std::unique_ptr<Lane>& lane = lanes_[id % kLanes];
    if (lane == nullptr) lane = std::make_unique<Lane>();
    lane->dolls.try_emplace(id, lane->workshop, rig, before, now, seconds);
  }
  void Remove(CharacterId id) override {
    if (lanes_[id % kLanes] != nullptr) lanes_[id % kLanes]->dolls.erase(id);
  }
  void Push(CharacterId id, const glm::dvec3& impulse, const std::optional<glm::dvec3>& point) override {
    doll(id).Push(impulse, point);
  }
  void Carry(CharacterId id, const Placement& from, const Placement& to) override { doll(id).Carry(from, to); }

  void Step(double seconds, const Threads& threads) override {
    if (std::ranges::all_of(lanes_,
                            [](const std::unique_ptr<Lane>& lane) { return lane == nullptr || lane->dolls.empty(); }))
      return;
    threads(kLanes, [&](size_t lane) {
      if (lanes_[lane] == nullptr) return;
      for (auto& [id, doll] : lanes_[lane]->dolls) doll.Step(scenery_, seconds);
    });
  }

  bool IsAsleep(CharacterId id) const override { return doll(id).is_asleep(); }
  glm::dvec3 Footing(CharacterId id) const override { return doll(id).Footing(); }
  std::vector<Transform> Pose(CharacterId id, const Placement& placement) const override {
    return doll(id).Pose(placement);
  }

 private:
  // A prime, so that every second or third character still spreads over them all.
  static constexpr size_t kLanes = 31;

  // Dolls that one thread steps.
  struct Lane {
    ragdoll::Workshop workshop;
    std::map<CharacterId, ragdoll::Doll> dolls;
  };

  ragdoll::Doll& doll(CharacterId id) const { return lanes_[id % kLanes]->dolls.at(id); }

  ragdoll::Scenery scenery_;
  std::array<std::unique_ptr<Lane>, kLanes> lanes_;
};

}  // namespace

std::unique_ptr<Physics> MakePhysics() { return std::make_unique<BulletPhysics>(); }

}  // namespace posecast
