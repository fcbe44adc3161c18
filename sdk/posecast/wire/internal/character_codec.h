#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "posecast/wire/internal/pose_codec.h"
#include "posecast/wire/internal/recipe_codec.h"

namespace posecast::wire {

// Something about a character that seldom changes, such as a machine's state. Its term says what `data` is.
struct Fact {
  uint32_t term = 0;
  std::string data;

  bool operator==(const Fact&) const = default;
};

// One character in one tier, at either end of the chain: its facts, its root, and its pose or recipe. An update is
// whole bytes, and moves the codec on by one.
class CharacterCodec {
 public:
  // The coding must outlive it.
  explicit CharacterCodec(const Coding& coding) : coding_(&coding) {}

  // An update is this, and then pose().Encode or recipe().Encode.
  void EncodeAllButPose(std::span<const Fact> facts, const Placement& placement, uint32_t teleports, BitWriter& bits);
  void Decode(BitReader& bits);

  // A key: all that a decoder needs to join the chain after the last update.
  void WriteState(BitWriter& bits) const;
  void ReadState(BitReader& bits);

  const Coding& coding() const { return *coding_; }
  std::span<const Fact> facts() const { return facts_; }
  // Changes whenever they do.
  uint64_t facts_version() const { return facts_version_; }
  Placement placement() const;
  uint32_t teleports() const { return static_cast<uint32_t>(root_[kTeleports].channels[0].value()); }
  PoseCodec& pose() { return pose_; }
  RecipeCodec& recipe() { return recipe_; }

 private:
  // A position is 2^32 times the high part, plus the low.
  enum RootPart : uint8_t { kPositionLow, kFacing, kPositionHigh, kTeleports, kRootParts };

  static void WriteFacts(std::span<const Fact> before, std::span<const Fact> facts, BitWriter& bits);
  void ReadFacts(BitReader& bits);

  const Coding* coding_;
  std::vector<Fact> facts_;
  uint64_t facts_version_ = 1;
  std::array<Triple, kRootParts> root_;
  PoseCodec pose_;
  RecipeCodec recipe_;
};

}  // namespace posecast::wire
