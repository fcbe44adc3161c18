#include "posecast/ragdoll/physics.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "posecast/base/assert.h"
#include "posecast/ragdoll/pile.h"

namespace posecast {
namespace {

// Implements Physics with one small Bullet world for each pile of ragdolls. The piles are divided among a fixed number
// of groups, which are stepped in parallel.
class BulletPhysics final : public Physics {
 public:
  void SetGround(std::optional<double> height) override { geometry_.SetGround(height); }
  void SetObstacle(const Obstacle& obstacle) override { geometry_.Set(obstacle); }
  void RemoveObstacle(const std::string& name) override { geometry_.Remove(name); }

  void Add(CharacterId id, const Rig& rig, const PlacedPose& before, const PlacedPose& now, double seconds) override {
    POSECAST_ASSERT(!ragdolls_.contains(id));
    ragdolls_.try_emplace(id, rig, before, now, seconds);
    MakePile({id});
  }
  void Remove(CharacterId id) override {
    if (!ragdolls_.contains(id)) return;
    TakeOutOfPile(id);
    ragdolls_.erase(id);
  }
  void SetCollides(CharacterId id, bool collides) override {
    if (std::exchange(ragdolls_.at(id).collides, collides) == collides || collides) return;
    TakeOutOfPile(id);
    MakePile({id});
  }
  void Push(CharacterId id, const glm::dvec3& impulse, const std::optional<glm::dvec3>& point) override {
    ragdolls_.at(id).simulated.Push(impulse, point);
    PileOf(id).pile.Wake();
  }
  // A new pile has none of the contacts that belong to the old position.
  void Carry(CharacterId id, const Placement& from, const Placement& to) override {
    TakeOutOfPile(id);
    ragdolls_.at(id).simulated.Carry(from, to);
    MakePile({id});
  }

  void Step(double seconds, const Threads& threads) override {
    if (ragdolls_.empty()) return;
    Regroup(seconds);
    threads(kGroups, [&](size_t group) {
      if (groups_[group] == nullptr) return;
      for (auto& [first, each] : groups_[group]->piles) each.pile.Step(geometry_, seconds);
    });
  }

  bool IsAsleep(CharacterId id) const override { return PileOf(id).pile.is_asleep(); }
  glm::dvec3 Footing(CharacterId id) const override { return ragdolls_.at(id).simulated.Footing(); }
  std::vector<Transform> Pose(CharacterId id, const Placement& placement) const override {
    return ragdolls_.at(id).simulated.Pose(placement);
  }

 private:
  // The number of groups. It is prime, so that ragdolls spread over all groups even if only every second or third
  // character has one.
  static constexpr size_t kGroups = 31;
  // The most ragdolls in one pile, which one thread has to step.
  static constexpr size_t kLargestPile = 32;

  struct Entry {
    Entry(const Rig& rig, const PlacedPose& before, const PlacedPose& now, double seconds)
        : simulated(rig, before, now, seconds) {}

    ragdoll::SimulatedRagdoll simulated;
    CharacterId pile = 0;  // The first id in its pile.
    bool collides = false;
  };

  // A pile, and the ids of its ragdolls in ascending order.
  struct NamedPile {
    NamedPile(std::vector<CharacterId> names, ragdoll::SharedSolver& solver,
              std::vector<ragdoll::SimulatedRagdoll*> members)
        : ids(std::move(names)), pile(solver, std::move(members)) {}

    std::vector<CharacterId> ids;
    ragdoll::Pile pile;
  };

  // Piles that share a solver, and so are stepped one after another by one thread.
  struct Group {
    ragdoll::SharedSolver shared_solver;
    std::map<CharacterId, NamedPile> piles;  // By their first ids.
  };

  NamedPile& PileOf(CharacterId id) const {
    const CharacterId first = ragdolls_.at(id).pile;
    return groups_[first % kGroups]->piles.at(first);
  }

  // Makes a pile of ragdolls that are in none. `ids` must ascend.
  void MakePile(const std::vector<CharacterId>& ids) {
    std::vector<ragdoll::SimulatedRagdoll*> members;
    members.reserve(ids.size());
    for (const CharacterId id : ids) {
      ragdolls_.at(id).pile = ids.front();
      members.push_back(&ragdolls_.at(id).simulated);
    }
    std::unique_ptr<Group>& group = groups_[ids.front() % kGroups];
    if (group == nullptr) group = std::make_unique<Group>();
    group->piles.try_emplace(ids.front(), ids, group->shared_solver, std::move(members));
  }

  // Destroys the pile that the ragdoll is in, and returns the ids that it had.
  std::vector<CharacterId> BreakUpPile(CharacterId id) {
    std::vector<CharacterId> ids = std::move(PileOf(id).ids);
    groups_[ids.front() % kGroups]->piles.erase(ids.front());
    return ids;
  }

  void TakeOutOfPile(CharacterId id) {
    std::vector<CharacterId> others = BreakUpPile(id);
    std::erase(others, id);
    if (!others.empty()) MakePile(others);
  }

  // Joins the piles whose ragdolls may meet within `seconds`, and takes out each ragdoll that has left the others of
  // its pile. Piles that both sleep are left alone.
  void Regroup(double seconds) {
    struct Reach {
      CharacterId id;
      btDbvtVolume box;
      bool is_awake;
    };
    std::vector<Reach> reaches;
    for (const auto& [id, entry] : ragdolls_) {
      if (entry.collides) reaches.push_back({id, entry.simulated.BoundMotion(seconds), !IsAsleep(id)});
    }
    if (std::ranges::none_of(reaches, &Reach::is_awake)) return;

    std::ranges::stable_sort(reaches, {}, [](const Reach& reach) { return reach.box.Mins().x(); });
    std::set<CharacterId> has_neighbour;
    for (auto a = reaches.begin(); a != reaches.end(); ++a) {
      for (auto b = a + 1; b != reaches.end() && b->box.Mins().x() <= a->box.Maxs().x(); ++b) {
        if (!(a->is_awake || b->is_awake) || !Intersect(a->box, b->box)) continue;
        has_neighbour.insert({a->id, b->id});
        Join(a->id, b->id);
      }
    }
    for (const auto& [id, box, is_awake] : reaches) {
      if (!is_awake || has_neighbour.contains(id) || PileOf(id).ids.size() == 1) continue;
      TakeOutOfPile(id);
      MakePile({id});
    }
  }

  // Puts two ragdolls in one pile, unless that would make it too large.
  void Join(CharacterId a, CharacterId b) {
    if (&PileOf(a) == &PileOf(b) || PileOf(a).ids.size() + PileOf(b).ids.size() > kLargestPile) return;
    std::vector<CharacterId> ids = BreakUpPile(a);
    std::ranges::copy(BreakUpPile(b), std::back_inserter(ids));
    std::ranges::sort(ids);
    MakePile(ids);
  }

  ragdoll::StaticGeometry geometry_;
  // The piles point into the ragdolls, so they must be destroyed first.
  std::map<CharacterId, Entry> ragdolls_;
  std::array<std::unique_ptr<Group>, kGroups> groups_;
};

}  // namespace

std::unique_ptr<Physics> MakePhysics() { return std::make_unique<BulletPhysics>(); }

}  // namespace posecast
