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

struct ClipExtent;

// The clips and masks that operations name by index. All are for one skeleton.
struct Library {
  std::vector<std::shared_ptr<const Clip>> clips;
  std::vector<Mask> masks;

  // Only a world's libraries have these two.
  std::vector<const ClipExtent*> extents;  // How far each clip moves the joints.
  uint64_t id = 0;                         // A hash of what its skeleton, clips and masks were made from.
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
    // Just before a kMix or kAdd: blends that one's mask into mask `index`, by `value`.
    kBlendMask,
    // Between these two, the top pose's rotations are relative to the character, and mix and add as such.
    kEnterModelSpace,
    kLeaveModelSpace,

    // The rest change a few joints of the top pose. A point is three arguments; the first one's `index` is the joint
    // whose space it is in, or kNone for the character's. A limb ends at the operation's `index`, and its upper and
    // middle
    // joints are the `index` of the last two arguments.

    // Bends a limb to bring its end to a point, by `value`.
    kTwoBoneIk,
    // Swings a limb about the line to its end, until its middle is on a point's side of it, by `value`.
    kPole,
    // Raises a limb's end by `value` metres, and tilts it from level to the up that three
    // arguments give.
    kPlaceFoot,
    // Turns a chain of `index` joints to look at a point, by `value`. After the point come the last joint's own axis
    // that
    // looks, the widest yaw and pitch in radians, and for each joint its `index` and its share of what is left to turn.
    kLookAt,
    // These change joint `index` by `value`. The first argument's `index` holds kInModelSpace and kReplace.
    kTranslate,  // By three arguments.
    kRotate,     // By three angles in degrees.
    kScale,      // By one factor.

    // Does nothing: the operation after a run of these reads them.
    kArgument,
  };

  static constexpr uint16_t kNone = 0xffff;
  static constexpr uint16_t kInModelSpace = 1;
  static constexpr uint16_t kReplace = 2;

  Kind kind = Kind::kRest;
  uint8_t library = 0;  // Which of the recipe's libraries has the clip or mask.
  uint16_t index = kNone;
  float value = 0;

  bool uses_library() const {
    return kind == Kind::kSample || kind == Kind::kBlendMask ||
           ((kind == Kind::kMix || kind == Kind::kAdd) && index != kNone);
  }
  // How many more poses are on the stack after it.
  int stack_change() const {
    if (kind == Kind::kRest || kind == Kind::kSample) return 1;
    if (kind == Kind::kMix) return -1;
    return kind == Kind::kMixThree || kind == Kind::kAdd ? -2 : 0;
  }
  bool operator==(const Operation&) const = default;
};

struct Recipe {
  std::span<const Operation> operations;
  std::span<const Library* const> libraries;

  const Clip& clip(const Operation& operation) const { return *libraries[operation.library]->clips[operation.index]; }

  // Whether the kernels can run it. A library may be null, and must be for `skeleton`.
  bool IsWellFormed(const Skeleton& skeleton) const;
  // Null for the whole body.
  const Mask* mask(const Operation& operation) const {
    return operation.index == Operation::kNone ? nullptr : &libraries[operation.library]->masks[operation.index];
  }
};

}  // namespace posecast
