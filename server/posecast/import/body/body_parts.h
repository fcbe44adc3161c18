// Finding the feet, hips, head and hands of a skeleton.
#pragma once

#include <array>
#include <initializer_list>
#include <string>
#include <vector>

#include "posecast/pose/skeleton.h"

namespace posecast {

// In lower case, split where the case, the digits or any other characters say: "Bip01LToe_end" has bip, l, toe and end.
std::vector<std::string> WordsIn(std::string_view name);

// Returns the first joint that has one of the words in its name and is no control, or kNoJoint.
int FindNamedJoint(const Skeleton& skeleton, std::initializer_list<std::string_view> words);

// A guess from the joints' names, or else from the rest pose. What it cannot find is kNoJoint.
struct BodyParts {
  static BodyParts Of(const Skeleton& skeleton);

  bool has_feet() const { return hips != kNoJoint; }

  std::array<int, 2> feet = {kNoJoint, kNoJoint};  // Left and right.
  int hips = kNoJoint;                             // Where their legs meet.
  int head = kNoJoint;
  int spine = kNoJoint;    // The first joint on the way to that which carries no leg.
  std::vector<int> hands;  // The joints at the wrists. Each has a parent and a grandparent.
};

}  // namespace posecast
