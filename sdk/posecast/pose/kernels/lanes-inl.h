// SIMD math on 3D vectors and quaternions, with one joint, or one character, in each lane. Included once for each
// instruction set.
#if defined(POSECAST_POSE_LANES_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef POSECAST_POSE_LANES_INL_H_
#undef POSECAST_POSE_LANES_INL_H_
#else
#define POSECAST_POSE_LANES_INL_H_
#endif

#include <array>

#include <hwy/highway.h>

#include "posecast/pose/kernels/rows.h"

HWY_BEFORE_NAMESPACE();
namespace posecast::internal::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Highway's tag and SIMD type for floats. A Floats has kLanes lanes, which depends on the instruction set.
using FloatTag = hn::CappedTag<float, kMaxLanes>;
using Floats = hn::Vec<FloatTag>;
constexpr FloatTag kFloat;
constexpr int kLanes = static_cast<int>(hn::MaxLanes(kFloat));

// Broadcasts `value` to every lane.
HWY_INLINE Floats Splat(float value) { return hn::Set(kFloat, value); }
HWY_INLINE Floats Load(const float* from) { return hn::LoadU(kFloat, from); }
HWY_INLINE void Store(Floats value, float* to) { hn::StoreU(value, kFloat, to); }

// Loads kLanes 16-bit integers, and converts them to floats.
HWY_INLINE Floats Load(const int16_t* from) {
  const auto narrow = hn::LoadU(hn::Rebind<int16_t, FloatTag>(), from);
  return hn::ConvertTo(kFloat, hn::PromoteTo(hn::Rebind<int32_t, FloatTag>(), narrow));
}

// A 3D vector in each lane.
struct Vectors {
  Floats x, y, z;
};

// A quaternion in each lane.
struct Quaternions {
  Floats x, y, z, w;
};

HWY_INLINE Vectors Splat(const glm::vec3& v) { return {Splat(v.x), Splat(v.y), Splat(v.z)}; }

// LoadVectors, LoadQuaternions and the two Stores below use one row for each component, `stride` numbers apart.
HWY_INLINE Vectors LoadVectors(const float* from, int stride) {
  return {Load(from), Load(from + stride), Load(from + 2 * stride)};
}

template <typename Number>
HWY_INLINE Quaternions LoadQuaternions(const Number* from, int stride) {
  return {Load(from), Load(from + stride), Load(from + 2 * stride), Load(from + 3 * stride)};
}

HWY_INLINE void Store(const Vectors& v, float* to, int stride) {
  Store(v.x, to);
  Store(v.y, to + stride);
  Store(v.z, to + 2 * stride);
}

HWY_INLINE void Store(const Quaternions& q, float* to, int stride) {
  Store(Vectors{q.x, q.y, q.z}, to, stride);
  Store(q.w, to + 3 * stride);
}

HWY_INLINE Vectors Scale(const Vectors& v, Floats s) { return {v.x * s, v.y * s, v.z * s}; }
HWY_INLINE Quaternions Scale(const Quaternions& q, Floats s) { return {q.x * s, q.y * s, q.z * s, q.w * s}; }

// These return the first argument times `s`, plus `sum`.
HWY_INLINE Vectors ScaleAdd(const Vectors& v, Floats s, const Vectors& sum) {
  return {hn::MulAdd(v.x, s, sum.x), hn::MulAdd(v.y, s, sum.y), hn::MulAdd(v.z, s, sum.z)};
}

HWY_INLINE Quaternions ScaleAdd(const Quaternions& q, Floats s, const Quaternions& sum) {
  return {hn::MulAdd(q.x, s, sum.x), hn::MulAdd(q.y, s, sum.y), hn::MulAdd(q.z, s, sum.z), hn::MulAdd(q.w, s, sum.w)};
}

HWY_INLINE Floats Dot(const Quaternions& a, const Quaternions& b) {
  return hn::MulAdd(a.x, b.x, a.y * b.y) + hn::MulAdd(a.z, b.z, a.w * b.w);
}

HWY_INLINE Vectors Cross(const Vectors& a, const Vectors& b) {
  return {hn::NegMulAdd(a.z, b.y, a.y * b.z), hn::NegMulAdd(a.x, b.z, a.z * b.x), hn::NegMulAdd(a.y, b.x, a.x * b.y)};
}

HWY_INLINE Quaternions Multiply(const Quaternions& a, const Quaternions& b) {
  return {hn::NegMulAdd(a.z, b.y, hn::MulAdd(a.y, b.z, hn::MulAdd(a.x, b.w, a.w * b.x))),
          hn::NegMulAdd(a.x, b.z, hn::MulAdd(a.z, b.x, hn::MulAdd(a.y, b.w, a.w * b.y))),
          hn::NegMulAdd(a.y, b.x, hn::MulAdd(a.x, b.y, hn::MulAdd(a.z, b.w, a.w * b.z))),
          hn::NegMulAdd(a.z, b.z, hn::NegMulAdd(a.y, b.y, hn::NegMulAdd(a.x, b.x, a.w * b.w)))};
}

HWY_INLINE Vectors Rotate(const Quaternions& q, const Vectors& v) {
  const Vectors axis{q.x, q.y, q.z};
  const Vectors side = Cross(axis, v);
  return ScaleAdd(ScaleAdd(side, q.w, Cross(axis, side)), Splat(2.0f), v);
}

HWY_INLINE Quaternions Normalize(const Quaternions& q) {
  const Floats square = Dot(q, q);
#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX3_DL
  // This estimate has 14 bits, so one Newton step reaches a float's precision. Other targets' are too coarse.
  const Floats estimate = hn::ApproximateReciprocalSqrt(square);
  return Scale(q, estimate * hn::NegMulAdd(Splat(0.5f) * square, estimate * estimate, Splat(1.5f)));
#else
  return Scale(q, Splat(1.0f) / hn::Sqrt(square));
#endif
}

// Returns `weight`, which must not be negative, negated in the lanes where `dot` is negative.
HWY_INLINE Floats MatchSign(Floats weight, Floats dot) { return hn::CopySignToAbs(weight, dot); }

// Transposes the square matrix whose kLanes rows `read(i)` gives, and passes each new row to `write(i, row)`.
template <typename Read, typename Write>
HWY_INLINE void Transpose(Read read, Write write) {
  std::array<Floats, kLanes> rows;
#pragma GCC unroll 16
  for (int i = 0; i < kLanes; ++i) rows[i] = read(i);
#if HWY_TARGET != HWY_SCALAR
  // Each round rotates the bits of an element's (row, lane) index by one.
#pragma GCC unroll 4
  for (int width = 1; width < kLanes; width *= 2) {
    std::array<Floats, kLanes> next;
#pragma GCC unroll 8
    for (int i = 0; i < kLanes / 2; ++i) {
      next[i] = hn::ConcatEven(kFloat, rows[2 * i + 1], rows[2 * i]);
      next[i + kLanes / 2] = hn::ConcatOdd(kFloat, rows[2 * i + 1], rows[2 * i]);
    }
#pragma GCC unroll 16
    for (int i = 0; i < kLanes; ++i) rows[i] = next[i];
  }
#endif
#pragma GCC unroll 16
  for (int i = 0; i < kLanes; ++i) write(i, rows[i]);
}

}  // namespace posecast::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
