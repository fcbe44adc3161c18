// A recipe is a short program for a stack of poses. The pose that it leaves is a pure function of the recipe, so it
// can be computed later, elsewhere, or never.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "posecast/pose/clip.h"

namespace posecast {

// A weight from 0 to 1 for each joint.
class Mask {
 public:
  explicit Mask(std::vector<float> weights);

  float operator[](int joint) const { return weights_[joint]; }
  const float* row() const { return weights_.data(); }  // Padded for the kernels.

 private:
  std::vector<float> weights_;
};

// The clips and masks that operations name by index. All are for one skeleton.
struct Library {
  std::vector<std::shared_ptr<const Clip>> clips;
  std::vector<Mask> masks;
};

struct Operation {
  enum class Kind : uint8_t {
    // Pushes the rest pose.
    kRest,
    // Pushes clip `index` at `value` seconds.
    kSample,
    // Mixes the top pose into the one under it, by `value` times mask `index`.
    kMix,
    // Mixes three poses. `value` is the top one's weight, and the argument the middle one's.
    kMixThree,
    // Adds the middle pose's difference from the top one to the bottom one, by `value` times mask `index`.
    kAdd,
    // Bends the two joints above joint `index` to bring it to a point, by `value`. The arguments are x, y and z; the
    // first one's `index` is the joint whose space they are in, or kNone for the character's.
    kTwoBoneIk,
    // Does nothing: the operation after a run of these reads them.
    kArgument,
  };

  static constexpr uint16_t kNone = 0xffff;

  Kind kind = Kind::kRest;
  uint8_t library = 0;  // Which of the recipe's libraries has the clip or mask.
  uint16_t index = kNone;
  float value = 0;

  bool operator==(const Operation&) const = default;
};

struct Recipe {
  std::span<const Operation> operations;
  std::span<const Library* const> libraries;

  const Clip& clip(const Operation& operation) const { return *libraries[operation.library]->clips[operation.index]; }

  // Null for the whole body.
  const Mask* mask(const Operation& operation) const {
    return operation.index == Operation::kNone ? nullptr : &libraries[operation.library]->masks[operation.index];
  }
};

}  // namespace posecast
