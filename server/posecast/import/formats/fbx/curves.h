// Reads and evaluates FBX animation curves, with their tangents and their extrapolation.
#pragma once

#include <cstdint>
#include <vector>

#include "posecast/import/formats/fbx/scene.h"
#include "posecast/import/model/model.h"

namespace posecast::fbx {

// An AnimationCurve object: one number as a function of time, in seconds.
class KeyCurve {
 public:
  // The interpolation over a *span*, which here is the interval from one key to the next. kHeld and kNext are both
  // constant: kHeld has the earlier key's value, and kNext the later key's.
  enum class Span : uint8_t { kHeld, kNext, kLinear, kCubic };

  // The tangent on one side of a key. Its slope is in units of value per second.
  struct Tangent {
    double slope = 0;
    double weight = 1.0 / 3;  // How far the tangent's handle reaches, as a fraction of the span's duration.
  };

  struct Key {
    double time = 0;
    double value = 0;
    Span span = Span::kLinear;  // The interpolation from this key to the next.
    Tangent in;
    Tangent out;
  };

  static absl::StatusOr<KeyCurve> Read(const Scene& scene, const Object& object);

  // Returns the value at `time`. The curve must have a key.
  double At(double time, StepSide side) const;

  const std::vector<Key>& keys() const { return keys_; }
  // Whether the curve is constant before its first key and after its last.
  bool has_constant_extrapolation() const { return before_.kind == kHold && after_.kind == kHold; }

 private:
  // The kinds of extrapolation outside the keys, by FBX's letters. Plain repetition is 'R'.
  static constexpr char kHold = 'C';        // Stays at the end key's value.
  static constexpr char kKeepSlope = 'K';   // Continues linearly.
  static constexpr char kMirror = 'M';      // Repeats, alternately backwards and forwards.
  static constexpr char kAccumulate = 'A';  // Repeats, with each cycle starting at the last one's end value.
  // How the curve continues before its first key, or after its last.
  struct Extrapolation {
    char kind = kHold;
    double repeats = 0;  // The number of cycles, which may be infinite.
  };

  static Extrapolation ReadExtrapolation(const Record& record);
  // These evaluate the curve inside and outside the range of its keys. `nudge` is a tiny time offset, whose sign
  // chooses the value before or after a step.
  double Interpolate(double time, double nudge) const;
  double Extrapolate(double time, double nudge) const;

  std::vector<Key> keys_;
  Extrapolation before_;
  Extrapolation after_;
};

}  // namespace posecast::fbx
