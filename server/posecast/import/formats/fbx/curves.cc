#include "posecast/import/formats/fbx/curves.h"

#include <cmath>

#include "posecast/base/status_macros.h"
#include "posecast/import/formats/reading.h"
#include "posecast/pose/clip.h"

namespace posecast::fbx {
namespace {

using Key = KeyCurve::Key;
using Span = KeyCurve::Span;

enum KeyFlag : uint32_t {
  kConstant = 0x2,
  kCubic = 0x8,
  kTakesNext = 0x100,  // Of a constant one.
  kTcb = 0x200,
  kUser = 0x400,
  kFlatBesideEqual = 0x1000,
  kTimeIndependent = 0x2000,
  kNoOvershoot = 0x4000,
  kWeightedOut = 0x1000000,
  kWeightedNextIn = 0x2000000,
};

// What a key says of the span after it. Runs of keys share one.
struct Attributes {
  bool Has(KeyFlag flag) const { return (flags & flag) != 0; }
  // The slope going out and that coming into the next; or biases for automatic ones; or tension, continuity and bias.
  double Number(size_t index) const {
    const auto number = std::bit_cast<float>(data[index]);
    return std::isfinite(number) ? number : 0;
  }
  double Weight(KeyFlag flag) const {
    const uint32_t parts = flag == kWeightedOut ? data[2] & 0xffff : data[2] >> 16;
    return Has(flag) ? std::min(parts / 10'000.0, 1.0) : 1.0 / 3;
  }

  uint32_t flags = 0;
  std::array<uint32_t, 4> data{};
};

double Chord(const Key& from, const Key& to) {
  return to.time > from.time ? (to.value - from.value) / (to.time - from.time) : 0;
}

// Files do not store these. An end key is its own missing neighbour.
double AutomaticSlope(const Key& last, const Key& key, const Key& next, const Attributes& how, double bias) {
  const bool is_end = !(last.time < key.time && key.time < next.time);
  const bool is_beside_equal =
      (last.time < key.time && last.value == key.value) || (key.time < next.time && key.value == next.value);
  if ((how.Has(kFlatBesideEqual) && is_beside_equal) || (how.Has(kNoOvershoot) && is_end)) return 0;

  double slope = Chord(last, next);
  if (!how.Has(kTimeIndependent)) {
    const double in = is_end ? slope : Chord(last, key);
    const double out = is_end ? slope : Chord(key, next);
    if (!is_end) slope = (slope + glm::mix(in, out, (key.time - last.time) / (next.time - last.time))) / 2;
    const double pull = (bias > 0 ? out : in) - slope;
    slope += pull * std::abs(bias) / 100;
    // Past five times the pull, it runs off towards upright.
    const double excess = std::max(std::abs(bias) / 100 - 5, 0.0);
    slope += 40 * excess * excess * glm::sign(std::abs(pull) > 1e-5 ? pull : bias);
  }
  if (!how.Has(kNoOvershoot)) return slope;
  const double sign = slope < 0 ? -1 : 1;
  const auto most = [&](double chord, double weight) { return weight > 0 ? std::max(sign * chord / weight, 0.0) : 0; };
  return sign * std::min({sign * slope, most(Chord(last, key), key.in.weight), most(Chord(key, next), key.out.weight)});
}

// Kochanek and Bartels's.
void SetTcbSlopes(const Key& last, Key& key, const Key& next, const Attributes& how) {
  const double scale = (1 - how.Number(0)) / (&last == &key || &next == &key ? 1 : 2);
  const double continuity = how.Number(1);
  const double in = Chord(last, key) * (1 + how.Number(2));
  const double out = Chord(key, next) * (1 - how.Number(2));
  key.in.slope = scale * (in * (1 - continuity) + out * (1 + continuity));
  key.out.slope = scale * (in * (1 + continuity) + out * (1 - continuity));
}

void Shape(std::vector<Key>& keys, size_t index, const Attributes& how) {
  Key& key = keys[index];
  const Key& last = keys[index > 0 ? index - 1 : 0];
  Key& next = keys[std::min(index + 1, keys.size() - 1)];
  KeyCurve::Tangent next_in{how.Number(1), how.Weight(kWeightedNextIn)};
  if (how.Has(kConstant)) {
    key.span = how.Has(kTakesNext) ? Span::kNext : Span::kHeld;
    next_in = {};
  } else if (!how.Has(kCubic)) {
    key.out.slope = Chord(key, next);
    next_in = {key.out.slope};
  } else {
    key.span = Span::kCubic;
    key.out = {how.Number(0), how.Weight(kWeightedOut)};
    if (how.Has(kTcb)) {
      SetTcbSlopes(last, key, next, how);
      next_in = {};
    } else if (!how.Has(kUser)) {
      key.in.slope = AutomaticSlope(last, key, next, how, -key.in.slope);
      key.out.slope = AutomaticSlope(last, key, next, how, key.out.slope);
    }
  }
  if (&next != &key) next.in = next_in;
}

double Bezier(double second, double third, double fourth, double t) {
  const double rest = 1 - t;
  return 3 * rest * t * (rest * second + t * third) + t * t * t * fourth;
}

double OnCubic(const Key& from, const Key& to, double share) {
  double t = share;
  if (from.out.weight != 1.0 / 3 || to.in.weight != 1.0 / 3) {
    // Weights bend time too.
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
  curve.before_ = ReadBeyond(record["Pre-Extrapolation"]);
  curve.after_ = ReadBeyond(record["Post-Extrapolation"]);
  curve.keys_.resize(times.size());
  const double ticks_a_second = scene.ticks_a_second();
  for (size_t i = 0; i < times.size(); ++i)
    curve.keys_[i] = {static_cast<double>(times[i]) / ticks_a_second, values[i]};
  size_t key = 0;
  for (size_t run = 0; run < runs.size(); ++run) {
    Attributes how{static_cast<uint32_t>(flags[run])};
    std::copy_n(&data[4 * run], how.data.size(), how.data.begin());
    for (int64_t i = 0; i < runs[run] && key < times.size(); ++i) Shape(curve.keys_, key++, how);
  }
  if (key < times.size()) return Invalid("an animation curve has keys that do not say how to interpolate");

  // Baked files key every channel on every frame.
  const auto is_level = [&](const Key& each) {
    return each.value == values[0] && each.in.slope == 0 && each.out.slope == 0;
  };
  if (!times.empty() && std::ranges::all_of(curve.keys_, is_level))
    curve.keys_ =
        times.size() > 1 ? std::vector{curve.keys_.front(), curve.keys_.back()} : std::vector{curve.keys_.front()};
  return curve;
}

KeyCurve::Beyond KeyCurve::ReadBeyond(const Record& record) {
  const Record& type = record["Type"];
  const char kind = type.Text().empty() ? static_cast<char>(type.Integer()) : type.Text().front();
  if (kind != kKeepSlope && kind != kMirror && kind != kAccumulate && kind != 'R') return {};
  const double repeats = record["Repetition"].Number();
  return {kind, repeats >= 0 ? repeats : HUGE_VAL};
}

double KeyCurve::At(double time, Side side) const {
  // Times have been through floats.
  const double nudge = (side == Side::kAfter ? 1 : -1) * std::max(kTimeTolerance, 1.2e-7 * std::abs(time));
  const bool is_outside = time + nudge < keys_.front().time || time + nudge > keys_.back().time;
  return is_outside ? Outside(time, nudge) : Inside(time, nudge);
}

double KeyCurve::Inside(double time, double nudge) const {
  const auto to = std::ranges::upper_bound(keys_, time + nudge, {}, &Key::time);
  if (to == keys_.begin()) return to->value;
  const Key& from = to[-1];
  if (to == keys_.end() || from.span == Span::kHeld) return from.value;
  if (from.span == Span::kNext) return to->value;
  const double share = std::clamp((time - from.time) / (to->time - from.time), 0.0, 1.0);
  return from.span == Span::kLinear ? from.value + (to->value - from.value) * share : OnCubic(from, *to, share);
}

double KeyCurve::Outside(double time, double nudge) const {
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
  if (kind == kMirror && std::fmod(loop, 2) != 0) return Inside(first.time + last.time - within, -nudge);
  return Inside(within, nudge) + (kind == kAccumulate ? loop * (last.value - first.value) : 0);
}

}  // namespace posecast::fbx
