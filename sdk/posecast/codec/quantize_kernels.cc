// SIMD kernels that quantize poses to integers, and dequantize them.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "posecast/codec/quantize_kernels.cc"
#include <array>
#include <cstring>
#include <vector>

#include <hwy/foreach_target.h>

#include "posecast/base/assert.h"
#include "posecast/base/per_thread.h"
#include "posecast/codec/channel_lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace posecast::wire::HWY_NAMESPACE {
namespace {

// Storage for one SIMD vector of floats, aligned so that a std::vector of them can be scratch memory.
struct alignas(64) AlignedVector {
  std::array<float, kLanes> lanes;
};

// Converts Rodrigues parameters to quaternions, as FromRodrigues does.
HWY_INLINE Quaternions RotationsOf(const Vectors& p) {
  const Floats square = hn::MulAdd(p.x, p.x, hn::MulAdd(p.y, p.y, hn::MulAdd(p.z, p.z, Splat(1.0f))));
  const Floats scale = Splat(2.0f) / square;
  return {p.x * scale, p.y * scale, p.z * scale, scale - Splat(1.0f)};
}

// Converts each lane, taken as a signed integer, to a float.
HWY_INLINE Floats AsFloats(Words whole) { return hn::ConvertTo(kFloat, AsInts(whole)); }

// Rounds `units` to integers, but returns `predicted` in the lanes where that is close enough, since it costs fewer
// bits. Close enough is within rounding's own worst error: half the diagonal of a unit cube.
HWY_INLINE Vectors RoundOrPredict(const Vectors& units, const Vectors& predicted) {
  const Vectors off{units.x - predicted.x, units.y - predicted.y, units.z - predicted.z};
  const auto is_near_enough = hn::MulAdd(off.x, off.x, hn::MulAdd(off.y, off.y, off.z * off.z)) <= Splat(0.75f);
  return {hn::IfThenElse(is_near_enough, predicted.x, hn::Round(units.x)),
          hn::IfThenElse(is_near_enough, predicted.y, hn::Round(units.y)),
          hn::IfThenElse(is_near_enough, predicted.z, hn::Round(units.z))};
}

// A block of kLanes joints of kLanes poses, transposed so that each SIMD vector holds one joint with a pose in each
// lane. For each joint it has the rotation, the quantization step and the quantized values.
class Tile {
 public:
  // Loads the joints from `first` on. Lanes without a pose repeat the last pose.
  HWY_INLINE Tile(const internal::PoseShape& shape, std::span<const QuantizeJob> poses, int first) {
    const auto pose = [&](int lane) -> const QuantizeJob& { return poses[HWY_MIN(lane, std::ssize(poses) - 1)]; };
    for (int row = 0; row < 4; ++row)
      Fill(row, [&](int lane) HWY_ATTR { return Load(pose(lane).pose + row * shape.stride + first); });
    for (int axis = 0; axis < 3; ++axis) {
      Fill(kValueRow + axis, [&](int lane) HWY_ATTR {
        const TripleChannels& triples = *pose(lane).triples;
        return AsFloats(Channels(triples, axis * triples.stride() + first).predicted());
      });
    }
    Fill(kStepRow, [&](int lane) HWY_ATTR { return Load(pose(lane).steps + first); });
  }

  HWY_INLINE Quaternions rotation(int joint) const { return LoadQuaternions(at(joint, 0), kLanes); }
  HWY_INLINE Floats step(int joint) const { return Load(at(joint, kStepRow)); }
  // Returns the joint's quantized values, which are the predictions until set_values replaces them.
  HWY_INLINE Vectors values(int joint) const { return LoadVectors(at(joint, kValueRow), kLanes); }
  HWY_INLINE void set_values(int joint, const Vectors& units) { Store(units, at(joint, kValueRow), kLanes); }

  // Transposes the integers back, and stores them in each pose's rows from joint `first` on.
  HWY_INLINE void WriteValues(std::span<const QuantizeJob> poses, int first) const {
    for (int axis = 0; axis < 3; ++axis) {
      Transpose([&](int joint) HWY_ATTR { return Load(at(joint, kValueRow + axis)); },
                [&](int lane, Floats units) HWY_ATTR {
                  if (lane >= std::ssize(poses)) return;
                  const ValueRows& rows = poses[lane].values;
                  hn::StoreU(hn::NearestInt(units), kInt, rows.first + axis * rows.stride + first);
                });
    }
  }

 private:
  // Each joint has kRows vectors: four for its rotation, three for its quantized values, and one for its step.
  static constexpr int kValueRow = 4;
  static constexpr int kStepRow = 7;
  static constexpr int kRows = 8;

  float* at(int joint, int row) { return lines_.data() + (joint * kRows + row) * kLanes; }
  const float* at(int joint, int row) const { return lines_.data() + (joint * kRows + row) * kLanes; }

  // Fills `row` of every joint. `read(lane)` returns that row of one pose, with a joint in each lane.
  template <typename Read>
  HWY_INLINE void Fill(int row, Read read) {
    Transpose(read, [&](int joint, Floats line) HWY_ATTR { Store(line, at(joint, row)); });
  }

  alignas(64) std::array<float, kLanes * kRows * kLanes> lines_;
};

// Quantizes one joint's rotation in every lane. Each joint compensates for its parent's rounding error, so that angular
// errors do not accumulate down a limb. `errors` holds each joint's rounding error as a quaternion, in four vectors.
HWY_INLINE void QuantizeJoint(const Joint& joint, int index, Tile& tile, float* errors) {
  const int own = index % kLanes;
  Quaternions wanted = tile.rotation(own);
  if (joint.parent != kNoJoint) wanted = Multiply(LoadQuaternions(errors + 4 * kLanes * joint.parent, kLanes), wanted);
  const glm::quat& rest = joint.rest.rotation;
  wanted = Multiply({Splat(-rest.x), Splat(-rest.y), Splat(-rest.z), Splat(rest.w)}, wanted);

  // This computes ToRodrigues, divided by the step.
  const Floats step = tile.step(own);
  const Floats scale = hn::CopySignToAbs(Splat(1.0f), wanted.w) / hn::MulAdd(hn::Abs(wanted.w), step, step);
  const Vectors units = Scale(Vectors{wanted.x, wanted.y, wanted.z}, hn::IfThenElseZero(step > Splat(0.0f), scale));
  const Vectors values = RoundOrPredict(units, tile.values(own));
  tile.set_values(own, values);
  Store(Multiply(RotationsOf(Scale(values, hn::Neg(step))), wanted), errors + 4 * kLanes * index, kLanes);
}

}  // namespace

void QuantizeRotations(const internal::PoseShape& shape, std::span<const QuantizeJob> poses) {
  POSECAST_ASSERT(poses.size() <= size_t{internal::kMaxLanes});
  static const PerThread<std::vector<AlignedVector>> scratch;
  std::vector<AlignedVector>& lines = scratch.Get();
  if (std::ssize(lines) < 4 * shape.joints) lines.resize(4 * shape.joints);
  auto* errors = reinterpret_cast<float*>(lines.data());
  const Joint* joints = shape.skeleton->joints().data();
  for (size_t done = 0; done < poses.size(); done += kLanes) {
    const std::span<const QuantizeJob> some = poses.subspan(done, HWY_MIN(size_t{kLanes}, poses.size() - done));
    for (int first = 0; first < shape.joints; first += kLanes) {
      Tile tile(shape, some, first);
      for (int joint = first; joint < HWY_MIN(first + kLanes, shape.joints); ++joint)
        QuantizeJoint(joints[joint], joint, tile, errors);
      tile.WriteValues(some, first);
    }
  }
}

int QuantizeVectors(const internal::PoseShape& shape, const float* pose, int first_row, const float* steps,
                    ValueRows values) {
  const bool is_scale = first_row == internal::kScaleRow;
  const int joints = is_scale ? shape.scaled : shape.translated;
  const int pose_stride = is_scale && shape.has_uniform_scale() ? 0 : shape.stride;
  const float* rest = shape.skeleton->rest_rows() + first_row * shape.stride;
  pose += first_row * shape.stride;
  Ints end = Int(0);
  for (int joint = 0; joint < joints; joint += kLanes) {
    const Floats step = Load(steps + joint);
    const auto counts = hn::And(step > Splat(0.0f), hn::FirstN(kFloat, HWY_MIN(joints - joint, kLanes)));
    Ints any = Int(0);
    for (int axis = 0; axis < 3; ++axis) {
      const Floats change = Load(pose + axis * pose_stride + joint) - Load(rest + axis * shape.stride + joint);
      const Ints units = hn::NearestInt(hn::IfThenElseZero(counts, change / step));
      hn::StoreU(units, kInt, values.first + axis * values.stride + joint);
      any = any | units;
    }
    end = hn::IfThenElse(any == Int(0), end, hn::Iota(kInt, joint + 1));
  }
  return hn::GetLane(hn::MaxOfLanes(kInt, end));
}

void RestoreRotations(const Skeleton& skeleton, const TripleChannels& triples, const float* steps, Transform* pose) {
  const int joints = skeleton.size();
  const int stride = triples.stride();
  for (int first = 0; first < joints; first += kLanes) {
    const auto row = [&](int axis) HWY_ATTR {
      return hn::ConvertTo(kFloat, hn::Load(kInt, triples.values() + axis * stride + first));
    };
    const Quaternions q = Multiply(LoadQuaternions(skeleton.rest_rows() + first, internal::RowStride(joints)),
                                   RotationsOf(Scale(Vectors{row(0), row(1), row(2)}, Load(steps + first))));
    alignas(64) std::array<float, 4 * kLanes> rotations;
    static_assert(offsetof(glm::quat, x) == 0, "glm has been told to keep w first");
    hn::StoreInterleaved4(q.x, q.y, q.z, q.w, kFloat, rotations.data());
    for (int lane = 0; lane < HWY_MIN(kLanes, joints - first); ++lane)
      std::memcpy(static_cast<void*>(&pose[first + lane].rotation), &rotations[4 * lane], sizeof(glm::quat));
  }
}

}  // namespace posecast::wire::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace posecast::wire {

HWY_EXPORT(QuantizeRotations);
HWY_EXPORT(QuantizeVectors);
HWY_EXPORT(RestoreRotations);

void QuantizeRotations(const internal::PoseShape& shape, std::span<const QuantizeJob> poses) {
  HWY_DYNAMIC_DISPATCH(QuantizeRotations)(shape, poses);
}

int QuantizeVectors(const internal::PoseShape& shape, const float* pose, int first_row, const float* steps,
                    ValueRows values) {
  return HWY_DYNAMIC_DISPATCH(QuantizeVectors)(shape, pose, first_row, steps, values);
}

void RestoreRotations(const Skeleton& skeleton, const TripleChannels& triples, const float* steps, Transform* pose) {
  HWY_DYNAMIC_DISPATCH(RestoreRotations)(skeleton, triples, steps, pose);
}

}  // namespace posecast::wire
#endif
