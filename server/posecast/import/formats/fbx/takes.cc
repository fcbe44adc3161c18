#include "posecast/import/formats/fbx/takes.h"

#include <cmath>
#include <set>

#include "posecast/base/assert.h"
#include "posecast/base/status_macros.h"
#include "posecast/diagnostics/names.h"
#include "posecast/import/text.h"
#include "posecast/rig/references.h"

namespace posecast::fbx {
namespace {

// KeyTimesOf() subdivides the interval between two keys of an angle, so that each piece turns by at most this much.
constexpr double kMaxDegreesBetweenKeys = 120;
constexpr double kMaxPiecesPerSpan = 4096;  // The limit on those pieces, for one interval.
constexpr double kMaxFrames = 1e6;          // The limit on the per-frame samples of a curve that extrapolates.

// Raises `base` to an exponent from 0 to 1, and keeps its sign. It uses square roots alone, so the result has the same
// bits on every machine.
double PortablePower(double base, double exponent) {
  POSECAST_ASSERT(exponent >= 0 && exponent <= 1);
  if (exponent >= 1) return base;
  double power = base < 0 && exponent > 0 ? -1 : 1;
  double root = std::abs(base);
  for (int bit = 0; bit < 40 && exponent > 0; ++bit) {
    root = std::sqrt(root);
    exponent *= 2;
    if (exponent >= 1) power *= root;
    exponent -= std::floor(exponent);
  }
  return power;
}

glm::dvec3 PortablePower(const glm::dvec3& base, double exponent) {
  return {PortablePower(base.x, exponent), PortablePower(base.y, exponent), PortablePower(base.z, exponent)};
}

// Blends `over`, the value of `layer`, onto `under`, the result of the layers below. `weight` is from 0 to 1.
glm::dvec3 BlendLayer(const Layer& layer, double weight, NodeProperties::Property property, const RotationOrder& order,
                      const glm::dvec3& under, const glm::dvec3& over) {
  if (layer.mode == Layer::Mode::kReplace) return over;
  const bool adds = layer.mode == Layer::Mode::kAdd;
  if (property == NodeProperties::kScaling && layer.multiplies_scales)
    return (adds ? under : PortablePower(under, 1 - weight)) * PortablePower(over, weight);
  if (property != NodeProperties::kRotation || !layer.composes_rotations)
    return under + (adds ? over : over - under) * weight;
  const glm::dquat from = FromEulerDegrees(under, order);
  const glm::dquat to = FromEulerDegrees(over, order);
  return ToEulerDegrees(PortableSlerp(from, adds ? from * to : to, weight), order);
}

// Reads the takes (animation stacks) of one scene. A curve that several takes use is read once.
class TakeReader {
 public:
  TakeReader(const Scene& scene, const std::map<const Object*, size_t>& nodes) : scene_(scene), nodes_(nodes) {}

  absl::StatusOr<Take> Read(const Object& stack) {
    Take take{.name = stack.name, .frame_rate = scene_.frame_rate()};
    const std::vector<const Object*> layers = stack.Children("AnimationLayer");
    const bool has_solo = std::ranges::any_of(layers, [](const Object* layer) { return layer->Number("Solo") != 0; });
    for (const Object* layer : layers) {
      const bool is_base = layer == layers.front();
      if (layer->Number("Mute") == 0 && (is_base || !has_solo || layer->Number("Solo") != 0))
        POSECAST_TRY(AddLayer(*layer, is_base, take));
    }
    const auto [start, stop] = TimeRangeOf(stack, take);
    take.start = start;
    take.duration = std::max(stop - start, 0.0);
    if (std::abs(start) <= 1e9 && take.duration <= kMaxClipSeconds) return take;
    return Invalid("take {} lasts longer than the limit of a day; export only its range", Quoted(take.name));
  }

 private:
  // Reads an AnimationCurveNode. `names` are the components to read, and `fallback` has the values for any that
  // `holder` omits.
  absl::StatusOr<Channel> ReadChannel(const Object& holder, std::span<const std::string_view> names,
                                      const glm::dvec3& fallback) {
    Channel channel{fallback};
    for (int i = 0; i < std::ssize(names); ++i) {
      channel.constants[i] = holder.Number(names[i], fallback[i]);
      if (!(std::abs(channel.constants[i]) <= kMaxDistance)) return Invalid("an animated property is not finite");
      const Object* object = holder.Child("AnimationCurve", names[i]);
      if (object == nullptr) continue;
      std::shared_ptr<const KeyCurve>& curve = curves_[object];
      if (curve == nullptr) {
        POSECAST_ASSIGN(KeyCurve read, KeyCurve::Read(scene_, *object));
        curve = std::make_shared<const KeyCurve>(std::move(read));
      }
      if (!curve->keys().empty()) channel.curves[i] = curve;
    }
    return channel;
  }

  // Adds the track of a blend shape's `channel` in the take's next layer. A malformed one is left out.
  void AddWeightTrack(const Object& holder, const Object& channel, Take& take) {
    constexpr std::array<std::string_view, 1> kPercent = {"d|DeformPercent"};
    if (absl::StatusOr<Channel> read = ReadChannel(holder, kPercent, glm::dvec3(0.0)); read.ok())
      take.weight_tracks[&channel].push_back({take.layers.size(), Take::kWeightProperty, *std::move(read)});
  }

  // Appends the AnimationLayer `object` and its tracks to `take`. The base layer ignores its blend mode, and overrides.
  absl::Status AddLayer(const Object& object, bool is_base, Take& take) {
    constexpr std::array<std::string_view, 1> kWeight = {"d|Weight"};
    constexpr std::array<std::string_view, 3> kAxes = {"d|X", "d|Y", "d|Z"};
    const double mode = object.Number("BlendMode");
    if (!(mode >= 0 && mode <= 2)) return Invalid("layer {} has a BlendMode that is unknown", Quoted(object.name));
    Layer layer{is_base ? Layer::Mode::kReplace : static_cast<Layer::Mode>(mode),
                {glm::dvec3(object.Number("Weight", 100))},
                object.Number("RotationAccumulationMode") == 0,
                object.Number("ScaleAccumulationMode") == 0};
    if (const Object* weight = object.Child("AnimationCurveNode", "Weight")) {
      POSECAST_ASSIGN(layer.weight_percent, ReadChannel(*weight, kWeight, layer.weight_percent.constants));
    }

    std::set<std::pair<size_t, NodeProperties::Property>> seen;
    for (const Object* holder : object.Children("AnimationCurveNode")) {
      for (const auto& [target, name] : holder->parents) {
        if (name == "DeformPercent") AddWeightTrack(*holder, *target, take);
        const auto node = nodes_.find(target);
        const auto* found = std::ranges::find(NodeProperties::kNames, name);
        const auto property = static_cast<NodeProperties::Property>(found - NodeProperties::kNames.begin());
        if (node == nodes_.end() || found == NodeProperties::kNames.end() ||
            !seen.emplace(node->second, property).second)
          continue;
        const glm::dvec3 own = target->Vector(name, glm::dvec3(property == NodeProperties::kScaling ? 1.0 : 0.0));
        POSECAST_ASSIGN(Channel channel, ReadChannel(*holder, kAxes, own));
        take.tracks[node->second].push_back({take.layers.size(), property, std::move(channel)});
      }
    }
    take.layers.push_back(std::move(layer));
    return absl::OkStatus();
  }

  // Returns the take's start and end in seconds. A file has three fields for this range, and not every exporter fills
  // in each. If all are empty, the range is that of the keys.
  std::pair<double, double> TimeRangeOf(const Object& stack, const Take& take) const {
    std::vector<std::pair<double, double>> ranges = {{stack.Number("LocalStart"), stack.Number("LocalStop")},
                                                     {stack.Number("ReferenceStart"), stack.Number("ReferenceStop")}};
    for (const Record& listed : scene_.container().root["Takes"].children) {
      if (listed.Text() == stack.name)
        ranges.emplace_back(listed["LocalTime"].Number(0), listed["LocalTime"].Number(1));
    }
    for (const auto& [start, stop] : ranges) {
      if (start != 0 || stop != 0) return {start / scene_.ticks_per_second(), stop / scene_.ticks_per_second()};
    }

    std::pair keyed(HUGE_VAL, -HUGE_VAL);
    for (const auto& [node, tracks] : take.tracks) {
      for (const Take::Track& track : tracks) {
        for (const std::shared_ptr<const KeyCurve>& curve : track.channel.curves) {
          if (curve != nullptr)
            keyed = {std::min(keyed.first, curve->keys().front().time),
                     std::max(keyed.second, curve->keys().back().time)};
        }
      }
    }
    return keyed.first <= keyed.second ? keyed : std::pair(0.0, 0.0);
  }

  const Scene& scene_;
  const std::map<const Object*, size_t>& nodes_;
  std::map<const Object*, std::shared_ptr<const KeyCurve>> curves_;
};

// Returns the times inside the take at which the curve must be sampled, in seconds from the take's start, ascending.
std::vector<float> KeyTimesOf(const KeyCurve& curve, bool is_angle, const Take& take) {
  std::vector<float> times;
  const auto add = [&](double time) {
    if (time > take.start && time < take.start + take.duration) times.push_back(static_cast<float>(time - take.start));
  };
  const std::vector<KeyCurve::Key>& keys = curve.keys();
  // Takes often share long curves, so skip to the last key before this take starts.
  auto key = std::ranges::lower_bound(keys, take.start, {}, &KeyCurve::Key::time);
  for (key -= key != keys.begin() ? 1 : 0; key != keys.end() && key->time < take.start + take.duration; ++key) {
    add(key->time);
    if (!is_angle || key + 1 == keys.end() || key->span < KeyCurve::Span::kLinear) continue;
    const auto pieces = static_cast<int>(
        std::min(std::ceil(std::abs(key[1].value - key->value) / kMaxDegreesBetweenKeys), kMaxPiecesPerSpan));
    for (int piece = 1; piece < pieces; ++piece) add(key->time + (key[1].time - key->time) * piece / pieces);
  }
  if (!curve.has_constant_extrapolation()) {
    const auto frames = static_cast<int>(std::min(take.duration * take.frame_rate, kMaxFrames));
    for (int frame = 1; frame <= frames; ++frame) add(take.start + frame / take.frame_rate);
  }
  std::ranges::sort(times);
  return times;
}

}  // namespace

glm::dvec3 Channel::At(double time, StepSide side) const {
  glm::dvec3 value = constants;
  for (int i = 0; i < 3; ++i) {
    if (curves[i] != nullptr) value[i] = curves[i]->At(time, side);
  }
  return value;
}

void Take::Apply(std::span<const Track> node_tracks, double time, StepSide side, NodeProperties& properties) const {
  for (const auto& [layer, property, channel] : node_tracks) {
    const double weight_percent = layers[layer].weight_percent.At(start + time, side).x;
    glm::dvec3& value = properties.vectors[property];
    value = BlendLayer(layers[layer], weight_percent > 0 ? std::min(weight_percent / 100, 1.0) : 0, property,
                       properties.order, value, channel.At(start + time, side));
  }
}

std::vector<float> Take::KeyTimes(std::span<const Track> node_tracks) const {
  std::vector<float> times;
  for (const auto& [layer, property, channel] : node_tracks) {
    const bool is_angle = NodeProperties::kNames[property].ends_with("Rotation");
    for (const std::shared_ptr<const KeyCurve>& curve : channel.curves) {
      if (curve != nullptr) MergeTimes(KeyTimesOf(*curve, is_angle, *this), times);
    }
    if (const auto& weight = layers[layer].weight_percent.curves[0])
      MergeTimes(KeyTimesOf(*weight, false, *this), times);
  }
  return times;
}

double Take::FirstKeyTime() const {
  FirstKeyFinder first;
  const auto note = [&](const Channel& channel) {
    for (const std::shared_ptr<const KeyCurve>& curve : channel.curves) {
      if (curve == nullptr || curve->keys().size() < 2) continue;
      const std::vector<KeyCurve::Key>& keys = curve->keys();
      const bool is_constant = std::ranges::all_of(keys, [&](const KeyCurve::Key& key) {
        return key.value == keys.front().value && key.in.slope == 0 && key.out.slope == 0;
      });
      // A curve that repeats outside its keys moves from the take's start.
      first.Add(curve->has_constant_extrapolation() ? keys.front().time - start : 0,
                std::min(keys.back().time - start, duration), is_constant);
    }
  };
  for (const Layer& layer : layers) note(layer.weight_percent);
  for (const auto& [node, node_tracks] : tracks) {
    for (const Track& track : node_tracks) note(track.channel);
  }
  return first.time();
}

absl::StatusOr<std::vector<Take>> ReadTakes(const Scene& scene, const std::map<const Object*, size_t>& nodes) {
  const std::vector<const Object*> stacks = scene.All("AnimationStack");
  if (stacks.size() > kMaxClips) return Invalid("it has {} takes, over the limit of {}", stacks.size(), kMaxClips);
  TakeReader reader(scene, nodes);
  std::vector<Take> takes;
  std::set<std::string> taken;
  for (const Object* stack : stacks) {
    POSECAST_ASSIGN(Take take, reader.Read(*stack));
    take.name = UniqueName(take.name, "animation", takes.size(), taken);
    takes.push_back(std::move(take));
  }
  return takes;
}

}  // namespace posecast::fbx
