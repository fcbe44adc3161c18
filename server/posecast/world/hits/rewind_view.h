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
  // Returns the world-space placement of `socket`.
  Placement SocketInWorld(const Socket& socket) const {
    return InWorld(placement, joints[socket.joint] * ToMatrix(socket.offset));
  }

  const Rig* rig = nullptr;
  Placement placement;
  std::vector<glm::mat4> joints;  // In model space.
};

// The part of a filter that rules out a hit.
struct Refusal {
  HitExplanation::Reason reason;
  std::string_view window;  // For a window that the filter skips, its name.
};

// One moment of a world's history, as a client shows it: an interpolation between two ticks, or an extrapolation past
// them. It is valid until the history changes, and is for the world's thread.
class RewindView {
 public:
  // Returns a view of the time `when`. Fails if the history does not have that time, or if it interpolates or
  // extrapolates over more ticks than the options allow.
  static absl::StatusOr<RewindView> Create(const History& history, const WorldOptions& options, const When& when);
  // Returns a view of `tick`, which may be fractional, and is clamped to the history.
  static RewindView AtTick(const History& history, double tick);

  // A search calls this before it tests each character, with the number of hits so far. False ends the search.
  using ShouldContinue = absl::FunctionRef<bool(size_t hits)>;

  // These return the hits of a shape, the nearest first. They know no obstacles. Without a `filter`, even a carried
  // prop is hit.
  absl::StatusOr<std::vector<Hit>> Find(const Ray& ray, const HitFilter* filter, ShouldContinue should_continue) const;
  absl::StatusOr<std::vector<Hit>> Find(const Overlap& overlap, const HitFilter* filter,
                                        ShouldContinue should_continue) const;
  // Returns what the filter has against a hit that was found in this view, or nothing.
  std::optional<Refusal> RefusalOf(const Hit& hit, const HitFilter& filter) const;
  // Returns where a character, and the joints, sockets and hitboxes that the query names, were in the world.
  absl::StatusOr<Location> Locate(const LocateQuery& query) const;

  // Poses every joint of the character. Returns false if it did not exist at this moment.
  bool Pose(CharacterId id, PosedCharacter& posed) const;
  // Returns an upper bound on how far any character within `radius` of `centre` moves between the view's two ticks.
  double LongestMoveNear(const glm::dvec3& centre, double radius) const;

 private:
  // A character's placement at the moment, and the one or two local poses that are mixed to give its pose.
  struct MixedPose {
    // Computes the joint's model-space matrix. The parent's must already be in `joints`.
    void ComputeJoint(int joint, std::span<glm::mat4> joints) const;

    const PoseBatch& poses;
    Placement placement;
    float fraction;  // The interpolation weight of the second pose.
    HistoryEntry from;
    HistoryEntry to;
  };

  // The exact test of one hitbox that has passed the filter and the broad phase. The beam is in the character's model
  // space. It returns a distance along the beam, beyond which the search need not look.
  using HitboxTest = absl::FunctionRef<double(const HistoryEntry& entry, const PosedCharacter& posed,
                                              const Hitbox& hitbox, const Beam& beam)>;

  RewindView(const History& history, const Moment& moment);

  // Returns how far past the second tick the moment is, as a fraction of the gap between the two ticks.
  double overshoot() const { return std::max(moment_.fraction - 1, 0.0); }
  // Returns the time whose windows and states apply. Nothing is known of them past the second tick.
  double activity_tick() const { return std::min(moment_.tick(), static_cast<double>(moment_.to_tick)); }
  // Returns how far characters may move between the view's two ticks, including any extrapolation.
  const MotionBounds& motion() const;
  // Builds the world-space Hit for `contact`, which is in the character's model space.
  Hit HitOf(const HistoryEntry& entry, const PosedCharacter& posed, const Hitbox& hitbox, const Contact& contact) const;
  // Returns the hits in order of distance, each with its victim's windows and states.
  std::vector<Hit> Finished(std::vector<Hit> hits) const;
  // Computes the character's placement, and its local pose on each tick that is interpolated. The result is valid until
  // the thread's next call. It recurses to pose a follower's parent. `depth` is the recursion depth, which starts at 0.
  MixedPose RunRecipes(const HistoryEntry& entry, int depth) const;
  // Poses every joint of the character in `entry`. `depth` is as for RunRecipes().
  void Pose(const HistoryEntry& entry, int depth, PosedCharacter& posed) const;
  // Returns what keeps the filter from letting the character be hit, or nothing.
  std::optional<Refusal> RefusalOf(const HistoryEntry& entry, const HitFilter& filter) const;
  // Calls `test` for each hitbox that the beam may touch, one character after another.
  void Search(const Beam& beam, const HitFilter* filter, absl::FunctionRef<bool()> should_continue,
              HitboxTest test) const;

  const History* history_;
  Moment moment_;
  const History::Tick* from_;
  const History::Tick* to_;
  const History::Tick* shown_;  // Whichever of `from_` and `to_` says which characters exist at the moment.
};

}  // namespace posecast::world_internal
