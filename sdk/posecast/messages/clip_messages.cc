#include "posecast/messages/clip_messages.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <optional>
#include <utility>

#include "posecast/v1/frame.pb.h"

namespace posecast::wire {
namespace {

// The limit on a clip's number of keys times its number of joints. The importer has the same limit.
constexpr size_t kMostJointKeys = 16'000'000;

// Returns the keys' numbers without their padding. `width` is how many numbers each joint has in a key.
template <typename Number>
std::span<const Number> KeyNumbers(const Clip::Keys<Number>& keys, size_t key_count, int width) {
  return std::span(keys.numbers).first(key_count * width * keys.joints);
}

// Returns whether no number is NaN or larger in magnitude than 1e30.
bool AllFinite(const google::protobuf::RepeatedField<float>& numbers) {
  return std::ranges::all_of(numbers, [](float number) { return std::abs(number) <= 1e30f; });
}

// Normalizes `q`, or returns the identity if it is degenerate. A quaternion that is already of unit length within
// rounding is returned unchanged, so that a clip's keys round-trip exactly. A world's hash depends on them.
glm::quat UnitOrIdentity(const glm::quat& q) {
  if (std::abs(glm::length(q) - 1) < 1e-4f) return q;
  return glm::length(q) > 1e-3f && glm::length(q) < 1e6f ? glm::normalize(q) : glm::quat(1, 0, 0, 0);
}

// Returns the message's keys of morph targets, or nothing if they are malformed.
std::optional<MorphKeys> ReadMorphKeys(const v1::ClipKeys& message) {
  const auto& morphs = message.morphs();
  if (morphs.empty()) return MorphKeys();
  if (std::ranges::adjacent_find(morphs, std::greater_equal()) != morphs.end() || message.morph_times().empty() ||
      !AllFinite(message.morph_times()) || !std::ranges::is_sorted(message.morph_times()) ||
      !AllFinite(message.morph_weights()) ||
      message.morph_weights_size() != int64_t{message.morph_times_size()} * morphs.size())
    return std::nullopt;
  return MorphKeys{{morphs.begin(), morphs.end()},
                   {message.morph_times().begin(), message.morph_times().end()},
                   {message.morph_weights().begin(), message.morph_weights().end()}};
}

}  // namespace

std::string SerializeClip(const Clip& clip, const Skeleton& skeleton) {
  v1::ClipKeys message;
  for (size_t key = 0; key < clip.key_count(); ++key) message.add_times(clip.KeyTime(key));
  const std::span rotations = KeyNumbers(clip.rotations(), clip.key_count(), 4);
  message.mutable_rotations()->assign(reinterpret_cast<const char*>(rotations.data()), rotations.size_bytes());
  for (int joint = clip.rotations().joints; joint < skeleton.size(); ++joint) {
    const glm::quat held = clip.Key(skeleton, 0, joint).rotation;
    for (const float part : {held.x, held.y, held.z, held.w}) message.add_held_rotations(part);
  }
  for (const float number : KeyNumbers(clip.translations(), clip.key_count(), 3)) message.add_translations(number);
  for (const float number : KeyNumbers(clip.scales(), clip.key_count(), 3)) message.add_scales(number);
  const auto& [morphs, times, weights] = clip.morph_keys();
  message.mutable_morphs()->Add(morphs.begin(), morphs.end());
  message.mutable_morph_times()->Add(times.begin(), times.end());
  message.mutable_morph_weights()->Add(weights.begin(), weights.end());
  return message.SerializeAsString();
}

absl::StatusOr<std::shared_ptr<const Clip>> ParseClip(const std::string& bytes, const Skeleton& skeleton) {
  const auto malformed = [] { return absl::DataLossError("a clip is malformed, or does not fit its rig"); };
  v1::ClipKeys message;
  if (!message.ParseFromString(bytes) || message.times().empty()) return malformed();
  const std::span<const float> times(message.times().data(), message.times_size());
  const size_t joints = skeleton.size();
  const size_t turned = message.rotations().size() / (4 * sizeof(int16_t) * times.size());
  const size_t moved = message.translations_size() / (3 * times.size());
  const size_t scaled = message.scales_size() / (3 * times.size());
  if (std::max({turned, moved, scaled}) > joints ||
      std::cmp_not_equal(message.held_rotations_size(), 4 * (joints - turned)) ||
      uint64_t{times.size()} * joints > kMostJointKeys || !AllFinite(message.times()) ||
      !AllFinite(message.translations()) || !AllFinite(message.scales()) || times.front() != 0 || times.back() > 1e6f ||
      !std::ranges::is_sorted(times)) {
    return malformed();
  }
  std::optional<MorphKeys> morph_keys = ReadMorphKeys(message);
  if (!morph_keys) return malformed();

  std::vector<int16_t> units(4 * turned * times.size());
  std::copy_n(message.rotations().data(), units.size() * sizeof(int16_t), reinterpret_cast<char*>(units.data()));
  const auto vector_at = [](const google::protobuf::RepeatedField<float>& numbers, size_t key, size_t joint,
                            size_t row) {
    const float* x = numbers.data() + key * 3 * row + joint;
    return glm::vec3(x[0], x[row], x[2 * row]);
  };
  std::vector<Transform> poses;
  poses.reserve(times.size() * joints);
  for (size_t key = 0; key < times.size(); ++key) {
    for (size_t joint = 0; joint < joints; ++joint) {
      Transform& local = poses.emplace_back(skeleton.joints()[joint].rest);
      if (joint < turned) {
        const int16_t* x = &units[key * 4 * turned + joint];
        local.rotation = UnitOrIdentity(glm::quat(x[3 * turned], x[0], x[turned], x[2 * turned]) / Clip::kRotationUnit);
      } else {
        const float* x = message.held_rotations().data() + 4 * (joint - turned);
        local.rotation = UnitOrIdentity({x[3], x[0], x[1], x[2]});
      }
      if (joint < moved) local.translation = vector_at(message.translations(), key, joint, moved);
      if (joint < scaled) local.scale = vector_at(message.scales(), key, joint, scaled);
    }
  }
  // A single pose is written as two keys.
  const size_t keys =
      times.size() == 2 && times.back() == 0 && turned == 0 &&
              std::equal(poses.begin(), poses.begin() + skeleton.size(), poses.begin() + skeleton.size())
          ? 1
          : times.size();
  return std::make_shared<const Clip>(skeleton, times.first(keys), std::span(poses).first(keys * joints),
                                      static_cast<int>(turned), *std::move(morph_keys));
}

}  // namespace posecast::wire
