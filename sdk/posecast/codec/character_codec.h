#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "posecast/codec/coding.h"
#include "posecast/codec/kernels.h"
#include "posecast/codec/recipe_codec.h"
#include "posecast/pose/batch.h"

namespace posecast::wire {

// Something about a character that seldom changes, such as a machine's state. Its term says what `data` is.
struct Fact {
  uint32_t term = 0;
  std::string data;

  bool operator==(const Fact&) const = default;
};

struct Root {
  glm::dvec3 position;
  glm::quat rotation;
  uint32_t teleports;
};

class CharacterCodec;

// The first step of encoding poses, which is done for several at once. Keep one for each thread.
class PoseQuantizer {
 public:
  static constexpr size_t kCapacity = PoseBatch::kCapacity;

  // These may be of different tiers, and of the same character. The batch must outlast their encoding.
  struct Wanted {
    const CharacterCodec* codec;
    int character;  // Of the batch.
  };
  void Run(const PoseBatch& batch, std::span<const Wanted> wanted);

 private:
  friend CharacterCodec;

  const internal::PoseShape* shape_ = nullptr;
  std::array<Quantizing, kCapacity> poses_{};
  std::vector<int32_t> values_;
};

// One character in one tier, at either end of the chain: its facts, its root, and its pose or recipe. An update is
// whole bytes, and moves the codec on by one.
class CharacterCodec {
 public:
  // The coding must outlive it.
  explicit CharacterCodec(const Coding& coding) : coding_(&coding), triples_(coding.joints + kRootParts) {}

  // An update is one of the first two, and then one of the next two.
  void EncodeFacts(std::span<const Fact> facts, BitWriter& bits);
  static void EncodeSameFacts(BitWriter& bits) { bits.Flag(false); }
  void EncodePose(const Root& root, const PoseQuantizer& quantizer, size_t which, BitWriter& bits);
  void EncodeRecipe(const Root& root, const Recipe& recipe, BitWriter& bits);
  void Decode(BitReader& bits);

  // A key: all that a decoder needs to join the chain after the last update.
  void WriteState(BitWriter& bits) const;
  void ReadState(BitReader& bits);  // Into a new one.

  const Coding& coding() const { return *coding_; }
  std::span<const Fact> facts() const { return facts_; }
  // Changes whenever they do.
  uint64_t facts_version() const { return facts_version_; }
  Placement placement() const;
  uint32_t teleports() const { return static_cast<uint32_t>(triples_.value(coding_->joints + kTeleports).x); }
  // Over the rest pose, or one that it has given before.
  void WritePose(const Skeleton& skeleton, std::span<Transform> pose) const;
  const RecipeCodec& recipe() const { return recipe_; }
  const Triples& triples() const { return triples_; }

 private:
  // A position is 2^32 times the high part, plus the low.
  enum RootPart : uint8_t { kPositionLow, kFacing, kPositionHigh, kTeleports, kRootParts };

  static void WriteFacts(std::span<const Fact> before, std::span<const Fact> facts, BitWriter& bits);
  void ReadFacts(BitReader& bits);
  void QuantizeRoot(const Root& root, ValueRows values) const;
  int first_translation() const { return coding_->joints + kRootParts; }
  void Lengthen(int translations, int scales);
  void ReadLengths(BitReader& bits);

  const Coding* coding_;
  uint64_t facts_version_ = 1;
  // Rotations, the root, translations and scales. The last two go only as far as the last joint that has ever left its
  // rest value.
  Triples triples_;
  int translations_ = 0;
  int scales_ = 0;
  std::vector<Fact> facts_;
  RecipeCodec recipe_;
};

}  // namespace posecast::wire
