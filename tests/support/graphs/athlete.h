// The athlete is the demo's mannequin, with a rig for the tests of warping, footwork and aiming.
#pragma once

#include <string>

#include "support/graphs/test_character.h"

namespace posecast::test {

// A folder whose graph "main" has the JSON members `graph`, and runs on the athlete. Its rig has:
//
//   Walk        1.4 m/s on the spot, 1 s long. The left foot is down from 0 to 0.6 s, and the right from 0.5 to 0.1 s.
//   Roll        3 m of root motion, with the window "dive" from 0.1 to 1 s.
//   SwordSwing  0.8 m of root motion, with the window "lunge" from 0.1 to 0.55 s.
//   Vault       2.2 m of root motion, with the windows "reach" from 0.1 to 0.5 s and "land" from 0.8 to 1.15 s.
//
// Its sockets are "muzzle" on the pistol, "grip" under that, and "palm" on the left hand.
class AthleteFolder : public PuppetFolder {
 public:
  explicit AthleteFolder(const std::string& graph);
};

// Return where one of the character's joints or sockets is in the world.
Placement JointInWorld(TestCharacter& actor, const std::string& joint);
Placement SocketInWorld(TestCharacter& actor, const std::string& socket);

inline Target InWorld(const glm::dvec3& position) { return {Target::Space::kWorld, position}; }

}  // namespace posecast::test
