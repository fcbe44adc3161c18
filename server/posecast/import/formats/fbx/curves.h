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
  // How the value goes from one key to the next. kHeld keeps the first key's value, and kNext jumps at once to the next
  // key's.
  enum class Span : uint8_t { kHeld, kNext, kLinear, kCubic };

  struct Tangent {
    double slope = 0;
    double weight = 1.0 / 3;  // How far the tangent's handle reaches, as a share of the span's time.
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
  bool holds_its_ends() const { return before_.kind == kHold && after_.kind == kHold; }

 private:
  // The kinds of extrapolation outside the keys, by FBX's letters. Plain repetition is 'R'.
  static constexpr char kHold = 'C';
  static constexpr char kKeepSlope = 'K';
  static constexpr char kMirror = 'M';
  static constexpr char kAccumulate = 'A';
  struct Extrapolation {
    char kind = kHold;
    double repeats = 0;
  };

  static Extrapolation ReadExtrapolation(const Record& record);
  // In both, `nudge` is a tiny signed time that chooses the side of a step.
  double Interpolate(double time, double nudge) const;
  double Extrapolate(double time, double nudge) const;

  std::vector<Key> keys_;
  Extrapolation before_;
  Extrapolation after_;
};

}  // namespace posecast::fbx
