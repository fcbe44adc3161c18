// Times Posecast's poses against those of other libraries, its peers, on the same crowd.
#pragma once

#include <random>
#include <vector>

#include "bench/bench.h"
#include "bench/peers/peer.h"
#include "posecast/world/world.h"

namespace posecast::bench {

// Poses every character in model space. Returns how many nanoseconds of that went on converting to model space.
double PoseInModelSpace(const World& world);

// Holds a crowd, and the peers that compute the same poses from its recipes.
class PeerComparison {
 public:
  // Whether each character is posed at the present tick, or at a random one of the last second.
  enum class Moments : uint8_t { kPresent, kRandomPast };

  // Runs the world until its history is full, and finds the fastest set-up of ozz whose poses are accurate enough.
  PeerComparison(World world, Moments moments);

  // A round of the comparison calls these four in order. Tick runs the world's logic.
  void Tick() { world_.Step(); }
  // Chooses each character's moment, and hands the recipes of those moments to the peers.
  void PreparePeers();
  // Computes the poses with Posecast. Returns the nanoseconds that went on converting to model space.
  double Pose() const;
  // Computes the same poses with the peer.
  void Run(Peer& peer) const;

  const World& world() const { return world_; }
  Peer& glm() const { return *glm_; }
  // Returns null if the benchmarks were built without ozz-animation.
  Peer* ozz() const { return ozz_.get(); }
  // Returns the largest distance between a joint of the peer's poses and the same joint of ours, in metres.
  double DistanceTo(Peer& peer) const;

 private:
  void VisitPoses(World::PoseVisitor visit) const;
  // Copies every character's recipe for the present tick into `recorded_recipes_`.
  void RecordRecipes();
  // Tries set-ups of ozz, and keeps the fastest accurate one in `ozz_`.
  void ChooseOzz(const Skeleton& skeleton);

  World world_;
  Moments moments_;
  std::mt19937 random_{1};
  // The recent recipes, by tick and then by character. They are copies, so the peers do not rely on the world's
  // history.
  std::vector<std::vector<std::vector<Operation>>> recorded_recipes_;
  std::vector<CharacterAt> wanted_;  // The moment that each character is posed at in this round.
  std::vector<Recipe> recipes_;
  std::unique_ptr<Peer> glm_;
  std::unique_ptr<Peer> ozz_;
};

// The times of some tasks, and the time that the best peer took to pose the crowd in the same rounds. That peer is ozz
// if it is installed, and otherwise glm.
struct TimesWithPeer {
  std::vector<double> times;  // The median nanoseconds of each task, followed by those of the peer's own two.
  double peer_ns;             // The peer's nanoseconds for one character.
  std::string peer;           // The peer's name.

  // Returns a figure of how many times as fast as the peer something is that takes `ns` a character.
  Figure Speedup(const std::string& key, double ns) const {
    return {key, peer_ns / ns, "times as fast as " + peer + " is on crowd"};
  }
};
// Times the tasks as TimeInterleaved does, with the peer posing a crowd in each round too.
absl::StatusOr<TimesWithPeer> TimeBesidePeer(const Options& options, std::vector<std::function<void()>> tasks,
                                             int rounds);

}  // namespace posecast::bench
