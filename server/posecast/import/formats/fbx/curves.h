#pragma once

#include <cstdint>
#include <vector>

#include "posecast/import/formats/fbx/scene.h"
#include "posecast/import/model/model.h"

namespace posecast::fbx {

// One number over time, in seconds.
class KeyCurve {
 public:
  enum class Span : uint8_t { kHeld, kNext, kLinear, kCubic };

  struct Tangent {
    double slope = 0;
    double weight = 1.0 / 3;  // How far its handle reaches, as a share of its span.
  };

  struct Key {
    double time = 0;
    double value = 0;
    Span span = Span::kLinear;  // To the next.
    Tangent in;
    Tangent out;
  };

  static absl::StatusOr<KeyCurve> Read(const Scene& scene, const Object& object);

  // It must have a key.
  double At(double time, Side side) const;

  const std::vector<Key>& keys() const { return keys_; }
  bool holds_its_ends() const { return before_.kind == kHold && after_.kind == kHold; }

 private:
  // What it does outside its keys, by FBX's letters.
  static constexpr char kHold = 'C';
  static constexpr char kKeepSlope = 'K';
  static constexpr char kMirror = 'M';
  static constexpr char kAccumulate = 'A';
  struct Beyond {
    char kind = kHold;
    double repeats = 0;
  };

  static Beyond ReadBeyond(const Record& record);
  double Inside(double time, double nudge) const;
  double Outside(double time, double nudge) const;

  std::vector<Key> keys_;
  Beyond before_;
  Beyond after_;
};

}  // namespace posecast::fbx
