// Reads what a joint's name says of the joint: its side, its part of the body, and whether it is only a rigging aid.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace posecast {

// The indices of the character's own left and right in arrays that have an element for each side.
inline constexpr int kLeft = 0;
inline constexpr int kRight = 1;
inline constexpr int kNoSide = -1;

// A joint's name, split into words. It understands the schemes of Mixamo, Unreal, Rigify, VRM, CMU, Biped, Kenney and
// KayKit, and others that are built from the same words.
class JointName {
 public:
  using Words = std::initializer_list<std::string_view>;

  explicit JointName(std::string_view name);

  // Returns kLeft, kRight or kNoSide.
  int side() const { return side_; }
  // Whether one of `words` is a whole word of the name.
  bool HasWord(Words words) const;
  // Whether the name has one of `parts` anywhere, once its side, digits and separators are taken out. So "upperarm" is
  // in both "upper_arm.L" and "Bip01 L UpperArm".
  bool Contains(Words parts) const;

  // Whether the joint is one that animators pose the rig with, such as an IK target or a pole.
  bool is_control() const;
  // Whether the joint spreads a limb's twist along the limb.
  bool is_twist() const { return Contains({"twist"}) || HasWord({"roll"}); }
  // Whether the joint only marks where the bone above it ends.
  bool is_tip() const { return HasWord({"end", "nub", "tip", "leaf", "top", "site"}); }

 private:
  int side_ = kNoSide;
  std::vector<std::string> words_;  // The words in lower case, without the side.
  std::string letters_;             // The same words, run together.
};

// Returns the name with each word for left changed to the word for right, and the reverse. "LeftHand", "hand_l" and
// "eyeBlink.L" give "RightHand", "hand_r" and "eyeBlink.R". A name without a side is returned as it is.
std::string WithSidesSwapped(std::string_view name);

}  // namespace posecast
