#pragma once

#include <span>
#include <vector>

#include <absl/status/statusor.h>

#include "posecast/pose/batch.h"
#include "posecast/wire/hit.h"
#include "posecast/world/history.h"
#include "posecast/world/solid.h"

namespace posecast {

// A character at one moment. Its joints are in its own space.
struct Figure {
  Placement At(const Socket& socket) const {
    return InWorld(placement, joints[socket.joint] * ToMatrix(socket.offset));
  }

  const Rig* rig = nullptr;
  Placement placement;
  std::vector<glm::mat4> joints;
};

// One moment of a world's history, as a client shows it. It is good until the history changes.
class Past {
 public:
  // Refuses a moment that the history does not have, or whose two ticks are further apart than the options allow.
  static absl::StatusOr<Past> Of(const History& history, const WorldOptions& options, const When& when);
  // Between two ticks, and clamped to the history.
  static Past At(const History& history, double tick);

  // Is asked before each character is tested, with the number of hits so far. A no ends the search.
  using MayGoOn = absl::FunctionRef<bool(size_t hits)>;
  static bool Always(size_t /*hits*/) { return true; }

  // The nearest first.
  absl::StatusOr<std::vector<Hit>> Find(const Ray& ray, const HitFilter& filter, MayGoOn may_go_on = Always) const;
  absl::StatusOr<std::vector<Hit>> Find(const Overlap& overlap, const HitFilter& filter,
                                        MayGoOn may_go_on = Always) const;
  absl::StatusOr<Location> Locate(const LocateQuery& query) const;

  // With all its joints. False if it was not there.
  bool Pose(CharacterId id, Figure& figure) const;
  // No character that can touch the sphere moves further than this in the ticks that are mixed.
  double LongestStepNear(const glm::dvec3& centre, double radius) const;

 private:
  // Its placement, and a pose or two that have been run.
  struct Mixture {
    // Its parent must have been placed.
    void Place(int joint, std::span<glm::mat4> joints) const;

    const PoseBatch& poses;
    Placement placement;
    float fraction;
    Trace from;
    Trace to;
  };

  // Is given each hitbox that passes the filter and the broad phase, and the beam in its space. Returns how far along
  // that is still of interest.
  using Test =
      absl::FunctionRef<double(const Trace& trace, const Figure& figure, const Hitbox& hitbox, const Beam& beam)>;

  Past(const History& history, const Moment& moment);

  // How far past the second tick the moment is, as a share of the way between the two.
  double overshoot() const { return std::max(moment_.fraction - 1, 0.0); }
  const History::Spread& spread() const;
  // Describes where a query met the hitbox. The contact is in the character's own space.
  Hit HitOf(const Trace& trace, const Figure& figure, const Hitbox& hitbox, const Contact& contact) const;
  // It is good until the next.
  Mixture Run(const Trace& trace, int depth) const;
  void Pose(const Trace& trace, int depth, Figure& figure) const;
  bool Passes(const Trace& trace, const HitFilter& filter) const;
  void Search(const Beam& beam, const HitFilter& filter, absl::FunctionRef<bool()> may_go_on, Test test) const;

  const History* history_;
  Moment moment_;
  const History::Tick* from_;
  const History::Tick* to_;
  const History::Tick* shown_;  // The one of those that says who is there.
};

}  // namespace posecast
