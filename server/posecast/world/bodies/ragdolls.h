// The world's side of ragdolls: it hands characters to the Physics, and takes their poses and positions back.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "posecast/wire/command.h"
#include "posecast/world/physics.h"
#include "posecast/world/threads.h"

namespace posecast {
struct Ragdoll;
}

namespace posecast::world_internal {

class CharacterTable;
class DerivedPlacements;
class History;
class TickReporter;
class WorldClock;
struct LiveCharacter;

// Starts, moves and stops ragdolls. A character is *limp* while the Physics simulates its ragdoll, which excludes the
// fade back into animation. This class runs on the world's thread, and each `index` is a row of the CharacterTable.
class Ragdolls {
 public:
  // `physics` is null in a world without ragdolls.
  Ragdolls(Physics* physics, const Threads& threads, const WorldClock& clock, CharacterTable& characters,
           const History& history, TickReporter& reporter)
      : physics_(physics),
        threads_(threads),
        clock_(clock),
        characters_(characters),
        history_(history),
        reporter_(reporter) {}

  bool has_physics() const { return physics_ != nullptr; }
  // Returns whether the character is limp and has come to rest.
  bool IsAsleep(size_t index) const;
  // Returns whether the character's waiting commands switch it to a rig that cannot keep the same ragdoll, because the
  // skeletons differ or either rig has no ragdoll bodies.
  static bool WillChangeBody(const LiveCharacter& character);

  // Makes the character limp if it is not already, and applies the impulse in `start`. A new ragdoll inherits the
  // character's current pose and velocity.
  void Start(size_t index, const StartRagdoll& start);
  // Starts the fade from the ragdoll back into the animation, if the character is limp.
  void Stop(size_t index, const StopRagdoll& stop);
  // Removes the character's ragdoll, if it has one, without a fade.
  void Discard(size_t index);
  // Takes the character's ragdoll, if any, out of the physics. Call it before the character is removed or overwritten.
  void RemoveFromPhysics(size_t index);
  // Puts a restored character into the physics if it is limp. Physics is not saved, so the ragdoll starts at rest.
  void RestartRestored(size_t index);

  // Runs the physics for one tick, and updates each ragdoll's pose and placement, or its fade.
  void Move(DerivedPlacements& placements);
  // Returns the limp characters that lie face up, sorted. A log keeps these, since graphs can read them.
  std::vector<CharacterId> ListFaceUp() const;
  // Makes exactly the limp characters in `face_up`, which is sorted, count as lying face up.
  void SetFaceUp(std::span<const CharacterId> face_up);

 private:
  // Moves a character whose ragdoll has just stopped, so that its animated pose lies where the ragdoll does.
  void Align(size_t index, Ragdoll& ragdoll, DerivedPlacements& placements);

  Physics* physics_;
  const Threads& threads_;
  const WorldClock& clock_;
  CharacterTable& characters_;
  const History& history_;
  TickReporter& reporter_;
};

}  // namespace posecast::world_internal
