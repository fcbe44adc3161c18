#include "posecast/import/formats/fbx/curves.h"

#include <cmath>

#include "posecast/base/assert.h"
#include "posecast/base/status_macros.h"
#include "posecast/import/text.h"
#include "posecast/pose/clip.h"

namespace posecast::fbx {
namespace {

using Key = KeyCurve::Key;
using Span = KeyCurve::Span;

// The bits of a key's KeyAttrFlags that matter here.
enum KeyFlag : uint32_t {
  kConstant = 0x2,
  kCubic = 0x8,
  kTakesNext = 0x100,           // A constant key takes the next key's value instead of its own.
  kTcb = 0x200,                 // Tangents come from tension, continuity and bias.
  kUser = 0x400,                // The file stores the tangents' slopes. Without this or kTcb, they are automatic.
  kFlatBesideEqual = 0x1000,    // An automatic tangent is flat if a neighbouring key has the same value.
  kTimeIndependent = 0x2000,    // An automatic tangent is the slope from the previous key to the next.
  kNoOvershoot = 0x4000,        // An automatic tangent is clamped, so that the curve does not overshoot.
  kWeightedOut = 0x1000000,     // This key's outgoing tangent has a weight.
  kWeightedNextIn = 0x2000000,  // The next key's incoming tangent has a weight.
};

// Describes the interpolation from a key to the next. A run of consecutive keys shares one set of attributes.
struct KeyAttributes {
  bool Has(KeyFlag flag) const { return (flags & flag) != 0; }
  // Returns `data[index]` as a float. With kUser, the floats are this key's outgoing slope and the next key's incoming
  // slope. With kTcb, they are tension, continuity and bias. Otherwise they are the biases of automatic tangents.
  double Number(size_t index) const {
    const auto number = std::bit_cast<float>(data[index]);
    return std::isfinite(number) ? number : 0;
  }
  // Returns the weight of the tangent that `flag` names, or the default if that tangent is not weighted.
  double Weight(KeyFlag flag) const {
    const uint32_t parts = flag == kWeightedOut ? data[2] & 0xffff : data[2] >> 16;
    return Has(flag) ? std::min(parts / 10'000.0, 1.0) : 1.0 / 3;
  }

  uint32_t flags = 0;
  std::array<uint32_t, 4> data{};
};

double SlopeBetween(const Key& from, const Key& to) {
  return to.time > from.time ? (to.value - from.value) / (to.time - from.time) : 0;
}

// Computes the slope of an automatic tangent, which files do not store. A key at either end stands in for its missing
// neighbour.
double AutomaticSlope(const Key& previous, const Key& key, const Key& next, const KeyAttributes& attributes,
                      double bias) {
  const bool is_end = !(previous.time < key.time && key.time < next.time);
  const bool is_beside_equal =
      (previous.time < key.time && previous.value == key.value) || (key.time < next.time && key.value == next.value);
  if ((attributes.Has(kFlatBesideEqual) && is_beside_equal) || (attributes.Has(kNoOvershoot) && is_end)) return 0;

  double slope = SlopeBetween(previous, next);
  if (!attributes.Has(kTimeIndependent)) {
    const double in = is_end ? slope : SlopeBetween(previous, key);
    const double out = is_end ? slope : SlopeBetween(key, next);
    if (!is_end) slope = (slope + glm::mix(in, out, (key.time - previous.time) / (next.time - previous.time))) / 2;
    const double pull = (bias > 0 ? out : in) - slope;
    slope += pull * std::abs(bias) / 100;
    // A bias of over 500% makes the tangent steepen quadratically.
    const double excess = std::max(std::abs(bias) / 100 - 5, 0.0);
    slope += 40 * excess * excess * glm::sign(std::abs(pull) > 1e-5 ? pull : bias);
  }
  if (!attributes.Has(kNoOvershoot)) return slope;
  const double sign = slope < 0 ? -1 : 1;
  const auto most = [&](double chord, double weight) { return weight > 0 ? std::max(sign * chord / weight, 0.0) : 0; };
  return sign * std::min({sign * slope, most(SlopeBetween(previous, key), key.in.weight),
                          most(SlopeBetween(key, next), key.out.weight)});
}

// Sets the slopes of a Kochanek-Bartels key, from its tension, continuity and bias.
void SetTcbSlopes(const Key& previous, Key& key, const Key& next, const KeyAttributes& attributes) {
  const double scale = (1 - attributes.Number(0)) / (&previous == &key || &next == &key ? 1 : 2);
  const double continuity = attributes.Number(1);
  const double in = SlopeBetween(previous, key) * (1 + attributes.Number(2));
  const double out = SlopeBetween(key, next) * (1 - attributes.Number(2));
  key.in.slope = scale * (in * (1 - continuity) + out * (1 + continuity));
  key.out.slope = scale * (in * (1 + continuity) + out * (1 - continuity));
}

// Sets the interpolation and the tangents of the span that follows the key at `index`.
void SetInterpolation(std::vector<Key>& keys, size_t index, const KeyAttributes& attributes) {
  Key& key = keys[index];
  const Key& previous = keys[index > 0 ? index - 1 : 0];
  Key& next = keys[std::min(index + 1, keys.size() - 1)];
  KeyCurve::Tangent next_in{attributes.Number(1), attributes.Weight(kWeightedNextIn)};
  if (attributes.Has(kConstant)) {
    key.span = attributes.Has(kTakesNext) ? Span::kNext : Span::kHeld;
    next_in = {};
  } else if (!attributes.Has(kCubic)) {
    key.out.slope = SlopeBetween(key, next);
    next_in = {key.out.slope};
  } else {
    key.span = Span::kCubic;
    key.out = {attributes.Number(0), attributes.Weight(kWeightedOut)};
    if (attributes.Has(kTcb)) {
      SetTcbSlopes(previous, key, next, attributes);
      next_in = {};
    } else if (!attributes.Has(kUser)) {
      key.in.slope = AutomaticSlope(previous, key, next, attributes, -key.in.slope);
      key.out.slope = AutomaticSlope(previous, key, next, attributes, key.out.slope);
    }
  }
  if (&next != &key) next.in = next_in;
}

// Evaluates a cubic Bezier curve whose first control point is 0.
double Bezier(double second, double third, double fourth, double t) {
  const double rest = 1 - t;
  return 3 * rest * t * (rest * second + t * third) + t * t * t * fourth;
}

// Evaluates the cubic curve from the key `from` to the key `to`, at the fraction `share` of the time between them.
double EvaluateCubic(const Key& from, const Key& to, double share) {
  double t = share;
  if (from.out.weight != 1.0 / 3 || to.in.weight != 1.0 / 3) {
    // Weighted tangents make time a Bezier curve too, so find its parameter by bisection.
    t = 0;
    for (int bit = 1; bit <= 40; ++bit) {
      const double further = t + std::ldexp(1.0, -bit);
      if (Bezier(from.out.weight, 1 - to.in.weight, 1, further) <= share) t = further;
    }
  }
  const double seconds = to.time - from.time;
  const double rise = to.value - from.value;
  return from.value +
         Bezier(from.out.slope * from.out.weight * seconds, rise - to.in.slope * to.in.weight * seconds, rise, t);
}

}  // namespace

absl::StatusOr<KeyCurve> KeyCurve::Read(const Scene& scene, const Object& object) {
  const Record& record = *object.record;
  POSECAST_ASSIGN(const std::vector<int64_t> times, record["KeyTime"].Integers());
  POSECAST_ASSIGN(const std::vector<double> values, record["KeyValueFloat"].Numbers());
  POSECAST_ASSIGN(const std::vector<int64_t> flags, record["KeyAttrFlags"].Integers());
  POSECAST_ASSIGN(const std::vector<int64_t> runs, record["KeyAttrRefCount"].Integers());
  POSECAST_ASSIGN(const std::vector<uint32_t> data, record["KeyAttrDataFloat"].FloatBits(scene.container().version));
  if (values.size() != times.size() || runs.size() != flags.size() || data.size() != 4 * flags.size())
    return Invalid("an animation curve's arrays do not match in length");
  if (!std::ranges::is_sorted(times)) return Invalid("an animation curve has key times that go backwards");

  KeyCurve curve;
  curve.before_ = ReadExtrapolation(record["Pre-Extrapolation"]);
  curve.after_ = ReadExtrapolation(record["Post-Extrapolation"]);
  curve.keys_.resize(times.size());
  const double ticks_per_second = scene.ticks_per_second();
  for (size_t i = 0; i < times.size(); ++i)
    curve.keys_[i] = {static_cast<double>(times[i]) / ticks_per_second, values[i]};
  size_t key = 0;
  for (size_t run = 0; run < runs.size(); ++run) {
    KeyAttributes attributes{static_cast<uint32_t>(flags[run])};
    std::copy_n(&data[4 * run], attributes.data.size(), attributes.data.begin());
    for (int64_t i = 0; i < runs[run] && key < times.size(); ++i) SetInterpolation(curve.keys_, key++, attributes);
  }
  if (key < times.size()) return Invalid("an animation curve has keys that do not say how to interpolate");

  // Baked files key every channel on every frame, so keep only the two ends of a constant curve.
  const auto is_level = [&](const Key& each) {
    return each.value == values[0] && each.in.slope == 0 && each.out.slope == 0;
  };
  if (!times.empty() && std::ranges::all_of(curve.keys_, is_level))
    curve.keys_ =
        times.size() > 1 ? std::vector{curve.keys_.front(), curve.keys_.back()} : std::vector{curve.keys_.front()};
  return curve;
}

KeyCurve::Extrapolation KeyCurve::ReadExtrapolation(const Record& record) {
  const Record& type = record["Type"];
  const char kind = type.Text().empty() ? static_cast<char>(type.Integer()) : type.Text().front();
  if (kind != kKeepSlope && kind != kMirror && kind != kAccumulate && kind != 'R') return {};
  const double repeats = record["Repetition"].Number();
  return {kind, repeats >= 0 ? repeats : HUGE_VAL};
}

double KeyCurve::At(double time, StepSide side) const {
  POSECAST_ASSERT(!keys_.empty());
  // The caller's time may have been rounded to a float, so the tolerance grows with it.
  const double nudge = (side == StepSide::kAfter ? 1 : -1) * std::max(kTimeTolerance, 1.2e-7 * std::abs(time));
  const bool is_outside = time + nudge < keys_.front().time || time + nudge > keys_.back().time;
  return is_outside ? Extrapolate(time, nudge) : Interpolate(time, nudge);
}

double KeyCurve::Interpolate(double time, double nudge) const {
  const auto to = std::ranges::upper_bound(keys_, time + nudge, {}, &Key::time);
  if (to == keys_.begin()) return to->value;
  const Key& from = to[-1];
  if (to == keys_.end() || from.span == Span::kHeld) return from.value;
  if (from.span == Span::kNext) return to->value;
  const double share = std::clamp((time - from.time) / (to->time - from.time), 0.0, 1.0);
  return from.span == Span::kLinear ? from.value + (to->value - from.value) * share : EvaluateCubic(from, *to, share);
}

double KeyCurve::Extrapolate(double time, double nudge) const {
  const Key& first = keys_.front();
  const Key& last = keys_.back();
  const bool is_before = time + nudge < first.time;
  const auto [kind, repeats] = is_before ? before_ : after_;
  const Key& end = is_before ? first : last;
  const double period = last.time - first.time;
  if (kind == kHold || period < kTimeTolerance) return end.value;
  if (kind == kKeepSlope) return end.value + (time - end.time) * (is_before ? first.out : last.in).slope;

  const double loop = std::clamp(std::floor((time + nudge - first.time) / period), -repeats, repeats);
  const double within = time - loop * period;
  if (kind == kMirror && std::fmod(loop, 2) != 0) return Interpolate(first.time + last.time - within, -nudge);
  return Interpolate(within, nudge) + (kind == kAccumulate ? loop * (last.value - first.value) : 0);
}

}  // namespace posecast::fbx
