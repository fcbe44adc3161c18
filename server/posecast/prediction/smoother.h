// Hides the jump that a correction would make.
#pragma once

#include <vector>

#include "posecast/wire/frame.h"

namespace posecast::prediction {

// Keeps the difference between what was shown and what should have been, and lets it decay.
class Smoother {
 public:
  // All but a twentieth of a difference is gone after `seconds`.
  explicit Smoother(double seconds) : seconds_(seconds) {}

  // Makes Apply() turn `corrected` into `shown`. A character that has been teleported or moved far jumps instead.
  void Absorb(const CharacterFrame& shown, const CharacterFrame& corrected);
  // Lets `seconds` pass, and adds what is left of the difference to `frame`.
  void Apply(double seconds, CharacterFrame& frame);
  // Drops the difference.
  void Stop() { weight_ = 0; }
  // Returns whether no difference is left.
  bool is_settled() const { return weight_ == 0; }

 private:
  const double seconds_;
  double weight_ = 0;  // How much of the difference is left, from 1 to 0.
  Placement placement_;
  uint64_t rig_ = 0;  // The content id of the rig that `joints_` is for.
  // Each joint's difference: a translation and a scale to add, and a rotation to apply.
  std::vector<Transform> joints_;
};

}  // namespace posecast::prediction
