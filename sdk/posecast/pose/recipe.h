// A recipe is a short program for a stack machine whose values are poses. The pose that it leaves is a pure function of
// the recipe, so it can be computed later, elsewhere, or never.
//
// This header also has the table of operations, which drives validation, the recipe codec and the bounds of hit
// queries.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "posecast/base/assert.h"
#include "posecast/pose/clip.h"

namespace posecast {

// A weight from 0 to 1 for each joint, which limits a mix or an additive layer to part of the body.
class Mask {
 public:
  // `morph_weights` is empty, or has a weight for each morph target. If it is empty, each has the weight of its joint.
  explicit Mask(std::vector<float> weights, std::vector<float> morph_weights = {});

  float operator[](int joint) const { return weights_[joint]; }
  // Returns all the weights, padded with zeros for the kernels.
  const float* row() const { return weights_.data(); }
  float WeightOfMorph(const Skeleton& skeleton, size_t morph) const {
    if (morph_weights_.size() == skeleton.morphs().size()) return morph_weights_[morph];
    return skeleton.morphs()[morph].joint == kNoJoint ? 0 : weights_[skeleton.morphs()[morph].joint];
  }
  std::span<const float> morph_weights() const { return morph_weights_; }

 private:
  std::vector<float> weights_;
  std::vector<float> morph_weights_;
};

// The most joints in the chain of a kAim, and the most legs of a kStride or a kLockFeet.
inline constexpr int kMaxChain = 32;
// The widest that a kAim turns to the side, in radians. It eases back from there as its target passes behind.
inline constexpr double kWidestAimYaw = glm::radians(135.0);

// These two convert between a rotation and the three arguments that a kSetRotations has for it. ToRodrigues is most
// precise for a quaternion whose w is not negative.
inline glm::dvec3 ToRodrigues(const glm::dquat& q) { return glm::dvec3(q.x, q.y, q.z) / (1 + q.w); }
inline glm::dquat FromRodrigues(const glm::dvec3& vector) {
  const double square = glm::dot(vector, vector);
  return glm::dquat(1 - square, 2.0 * vector) * (1 / (1 + square));
}

struct ClipExtent;
struct OperationInfo;

// The clips and masks that operations name by index. All are for one skeleton.
struct Library {
  std::vector<std::shared_ptr<const Clip>> clips;
  std::vector<Mask> masks;

  // Only a world's libraries have these two fields. A client's leave them empty.
  std::vector<const ClipExtent*> extents;  // How far each clip moves the joints.
  uint64_t id = 0;                         // A hash of what its skeleton, clips and masks were made from.
};

// One instruction of a recipe. What `index` and `value` mean depends on its kind.
struct Operation {
  // A kind's number is its opcode in streams and snapshots. So a new kind goes at the end, and none is ever renumbered.
  enum class Kind : uint8_t {
    // Pushes the rest pose.
    kRest,
    // Pushes clip `index` at `value` seconds.
    kSample,
    // Mixes the top pose into the one under it, by `value` times mask `index`. One that follows a kArgument
    // *extrapolates*: its `value` may be above 1, which carries rotations and translations on past the top pose. That
    // argument is the sum of the distances between the two poses' translations, in metres, for hit queries' bounds.
    kMix,
    // Mixes the top three poses into one. `value` is the top pose's weight, and the preceding kArgument has the middle
    // pose's.
    kMixThree,
    // Additive blend. Pops a reference pose and then a source pose, and adds source minus reference to the pose under
    // them, weighted by `value` times mask `index`.
    kAdd,
    // Comes just before a kMix or kAdd, and blends that operation's mask into mask `index`, by `value`.
    kBlendMask,
    // Between these two, the top pose's rotations are relative to the character, and mix and add as such.
    kEnterModelSpace,
    kLeaveModelSpace,

    // The next seven change a few joints of the top pose. Their *arguments* are the kArgument operations just before
    // them. A point is three arguments, and the first one's `index` is the joint whose space it is in, or kNone for the
    // character's. A limb ends at the operation's `index`, and its upper and middle joints are the `index` of the last
    // two arguments.

    // Bends a limb to bring its end to a point, by `value`.
    kTwoBoneIk,
    // Swings a limb about the line to its end, until its middle is on a point's side of it, by `value`.
    kPole,
    // Raises a limb's end by `value` metres, and tilts it to match ground whose normal the three arguments give.
    kPlaceFoot,
    // Turns a chain of `index` joints to look at a point, by `value`. The arguments after the point are the axis along
    // which the last joint looks, in its own space; the widest yaw and pitch, in radians; and one for each joint, with
    // its `index` and its share of what is left to turn.
    kLookAt,
    // These three change joint `index`, with `value` as the weight. The first argument's `index` holds the flags
    // kInModelSpace and kReplace.
    kTranslate,  // The offset is three arguments.
    kRotate,     // The rotation is three angles in degrees.
    kScale,      // The factor is one argument.

    // Does nothing by itself. The operation that follows a run of these reads them as its arguments.
    kArgument,

    // Multiplies the size of the top pose by `value`, about the character's origin.
    kResize,
    // These two multiply the weight of morph target `index` by `value`, or add `value` to it.
    kScaleMorph,
    kAddMorph,

    // Sets the rotations of `index` joints. Each has three arguments, the first of which names the joint. They are the
    // quaternion's x, y and z, divided by 1 plus its w (modified Rodrigues parameters).
    kSetRotations,
    // The next two move the feet of `index` legs over the ground. They start with three arguments. The first names the
    // hips, and says how many metres those may be lowered. Then each leg has four arguments, which name its upper,
    // middle and end joints, and its *contact*: the joint of the foot that stays on the ground.

    // Turns the hips about the character's +Y by the second argument, in radians. Then multiplies each contact's
    // distance ahead of the character by `value`, along the direction whose yaw is the third argument.
    kStride,
    // Moves and turns each foot, by the weight `value`. A leg's arguments are an x, a z, a yaw and a flag. With the
    // flag
    // they are where the contact is to be, and without it they are added to where it is. The second and third
    // arguments limit the move, in metres, and the turn, in radians.
    kLockFeet,
    // Turns a chain of `index` joints to point a muzzle at a point, by `value`. The arguments after that point are the
    // muzzle, as a point in a joint's space; its axis in that space; the widest yaw and pitch; and the chain, as for
    // kLookAt. The axis's arguments may name a limb, whose end then keeps its place relative to the muzzle.
    kAim,
  };

  static constexpr uint16_t kNone = 0xffff;     // The `index` that names no mask or joint.
  static constexpr uint16_t kInModelSpace = 1;  // Flag: the change is given in the character's space.
  static constexpr uint16_t kReplace = 2;       // Flag: the change replaces the joint's value instead of adding to it.

  Kind kind = Kind::kRest;
  uint8_t library = 0;  // Which of the recipe's libraries has the clip or mask.
  uint16_t index = kNone;
  float value = 0;

  // Returns the row of kOperationTable for `kind`. This and the next two functions require a valid `kind`, as in a
  // well-formed recipe.
  const OperationInfo& info() const;
  // Returns whether `index` names a clip or a mask of `library`.
  bool uses_library() const;
  // Returns how many more poses are on the stack after the operation than before it.
  int stack_change() const;
  // These two look at the operations before this one, so it must be in its recipe. The first returns its arguments, and
  // the second whether it is a kMix that extrapolates.
  std::span<const Operation> arguments() const;
  bool extrapolates() const { return kind == Kind::kMix && this[-1].kind == Kind::kArgument; }
  // Returns how many of the skeleton's first joints include all that a procedural operation translates.
  int JointsTranslated(const Skeleton& skeleton) const;

  bool operator==(const Operation&) const = default;
};

// Describes one kind of operation, as a row of kOperationTable. It has all that is needed to validate an operation,
// serialize it, or bound the pose that it makes, without running it.
struct OperationInfo {
  // What the first three arguments are.
  enum class Vector : uint8_t {
    kPlain,   // Anything else, or nothing. They are sent as they are.
    kPoint,   // A point, whose joint must exist. One that is too far away to send is brought nearer.
    kAngles,  // Angles in degrees. Those that are too large to send are wrapped.
  };

  // What Operation::index names.
  enum class Index : uint8_t {
    kUnchecked,   // Nothing, or something that the operation which reads this argument checks.
    kClip,        // A clip of the operation's library. The value is then a time in that clip.
    kMask,        // A mask of the operation's library.
    kMaskOrNone,  // The same, or kNone for the whole body.
    kJoint,
    kLimb,       // A limb's end. The last two arguments name its upper and middle joints.
    kChain,      // The length of a joint chain, at least 1. Each joint is one extra argument.
    kAimChain,   // The same for a kAim, up to kMaxChain.
    kRotations,  // A number of joints, each of which has three extra arguments.
    kLegs,       // A number of legs up to kMaxChain, each of which has four extra arguments.
    kMorph,  // A morph target. One that the skeleton lacks is passed over, since a reload may remove it in mid-fade.
  };

  // What the operation does to the top pose's translations and scales. Hit queries bound a pose by this, and the
  // kernels skip the joints that nothing translates or scales.
  enum class Effect : uint8_t {
    kKeeps,       // It changes only rotations, or nothing.
    kRests,       // It pushes those of the rest pose.
    kSamples,     // It pushes those of clip `index`.
    kMixes,       // It mixes in those of the poses that it pops.
    kAdds,        // It adds the difference between the two poses that it pops.
    kTranslates,  // It translates joint `index`, as kTranslate does.
    kScales,      // It scales joint `index`, as kScale does.
    kResizes,     // It translates and scales the joints that have no parent, as kResize does.
    kMovesHips,   // It translates the joint that its first argument names, as kStride and kLockFeet do.
  };

  // Returns how many kArgument operations must come just before an operation of this kind whose `index` is
  // `operation_index`.
  constexpr size_t CountArguments(uint16_t operation_index) const {
    if (index == Index::kChain || index == Index::kAimChain) return arguments + size_t{operation_index};
    if (index == Index::kRotations) return arguments + 3 * size_t{operation_index};
    return arguments + (index == Index::kLegs ? 4 * size_t{operation_index} : 0);
  }
  // Returns whether an operation of this kind whose `index` is `operation_index` names a clip or a mask.
  constexpr bool UsesLibrary(uint16_t operation_index) const {
    return index == Index::kClip || index == Index::kMask ||
           (index == Index::kMaskOrNone && operation_index != Operation::kNone);
  }

  std::string_view name;  // The name that messages show.
  uint8_t version;        // The recipe version that introduced the operation.
  int8_t stack_change;    // The poses that it pushes, less those that it pops.
  uint8_t arguments;      // The number of its arguments, without the extra ones that its `index` counts.
  Vector vector;
  Index index;
  Effect effect;
  float units;  // A stream rounds the operation's value to a multiple of 1 / units.
};

// Returns the description of `kind`, or one with an empty name if `kind` is not a valid opcode. It is a switch so that
// a kind without a row does not compile.
//
// Clip times have 9,600 units a second, so that every frame at 24, 25, 30, 48, 50 and 60 Hz falls on a unit.
constexpr OperationInfo DefineOperation(Operation::Kind kind) {
  using enum Operation::Kind;
  using enum OperationInfo::Vector;
  using enum OperationInfo::Index;
  using enum OperationInfo::Effect;
  // clang-format off
  switch (kind) {
    //                             name           version stack args  vector   index        effect       units
    case kRest:            return {"rest",              1,    1,   0, kPlain,  kUnchecked,  kRests,       4096};
    case kSample:          return {"sample",            1,    1,   0, kPlain,  kClip,       kSamples,     9600};
    case kMix:             return {"mix",               1,   -1,   0, kPlain,  kMaskOrNone, kMixes,       4096};
    case kMixThree:        return {"mix three",         1,   -2,   1, kPlain,  kUnchecked,  kMixes,       4096};
    case kAdd:             return {"add",               1,   -2,   0, kPlain,  kMaskOrNone, kAdds,        4096};
    case kBlendMask:       return {"blend mask",        1,    0,   0, kPlain,  kMask,       kKeeps,       4096};
    case kEnterModelSpace: return {"enter model space", 1,    0,   0, kPlain,  kUnchecked,  kKeeps,       4096};
    case kLeaveModelSpace: return {"leave model space", 1,    0,   0, kPlain,  kUnchecked,  kKeeps,       4096};
    case kTwoBoneIk:       return {"two-bone IK",       1,    0,   3, kPoint,  kLimb,       kKeeps,       4096};
    case kPole:            return {"pole",              1,    0,   3, kPoint,  kLimb,       kKeeps,       4096};
    case kPlaceFoot:       return {"place foot",        1,    0,   3, kPlain,  kLimb,       kKeeps,       4096};
    case kLookAt:          return {"look-at",           1,    0,   8, kPoint,  kChain,      kKeeps,       4096};
    case kTranslate:       return {"translate",         1,    0,   3, kPlain,  kJoint,      kTranslates,  4096};
    case kRotate:          return {"rotate",            1,    0,   3, kAngles, kJoint,      kKeeps,       4096};
    case kScale:           return {"scale",             1,    0,   1, kPlain,  kJoint,      kScales,      4096};
    case kArgument:        return {"argument",          1,    0,   0, kPlain,  kUnchecked,  kKeeps,      16384};
    case kResize:          return {"resize",            2,    0,   0, kPlain,  kUnchecked,  kResizes,  1048576};
    case kScaleMorph:      return {"scale morph",       2,    0,   0, kPlain,  kMorph,      kKeeps,        512};
    case kAddMorph:        return {"add morph",         2,    0,   0, kPlain,  kMorph,      kKeeps,        512};
    case kSetRotations:    return {"set rotations",     2,    0,   0, kPlain,  kRotations,  kKeeps,       4096};
    case kStride:          return {"stride",            2,    0,   3, kPlain,  kLegs,       kMovesHips,   4096};
    case kLockFeet:        return {"lock feet",         2,    0,   3, kPlain,  kLegs,       kMovesHips,   4096};
    case kAim:             return {"aim",               2,    0,  11, kPoint,  kAimChain,   kKeeps,       4096};
  }
  // clang-format on
  return {};
}

// How many operations recipe version 1 has. A stream sends their opcodes in four bits, and later opcodes after an
// escape code.
inline constexpr size_t kFirstVersionOpcodes = 16;

// How many kinds of operation there are.
inline constexpr size_t kOperationKinds = [] {
  size_t count = 0;
  while (!DefineOperation(static_cast<Operation::Kind>(count)).name.empty()) ++count;
  return count;
}();

// The rows of DefineOperation, indexed by opcode.
inline constexpr std::array<OperationInfo, kOperationKinds> kOperationTable = [] {
  std::array<OperationInfo, kOperationKinds> table{};
  for (size_t opcode = 0; opcode < table.size(); ++opcode)
    table[opcode] = DefineOperation(static_cast<Operation::Kind>(opcode));
  return table;
}();

// The newest recipe version that this release can write and decode. A client declares it when it subscribes.
inline constexpr uint32_t kRecipeVersion = std::ranges::max(kOperationTable, {}, &OperationInfo::version).version;

inline const OperationInfo& Operation::info() const {
  POSECAST_ASSERT(static_cast<size_t>(kind) < kOperationKinds);
  return kOperationTable[static_cast<size_t>(kind)];
}
inline bool Operation::uses_library() const { return info().UsesLibrary(index); }
inline int Operation::stack_change() const { return info().stack_change; }
inline std::span<const Operation> Operation::arguments() const { return {this - info().CountArguments(index), this}; }
inline int Operation::JointsTranslated(const Skeleton& skeleton) const {
  using enum OperationInfo::Effect;
  if (info().effect == kTranslates) return index + 1;
  if (info().effect == kMovesHips) return arguments().front().index + 1;
  return info().effect == kResizes ? skeleton.root_joints() : 0;
}

// A list of operations, and the libraries that they name. It owns neither.
struct Recipe {
  std::span<const Operation> operations;
  std::span<const Library* const> libraries;

  // Returns the clip that a kSample names.
  const Clip& clip(const Operation& operation) const { return *libraries[operation.library]->clips[operation.index]; }

  // Returns whether the kernels can run the recipe: its stack ends with one pose, its values are finite, and all that
  // it names exists. A library may be null; the others must be for `skeleton`.
  bool IsWellFormed(const Skeleton& skeleton) const;
  // Returns the mask that a kMix, kAdd or kBlendMask names, or null for the whole body.
  const Mask* mask(const Operation& operation) const {
    return operation.index == Operation::kNone ? nullptr : &libraries[operation.library]->masks[operation.index];
  }
  // Returns the weight of a kMix or kAdd on one joint, with its masks applied.
  double ShareOf(const Operation& mix, int joint) const;
};

}  // namespace posecast
