#include "posecast/wire/internal/character_codec.h"

#include <algorithm>
#include <cmath>

namespace posecast::wire {
namespace {

constexpr size_t kMostFacts = 1 << 16;

}  // namespace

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

void CharacterCodec::EncodeAllButPose(std::span<const Fact> facts, const Placement& placement, uint32_t teleports,
                                      BitWriter& bits) {
  if (bits.Flag(!std::ranges::equal(facts, facts_))) {
    WriteFacts(facts_, facts, bits);
    facts_.assign(facts.begin(), facts.end());
    ++facts_version_;
  }

  std::array<glm::ivec3, kRootParts> values{};
  for (int axis = 0; axis < 3; ++axis) {
    const int64_t units = std::llround(std::clamp(placement.position[axis] / coding_->position_step, -0x1p62, 0x1p62));
    values[kPositionLow][axis] = static_cast<int32_t>(units);
    values[kPositionHigh][axis] = static_cast<int32_t>((units - values[kPositionLow][axis]) >> 32);
  }
  values[kFacing] = Round(ToRodrigues(glm::quat(placement.rotation)) / coding_->facing_step);
  values[kTeleports].x = static_cast<int32_t>(teleports);
  WriteTriples(root_, values, bits);
}

void CharacterCodec::Decode(BitReader& bits) {
  if (bits.Flag()) ReadFacts(bits);
  ReadTriples(root_, bits);
  coding_->has_recipes ? recipe_.Decode(bits) : pose_.Decode(*coding_, bits);
  bits.Align();
}

void CharacterCodec::WriteState(BitWriter& bits) const {
  WriteFacts({}, facts_, bits);
  WriteStates(root_, bits);
  coding_->has_recipes ? recipe_.WriteState(bits) : pose_.WriteState(bits);
  bits.Align();
}

void CharacterCodec::ReadState(BitReader& bits) {
  facts_.clear();
  ReadFacts(bits);
  ReadStates(root_, bits);
  coding_->has_recipes ? recipe_.ReadState(bits) : pose_.ReadState(*coding_, bits);
  bits.Align();
}

Placement CharacterCodec::placement() const {
  const glm::dvec3 units = glm::dvec3(root_[kPositionHigh].value()) * 0x1p32 + glm::dvec3(root_[kPositionLow].value());
  return {units * coding_->position_step,
          glm::normalize(glm::dquat(FromRodrigues(glm::vec3(root_[kFacing].value()) * coding_->facing_step)))};
}

}  // namespace posecast::wire
