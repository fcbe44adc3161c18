// Finds the feet, hips, head and hands of a skeleton.
#pragma once

#include <array>
#include <initializer_list>
#include <string>
#include <vector>

#include "posecast/pose/skeleton.h"

namespace posecast {

// Splits a name into words in lower case, at each change of case and at anything that is not a letter. "Bip01LToe_end"
// gives bip, l, toe and end.
std::vector<std::string> SplitIntoWords(std::string_view name);

// Returns the first joint that has one of `words` in its name, or kNoJoint. It skips hidden joints, and those that are
// named as rigging helpers, such as IK targets and twist joints.
int FindNamedJoint(const Skeleton& skeleton, std::initializer_list<std::string_view> words);

// The joints of a body's main parts. A part that was not found is kNoJoint.
struct BodyParts {
  // Guesses the parts from the joints' names, or else from the rest pose.
  static BodyParts Of(const Skeleton& skeleton);

  // Whether two feet were found, on legs that meet.
  bool has_feet() const { return hips != kNoJoint; }

  std::array<int, 2> feet = {kNoJoint, kNoJoint};  // The left foot, and the right.
  int hips = kNoJoint;                             // The joint where the legs meet.
  int head = kNoJoint;
  int spine = kNoJoint;    // The base of the spine: the first joint on the way from the hips to the head.
  std::vector<int> hands;  // The joints at the wrists. Each has a parent and a grandparent.
};

}  // namespace posecast
