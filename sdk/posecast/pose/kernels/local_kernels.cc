// SIMD kernels that run recipes: they sample clips and mix local poses, with a joint in each lane.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "posecast/pose/kernels/local_kernels.cc"
#include <hwy/foreach_target.h>

#include "posecast/pose/kernels/kernels.h"
#include "posecast/pose/kernels/lanes-inl.h"
#include "posecast/pose/kernels/procedural.h"

HWY_BEFORE_NAMESPACE();
namespace posecast::internal::HWY_NAMESPACE {
namespace {

// These three call `work(offset, joint)` for each SIMD vector of the translation rows, of the scale rows, or of both.
// `offset` is the vector's index in a pose's floats, and `joint` is its first joint.
template <typename Work>
HWY_INLINE void ForEachTranslation(const PoseShape& shape, Work work) {
  for (int joint = 0; joint < shape.translated; joint += kLanes) {
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; ++axis) work((kTranslationRow + axis) * shape.stride + joint, joint);
  }
}

template <typename Work>
HWY_INLINE void ForEachScale(const PoseShape& shape, Work work) {
  for (int joint = 0; joint < shape.scaled; joint += kLanes) {
    for (int axis = 0; axis < shape.scale_rows; ++axis) work((kScaleRow + axis) * shape.stride + joint, joint);
  }
}

template <typename Work>
HWY_INLINE void ForEachLinearVector(const PoseShape& shape, Work work) {
  ForEachTranslation(shape, work);
  ForEachScale(shape, work);
}

// Returns `weight` times the mask's weights for the vector of joints that starts at `joint`.
HWY_INLINE Floats WeightAt(float weight, const float* mask, int joint) {
  return mask == nullptr ? Splat(weight) : Splat(weight) * Load(mask + joint);
}

// Returns the mask of a kMix or kAdd as a row, or null for the whole body. A blend of two masks is written to `spare`.
HWY_INLINE const float* MaskRow(const PoseShape& shape, const Recipe& recipe, const Operation& operation,
                                float* spare) {
  if (operation.index == Operation::kNone) return nullptr;
  const float* own = recipe.mask(operation)->row();
  const Operation& before = (&operation)[-1];
  if (before.kind != Operation::Kind::kBlendMask) return own;

  const float* other = recipe.mask(before)->row();
  for (int joint = 0; joint < shape.joints; joint += kLanes) {
    Store(hn::MulAdd(Load(other + joint) - Load(own + joint), Splat(before.value), Load(own + joint)), spare + joint);
  }
  return spare;
}

// Approximates the weight that slerp gives a key, sin(t a) / sin(a), as a cubic in `bend`, which is cos(a) - 1. Here a
// is the angle between the two keys' quaternions, and t is the key's linear weight. The result also converts the stored
// key's integers to a unit quaternion.
class ArcWeight {
 public:
  HWY_INLINE explicit ArcWeight(Floats t) {
    const Floats square = t * t;
    c0_ = t * Splat(1 / Clip::kRotationUnit);
    c1_ = c0_ * hn::MulSub(square, Splat(1.0f / 3), Splat(1.0f / 3));
    c2_ = c1_ * hn::MulSub(square, Splat(1.0f / 10), Splat(4.0f / 10));
    c3_ = c2_ * hn::MulSub(square, Splat(1.0f / 21), Splat(9.0f / 21));
  }

  // Returns the key's weight in each lane.
  HWY_INLINE Floats operator()(Floats bend) const {
    return hn::MulAdd(hn::MulAdd(c3_, bend, c2_), bend * bend, hn::MulAdd(c1_, bend, c0_));
  }

 private:
  Floats c0_, c1_, c2_, c3_;
};

// Samples the clip's rotations, and passes each vector of them to `use(joint, rotations)`. Interpolated rotations are
// only approximately of unit length, so they first pass through `finish`, which may normalize them.
template <typename Finish, typename Use>
HWY_INLINE void SampleRotations(const PoseShape& shape, const ClipSample& sample, Finish finish, Use use) {
  const auto& [clip, at] = sample;
  const int keyed = clip->rotations().joints;
  const int16_t* keys = clip->rotations().numbers.data() + at.key * 4 * keyed;
  const int first_held = clip->first_held();
  const float* held = clip->held_rotations();
  const auto held_at = [&](int joint)
                           HWY_ATTR { return LoadQuaternions(held + (joint - first_held), shape.stride - first_held); };

  int joint = 0;
  if (keyed > 0) {
    const ArcWeight from_weight(Splat(1 - at.fraction));
    const ArcWeight to_weight(Splat(at.fraction));
    for (; joint < keyed; joint += kLanes) {
      const Quaternions from = LoadQuaternions(keys + joint, keyed);
      const Quaternions to = LoadQuaternions(keys + 4 * keyed + joint, keyed);
      const Floats bend =
          hn::MulAdd(Dot(from, to), Splat(1 / (Clip::kRotationUnit * Clip::kRotationUnit)), Splat(-1.0f));
      Quaternions q = finish(ScaleAdd(from, from_weight(bend), Scale(to, to_weight(bend))));
      if (joint + kLanes > keyed) {
        const auto has_keys = hn::FirstN(kFloat, keyed - joint);
        const Quaternions still = held_at(joint);
        q = {hn::IfThenElse(has_keys, q.x, still.x), hn::IfThenElse(has_keys, q.y, still.y),
             hn::IfThenElse(has_keys, q.z, still.z), hn::IfThenElse(has_keys, q.w, still.w)};
      }
      use(joint, q);
    }
  }
  for (; joint < shape.joints; joint += kLanes) use(joint, held_at(joint));
}

// Samples translations or scales for `rows` axes and `joints` joints, and passes each vector to `use(offset, joint,
// vector)`.
template <typename Use>
HWY_INLINE void SampleVectors(const PoseShape& shape, const Clip::Keys<float>& keys, Clip::Position at, int first_row,
                              int rows, int joints, Use use) {
  const int keyed = keys.joints;
  const float* numbers = keys.numbers.data() + at.key * 3 * keyed;
  const float* rest = shape.skeleton->rest_rows();
  for (int joint = 0; joint < joints; joint += kLanes) {
    // Past the joints that have keys, the first column is read in order to stay in bounds, and is then ignored.
    const float* column = numbers + (joint < keyed ? joint : 0);
    const auto has_keys = hn::FirstN(kFloat, HWY_MAX(HWY_MIN(keyed - joint, kLanes), 0));
#pragma GCC unroll 3
    for (int axis = 0; axis < rows; ++axis) {
      const Floats from = Load(column + axis * keyed);
      const Floats sampled = hn::MulAdd(Load(column + (3 + axis) * keyed) - from, Splat(at.fraction), from);
      const int offset = (first_row + axis) * shape.stride + joint;
      use(offset, joint, hn::IfThenElse(has_keys, sampled, Load(rest + offset)));
    }
  }
}

// Samples both the translations and the scales.
template <typename Use>
HWY_INLINE void SampleLinearVectors(const PoseShape& shape, const ClipSample& sample, Use use) {
  SampleVectors(shape, sample.clip->translations(), sample.at, kTranslationRow, 3, shape.translated, use);
  SampleVectors(shape, sample.clip->scales(), sample.at, kScaleRow, shape.scale_rows, shape.scaled, use);
}

// Samples a clip into the pose `out`.
HWY_INLINE void Sample(const PoseShape& shape, const ClipSample& sample, float* out) {
  // One Newton step from 1 is enough to normalize them.
  const auto normalize = [](const Quaternions& q)
                             HWY_ATTR { return Scale(q, hn::NegMulAdd(Dot(q, q), Splat(0.5f), Splat(1.5f))); };
  SampleRotations(shape, sample, normalize,
                  [&](int joint, const Quaternions& q) HWY_ATTR { Store(q, out + joint, shape.stride); });
  SampleLinearVectors(shape, sample, [&](int at, int /*joint*/, Floats vector) HWY_ATTR { Store(vector, out + at); });
}

// Copies the rest pose into `out`.
HWY_INLINE void Rest(const PoseShape& shape, float* out) {
  const float* rest = shape.skeleton->rest_rows();
  for (int joint = 0; joint < shape.joints; joint += kLanes) {
    Store(LoadQuaternions(rest + joint, shape.stride), out + joint, shape.stride);
  }
  ForEachLinearVector(shape, [&](int at, int /*joint*/) HWY_ATTR { Store(Load(rest + at), out + at); });
}

// Mixes a pose into `under`, one vector of joints at a time: rotations with the first overload, and translations and
// scales with the second.
struct Mixer {
  HWY_INLINE void operator()(int joint, const Quaternions& over) const {
    const Floats share = WeightAt(weight, mask, joint);
    const Quaternions a = LoadQuaternions(under + joint, stride);
    const Quaternions sum = ScaleAdd(over, MatchSign(share, Dot(a, over)), Scale(a, Splat(1.0f) - share));
    Store(Normalize(sum), under + joint, stride);
  }
  HWY_INLINE void operator()(int at, int joint, Floats over) const {
    const Floats a = Load(under + at);
    Store(hn::MulAdd(over - a, WeightAt(weight, mask, joint), a), under + at);
  }

  float* under;
  int stride;
  float weight;
  const float* mask;
};

// Mixes the whole pose `over` into the pose `mix.under`. Scales are never extrapolated, since they could pass through
// 0.
HWY_INLINE void Mix(const PoseShape& shape, const float* over, const Mixer& mix) {
  for (int joint = 0; joint < shape.joints; joint += kLanes) mix(joint, LoadQuaternions(over + joint, shape.stride));
  ForEachTranslation(shape, [&](int at, int joint) HWY_ATTR { mix(at, joint, Load(over + at)); });
  const Mixer scales{mix.under, mix.stride, HWY_MIN(mix.weight, 1.0f), mix.mask};
  ForEachScale(shape, [&](int at, int joint) HWY_ATTR { scales(at, joint, Load(over + at)); });
}

// Runs a kSample and the kMix after it in one pass. Most samples are mixed immediately, and fusing the two saves a
// stack slot and a normalization.
HWY_INLINE void SampleAndMix(const PoseShape& shape, const ClipSample& sample, const Mixer& mix) {
  SampleRotations(shape, sample, [](const Quaternions& q) HWY_ATTR { return q; }, mix);
  SampleLinearVectors(shape, sample, mix);
}

// Mixes three poses into `first`, which gets the weight that the other two leave.
HWY_INLINE void MixThree(const PoseShape& shape, float* first, const float* second, const float* third,
                         float second_weight, float third_weight) {
  const Floats weight_a = Splat(1 - second_weight - third_weight);
  const Floats weight_b = Splat(second_weight);
  const Floats weight_c = Splat(third_weight);
  for (int joint = 0; joint < shape.joints; joint += kLanes) {
    const Quaternions a = LoadQuaternions(first + joint, shape.stride);
    const Quaternions b = LoadQuaternions(second + joint, shape.stride);
    const Quaternions c = LoadQuaternions(third + joint, shape.stride);
    Quaternions sum = ScaleAdd(b, MatchSign(weight_b, Dot(a, b)), Scale(a, weight_a));
    sum = ScaleAdd(c, MatchSign(weight_c, Dot(a, c)), sum);
    Store(Normalize(sum), first + joint, shape.stride);
  }
  ForEachLinearVector(shape, [&](int at, int /*joint*/) HWY_ATTR {
    Store(Load(first + at) * weight_a + Load(second + at) * weight_b + Load(third + at) * weight_c, first + at);
  });
}

// Adds the difference from `reference` to `pose` onto `under`, by `weight` times the mask.
HWY_INLINE void Add(const PoseShape& shape, float* under, const float* pose, const float* reference, float weight,
                    const float* mask) {
  const Floats one = Splat(1.0f);
  for (int joint = 0; joint < shape.joints; joint += kLanes) {
    const Floats share = WeightAt(weight, mask, joint);
    const Quaternions r = LoadQuaternions(reference + joint, shape.stride);
    const Quaternions difference =
        Multiply({hn::Neg(r.x), hn::Neg(r.y), hn::Neg(r.z), r.w}, LoadQuaternions(pose + joint, shape.stride));
    Quaternions part = Scale(difference, MatchSign(share, difference.w));
    part.w = part.w + (one - share);
    Store(Normalize(Multiply(LoadQuaternions(under + joint, shape.stride), part)), under + joint, shape.stride);
  }
  ForEachTranslation(shape, [&](int at, int joint) HWY_ATTR {
    Store(hn::MulAdd(Load(pose + at) - Load(reference + at), WeightAt(weight, mask, joint), Load(under + at)),
          under + at);
  });
  ForEachScale(shape, [&](int at, int joint) HWY_ATTR {
    const Floats r = Load(reference + at);
    const Floats ratio = hn::IfThenElse(r == hn::Zero(kFloat), one, Load(pose + at) / r);
    Store(Load(under + at) * hn::MulAdd(ratio - one, WeightAt(weight, mask, joint), one), under + at);
  });
}

// Runs one recipe on a stack of poses that starts at `stack`, where the result ends up. It advances `samples` by one
// for each kSample.
HWY_INLINE void RunRecipe(const PoseShape& shape, const Recipe& recipe, const ClipSample*& samples, float* stack) {
  const int size = kPoseRows * shape.stride;
  float* next_pose = stack;
  const Operation* end = recipe.operations.data() + recipe.operations.size();
  for (const Operation* next = recipe.operations.data(); next != end;) {
    const Operation& operation = *next++;
    switch (operation.kind) {
      case Operation::Kind::kRest:
        Rest(shape, next_pose);
        next_pose += size;
        break;
      case Operation::Kind::kSample:
        if (next != end && next->kind == Operation::Kind::kMix) {
          SampleAndMix(shape, *samples++,
                       {next_pose - size, shape.stride, next->value, MaskRow(shape, recipe, *next, next_pose)});
          ++next;
          break;
        }
        Sample(shape, *samples++, next_pose);
        next_pose += size;
        break;
      case Operation::Kind::kMix:
        next_pose -= size;
        Mix(shape, next_pose,
            {next_pose - size, shape.stride, operation.value, MaskRow(shape, recipe, operation, next_pose + size)});
        break;
      case Operation::Kind::kMixThree:
        next_pose -= 2 * size;
        MixThree(shape, next_pose - size, next_pose, next_pose + size, (&operation)[-1].value, operation.value);
        break;
      case Operation::Kind::kAdd:
        next_pose -= 2 * size;
        Add(shape, next_pose - size, next_pose, next_pose + size, operation.value,
            MaskRow(shape, recipe, operation, next_pose + 2 * size));
        break;
      case Operation::Kind::kBlendMask:
      case Operation::Kind::kArgument:
      case Operation::Kind::kScaleMorph:
      case Operation::Kind::kAddMorph:
        break;
      case Operation::Kind::kEnterModelSpace:
      case Operation::Kind::kLeaveModelSpace:
      case Operation::Kind::kTwoBoneIk:
      case Operation::Kind::kPole:
      case Operation::Kind::kPlaceFoot:
      case Operation::Kind::kLookAt:
      case Operation::Kind::kTranslate:
      case Operation::Kind::kRotate:
      case Operation::Kind::kScale:
      case Operation::Kind::kResize:
      case Operation::Kind::kSetRotations:
      case Operation::Kind::kStride:
      case Operation::Kind::kLockFeet:
      case Operation::Kind::kAim:
        RunProcedural(shape, operation, next_pose - size);
    }
  }
}

}  // namespace

void RunRecipes(const PoseShape& shape, std::span<const Recipe> recipes, const ClipSample* samples, float* poses) {
  // The shape is copied, so that the compiler knows that no store to a pose can change it.
  const PoseShape local_shape = shape;
  for (const Recipe& recipe : recipes) {
    RunRecipe(local_shape, recipe, samples, poses);
    poses += kPoseRows * shape.stride;
  }
}

}  // namespace posecast::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace posecast::internal {

HWY_EXPORT(RunRecipes);

void RunRecipes(const PoseShape& shape, std::span<const Recipe> recipes, const ClipSample* samples, float* poses) {
  HWY_DYNAMIC_DISPATCH(RunRecipes)(shape, recipes, samples, poses);
}

}  // namespace posecast::internal
#endif
