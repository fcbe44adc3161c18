#pragma once

#include <random>
#include <vector>

#include "bench/bench.h"
#include "bench/peer.h"
#include "posecast/world/world.h"

namespace posecast::bench {

// Poses everyone, and returns how many nanoseconds of that went on model space.
double PoseInModelSpace(const World& world);

// A crowd, and the peers that compute the same poses.
class Contest {
 public:
  enum class Moments : uint8_t { kPresent, kRandomPast };

  // Fills the world's history, and finds ozz's fastest set-up whose poses are near enough.
  Contest(World world, Moments moments);

  // One round, in this order.
  void Tick() { world_.Step(); }
  void Brief();         // Chooses the moments, and hands the peers their recipes.
  double Pose() const;  // As PoseInModelSpace.
  void Run(Peer& peer) const;

  const World& world() const { return world_; }
  Peer& glm() const { return *glm_; }
  Peer* ozz() const { return ozz_.get(); }
  // Of their joints from ours, in metres.
  double DistanceTo(Peer& peer) const;

 private:
  void VisitPoses(World::PoseVisitor visit) const;
  void Remember();
  void ChooseOzz(const Skeleton& skeleton);

  World world_;
  Moments moments_;
  std::mt19937 random_{1};
  std::vector<std::vector<std::vector<Operation>>> remembered_;  // By tick and character, apart from the history.
  std::vector<CharacterAt> wanted_;
  std::vector<Recipe> recipes_;
  std::unique_ptr<Peer> glm_;
  std::unique_ptr<Peer> ozz_;
};

// The times of a race that the crowd's best peer has run in too: ozz if it is installed, or else glm.
struct Yardstick {
  std::vector<double> times;
  double peer_ns;  // For one character.
  std::string peer;

  Figure Speedup(const std::string& key, double ns) const {
    return {key, peer_ns / ns, "times as fast as " + peer + " is on crowd"};
  }
};
absl::StatusOr<Yardstick> RaceBesidePeer(const Options& options, std::vector<std::function<void()>> contenders,
                                         int rounds);

}  // namespace posecast::bench
