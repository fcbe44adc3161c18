// Lag compensation: poses characters as a client showed them at a past moment, and tests shapes against their hitboxes.
#pragma once

#include <span>
#include <vector>

#include <absl/status/statusor.h>

#include "posecast/pose/batch.h"
#include "posecast/wire/hit.h"
#include "posecast/world/history/history.h"
#include "posecast/world/hits/posed_hitbox.h"

namespace posecast::world_internal {

// A character as it was posed at one moment.
struct PosedCharacter {
  // Returns where the socket is in the world.
  Placement SocketInWorld(const Socket& socket) const {
    return InWorld(placement, joints[socket.joint] * ToMatrix(socket.offset));
  }

  const Rig* rig = nullptr;
  Placement placement;
  std::vector<glm::mat4> joints;  // In model space.
};

// One moment of a world's history, as a client shows it: the mix of two ticks. It is valid until the history changes,
// and is for the world's thread.
class RewindView {
 public:
  // Returns a view of the time that a query asks for. Fails if the history does not have that time, or if it mixes or
  // extrapolates over more ticks than the options allow.
  static absl::StatusOr<RewindView> Create(const History& history, const WorldOptions& options, const When& when);
  // Returns a view of a tick, which may have a fraction, and is clamped to the history.
  static RewindView AtTick(const History& history, double tick);

  // A search calls this before it tests each character, with the number of hits so far. False ends the search.
  using MayGoOn = absl::FunctionRef<bool(size_t hits)>;

  // These return the hits of a shape, the nearest first.
  absl::StatusOr<std::vector<Hit>> Find(const Ray& ray, const HitFilter& filter, MayGoOn may_go_on) const;
  absl::StatusOr<std::vector<Hit>> Find(const Overlap& overlap, const HitFilter& filter, MayGoOn may_go_on) const;
  // Returns where a character, and the joints, sockets and hitboxes that the query names, were in the world.
  absl::StatusOr<Location> Locate(const LocateQuery& query) const;

  // Poses every joint of the character. Returns false if it did not exist at this moment.
  bool Pose(CharacterId id, PosedCharacter& posed) const;
  // Returns an upper bound on how far any character that can touch the sphere moves between the two ticks.
  double LongestMoveNear(const glm::dvec3& centre, double radius) const;

 private:
  // A character's placement at the moment, and the one or two local poses that are mixed to give its pose.
  struct MixedPose {
    // Computes the joint's model-space matrix. The parent's must already be in `joints`.
    void ComputeJoint(int joint, std::span<glm::mat4> joints) const;

    const PoseBatch& poses;
    Placement placement;
    float fraction;  // The share of the second pose.
    HistoryEntry from;
    HistoryEntry to;
  };

  // The exact test of one hitbox that has passed the filter and the broad phase. The beam is in the character's model
  // space. It returns how far along the beam is still of interest.
  using HitboxTest = absl::FunctionRef<double(const HistoryEntry& entry, const PosedCharacter& posed,
                                              const Hitbox& hitbox, const Beam& beam)>;

  RewindView(const History& history, const Moment& moment);

  // Returns how far past the second tick the moment is, as a share of the way between the two.
  double overshoot() const { return std::max(moment_.fraction - 1, 0.0); }
  const MotionBounds& motion() const;
  // Describes where a query met the hitbox. The contact is in the character's model space.
  Hit HitOf(const HistoryEntry& entry, const PosedCharacter& posed, const Hitbox& hitbox, const Contact& contact) const;
  // Runs the character's recipes. The result is valid until the thread's next call. `depth` counts the followers that
  // have led to this character, and is 0 for the one that was asked about.
  MixedPose RunRecipes(const HistoryEntry& entry, int depth) const;
  void Pose(const HistoryEntry& entry, int depth, PosedCharacter& posed) const;
  // Returns whether the filter lets the character be hit.
  bool PassesFilter(const HistoryEntry& entry, const HitFilter& filter) const;
  // Calls `test` for each hitbox that the beam may touch, one character after another.
  void Search(const Beam& beam, const HitFilter& filter, absl::FunctionRef<bool()> may_go_on, HitboxTest test) const;

  const History* history_;
  Moment moment_;
  const History::Tick* from_;
  const History::Tick* to_;
  const History::Tick* shown_;  // Whichever of `from_` and `to_` says which characters exist at the moment.
};

}  // namespace posecast::world_internal
