#include "posecast/codec/character_codec.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "posecast/base/assert.h"

namespace posecast::wire {
namespace {

constexpr size_t kMostFacts = 1 << 16;  // The most facts that are decoded for one character.

// Kernels read and write whole SIMD vectors, so each run of values is followed by this many unused ones.
constexpr int kPadding = internal::kMaxLanes;

// A character's scale is sent exactly, as its bits less these. A scale of 1 is then 0, which costs nothing.
constexpr auto kBitsOfOne = std::bit_cast<uint32_t>(1.0f);

// Zeroes the first `count` columns, rounded up to whole vectors.
void ClearColumns(ValueRows values, int count) {
  for (int column = 0; column < count; column += kPadding) {
    for (int axis = 0; axis < 3; ++axis) std::fill_n(values.first + axis * values.stride + column, kPadding, 0);
  }
}

}  // namespace

void PoseQuantizer::Run(const PoseBatch& batch, std::span<const Request> requests) {
  POSECAST_ASSERT(requests.size() <= kCapacity);
  shape_ = &batch.shape();
  const int stride =
      3 * shape_->stride + 3 * kPadding + internal::RowStride(static_cast<int>(batch.skeleton().morphs().size()));
  if (values_.size() < kCapacity * 3 * stride) values_.resize(kCapacity * 3 * stride);
  for (size_t i = 0; i < requests.size(); ++i) {
    const auto& [codec, character] = requests[i];
    POSECAST_ASSERT(character < batch.size() && codec->coding().joints == shape_->joints);
    poses_[i] = {batch.rows(character),
                 codec->coding().rotation_steps.data(),
                 &codec->triples(),
                 {&values_[i * 3 * stride], stride}};
    morph_weights_[i] = batch.MorphWeights(character);
  }
  QuantizeRotations(*shape_, std::span(poses_).first(requests.size()));
}

void CharacterCodec::WriteFacts(std::span<const Fact> before, std::span<const Fact> facts, BitWriter& bits) {
  bits.Count(facts.size());
  for (size_t i = 0; i < facts.size(); ++i) {
    if (i < before.size() && !bits.Flag(facts[i] != before[i])) continue;
    bits.Count(facts[i].term);
    bits.Text(facts[i].data);
  }
}

void CharacterCodec::ReadFacts(BitReader& bits) {
  const size_t before = facts_.size();
  facts_.resize(std::min(bits.Length(), kMostFacts));
  for (size_t i = 0; i < facts_.size() && bits.ok(); ++i) {
    if (i >= before || bits.Flag()) facts_[i] = {static_cast<uint32_t>(bits.Count()), bits.Text()};
  }
  ++facts_version_;
}

void CharacterCodec::EncodeFacts(std::span<const Fact> facts, BitWriter& bits) {
  if (!bits.Flag(!std::ranges::equal(facts, facts_))) return;
  WriteFacts(facts_, facts, bits);
  facts_.assign(facts.begin(), facts.end());
  ++facts_version_;
}

void CharacterCodec::QuantizeRoot(const Root& root, ValueRows values) const {
  glm::ivec3 low;
  glm::ivec3 high;
  for (int axis = 0; axis < 3; ++axis) {
    const double steps = std::clamp(root.position[axis] / coding_->position_step, -0x1p62, 0x1p62);
    const auto units = static_cast<int64_t>(steps + std::copysign(0.5, steps));
    low[axis] = static_cast<int32_t>(units);
    high[axis] = static_cast<int32_t>((units - low[axis]) >> 32);
  }
  values.Set(kPositionLow, low);
  values.Set(kFacing, Round(ToRodrigues(root.rotation) / coding_->facing_step));
  values.Set(kPositionHigh, high);
  values.Set(kTeleports, {root.teleports, std::bit_cast<uint32_t>(root.scale) - kBitsOfOne, 0});
}

void CharacterCodec::QuantizeMorphs(const Skeleton& skeleton, std::span<const float> weights, ValueRows values) const {
  glm::ivec3 triple(0);
  int sent = 0;
  for (size_t morph = 0; morph < coding_->morph_steps.size(); ++morph) {
    if (coding_->morph_steps[morph] == 0) continue;
    if (sent % 3 == 0) triple = glm::ivec3(0);
    triple[sent % 3] = Round((weights[morph] - skeleton.rest_weights()[morph]) / coding_->morph_steps[morph]);
    values.Set(sent++ / 3, triple);
  }
}

void CharacterCodec::AddTriples(int translations, int scales) {
  if (scales > 0) triples_.Insert(triples_.size(), scales);
  if (translations > 0) triples_.Insert(first_translation_ + translations_, translations);
  translations_ += translations;
  scales_ += scales;
}

void CharacterCodec::ReadAddedTriples(BitReader& bits) {
  const auto translations = static_cast<int>(bits.CountUpTo(coding_->joints - translations_));
  AddTriples(translations, static_cast<int>(bits.CountUpTo(coding_->joints - scales_)));
}

void CharacterCodec::EncodePose(const Root& root, const PoseQuantizer& quantizer, size_t which, BitWriter& bits) {
  POSECAST_ASSERT(!coding_->has_recipes && quantizer.poses_[which].triples == &triples_);
  const internal::PoseShape& shape = *quantizer.shape_;
  const QuantizeJob& own = quantizer.poses_[which];
  QuantizeRoot(root, own.values.From(coding_->joints));
  QuantizeMorphs(*shape.skeleton, quantizer.morph_weights_[which], own.values.From(coding_->joints + kRootParts));
  // Quantizes the translations or the scales, and returns how many more triples they need than they had.
  const auto quantize = [&](int row, int joints, const std::vector<float>& steps, int first, int had) {
    ClearColumns(own.values.From(first), had + 1);
    return joints == 0 ? 0
                       : std::max(QuantizeVectors(shape, own.pose, row, steps.data(), own.values.From(first)) - had, 0);
  };
  const int translations = quantize(internal::kTranslationRow, shape.translated, coding_->translation_steps,
                                    first_translation_, translations_);
  const int scales = quantize(internal::kScaleRow, shape.scaled, coding_->scale_steps,
                              first_translation_ + translations_ + translations, scales_);
  if (bits.Flag(translations + scales > 0)) {
    bits.Count(translations);
    bits.Count(scales);
    AddTriples(translations, scales);
  }
  ClearColumns(own.values.From(triples_.size()), 1);
  EncodeTriples(triples_, own.values, bits);
}

void CharacterCodec::EncodeRecipe(const Root& root, const Recipe& recipe, OperationTable table, BitWriter& bits) {
  POSECAST_ASSERT(coding_->has_recipes);
  std::array<int32_t, 3 * kPadding> values{};
  QuantizeRoot(root, {values.data(), kPadding});
  EncodeTriples(triples_, {values.data(), kPadding}, bits);
  recipe_.Encode(recipe, bits, table);
}

void CharacterCodec::Decode(BitReader& bits) {
  if (bits.Flag()) ReadFacts(bits);
  if (!coding_->has_recipes && bits.Flag()) ReadAddedTriples(bits);
  DecodeTriples(triples_, bits);
  if (coding_->has_recipes) recipe_.Decode(bits);
  bits.Align();
}

void CharacterCodec::WriteState(BitWriter& bits) const {
  WriteFacts({}, facts_, bits);
  bits.Count(translations_);
  bits.Count(scales_);
  triples_.WriteState(bits);
  if (coding_->has_recipes) recipe_.WriteState(bits);
  bits.Align();
}

void CharacterCodec::ReadState(BitReader& bits) {
  ReadFacts(bits);
  ReadAddedTriples(bits);
  triples_.ReadState(bits);
  if (coding_->has_recipes) recipe_.ReadState(bits);
  bits.Align();
}

Placement CharacterCodec::placement() const {
  const auto part = [this](RootPart which) { return triples_.value(coding_->joints + which); };
  const glm::dvec3 units = glm::dvec3(part(kPositionHigh)) * 0x1p32 + glm::dvec3(part(kPositionLow));
  return {units * coding_->position_step,
          glm::normalize(glm::dquat(FromRodrigues(glm::vec3(part(kFacing)) * coding_->facing_step)))};
}

float CharacterCodec::scale() const {
  const auto bits = static_cast<uint32_t>(triples_.value(coding_->joints + kTeleports).y);
  const auto scale = std::bit_cast<float>(bits + kBitsOfOne);
  return std::isnormal(scale) ? scale : 1;
}

void CharacterCodec::WriteMorphWeights(const Skeleton& skeleton, std::span<float> weights) const {
  POSECAST_ASSERT(!coding_->has_recipes && weights.size() >= coding_->morph_steps.size());
  int sent = 0;
  for (size_t morph = 0; morph < coding_->morph_steps.size(); ++morph) {
    if (coding_->morph_steps[morph] == 0) continue;
    const int units = triples_.value(coding_->joints + kRootParts + sent / 3)[sent % 3];
    weights[morph] = skeleton.rest_weights()[morph] + static_cast<float>(units) * coding_->morph_steps[morph];
    ++sent;
  }
}

void CharacterCodec::WritePose(const Skeleton& skeleton, std::span<Transform> pose) const {
  POSECAST_ASSERT(std::ssize(pose) == coding_->joints && skeleton.size() == coding_->joints);
  const std::span<const Transform> rest = skeleton.rest_pose();
  RestoreRotations(skeleton, triples_, coding_->rotation_steps.data(), pose.data());
  int triple = first_translation_;
  for (int joint = 0; joint < translations_; ++joint) {
    pose[joint].translation =
        rest[joint].translation + glm::vec3(triples_.value(triple++)) * coding_->translation_steps[joint];
  }
  for (int joint = 0; joint < scales_; ++joint)
    pose[joint].scale = rest[joint].scale + glm::vec3(triples_.value(triple++)) * coding_->scale_steps[joint];
}

}  // namespace posecast::wire
