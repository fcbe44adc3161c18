// People of other builds, names and joint axes than FigureWriter's own, for the tests of retargeting and mirroring.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "support/models/figure_writer.h"

namespace posecast::test {

// Returns FigureWriter's person with its legs, and the rest of it, multiplied by those factors. It stands on the
// ground.
FigureWriter PersonOfBuild(float legs, float rest);

// Renames the person's bones. `names` has those of the trunk, and those of a limb without its side. A "%" in a new name
// stands for `left` or `right`.
void RenameBones(FigureWriter& figure, const std::map<std::string, std::string>& names, const std::string& left,
                 const std::string& right);

// Gives each bone a random frame of its own, and moves no joint. It also changes `channels` to suit. The figure must
// have no mesh, and its bones no rotations yet.
void ScrambleAxes(FigureWriter& figure, std::vector<FigureWriter::Channel>& channels, unsigned seed);

// Returns the channels of a walk of the person in which the hips travel 1 m along +Z, and each foot stands quite still
// for half of the time: the left one first.
std::vector<FigureWriter::Channel> PlantedWalk();

// Returns the channels of a pose in which the person's straight arms point ahead, with the wrists 6 cm apart.
std::vector<FigureWriter::Channel> Clasp();

// Returns the text of a .gltf file with the joints root, head and arm, in which the head and the arm are children of
// the root. Its mesh "face" has the morph targets "blink" and "smile" on the head, and "flex" on the arm, which rests
// at 0.25. The mesh "hat" has none. The clips last 1 s:
//
//   Blink  takes "blink" from 0 to 1.
//   Grin   holds "smile" and "flex" at 1.
//   Stare  changes no weight.
std::string FaceGltf();

}  // namespace posecast::test
