// Encodes and decodes one character's keys and updates. A *key* is the codec's whole state, and an *update* advances
// that state by one frame. docs/wire.md has their layout.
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
  uint32_t term = 0;  // The term's id in the stream's dictionary.
  std::string data;

  bool operator==(const Fact&) const = default;
};

// A character's placement in the world, as the encoder takes it.
struct Root {
  glm::dvec3 position;
  glm::quat rotation;
  uint32_t teleports;  // A counter that changes whenever the character is teleported.
  float scale = 1;     // The character's size.
};

class CharacterCodec;

// Quantizes the rotations of several poses at once, which is the first stage of encoding them. Keep one for each
// thread.
class PoseQuantizer {
 public:
  static constexpr size_t kCapacity = PoseBatch::kCapacity;

  // One pose to quantize for one codec. Requests may be of different tiers, and several may be of the same character.
  struct Request {
    const CharacterCodec* codec;
    int character;  // The pose's index in the batch.
  };
  // Quantizes up to kCapacity poses. The batch must stay unchanged until each codec's EncodePose has been called.
  void Run(const PoseBatch& batch, std::span<const Request> requests);

 private:
  friend CharacterCodec;

  const internal::PoseShape* shape_ = nullptr;
  std::array<std::span<const float>, kCapacity> morph_weights_{};
  std::array<QuantizeJob, kCapacity> poses_{};
  std::vector<int32_t> values_;  // The memory that `poses_` write their values to.
};

// Encodes or decodes one character in one tier, as changes from frame to frame. The encoder and each decoder keep
// identical state: the character's facts, its root, and its pose or recipe. An update takes a whole number of bytes.
class CharacterCodec {
 public:
  // `coding` must outlive the codec.
  explicit CharacterCodec(const Coding& coding)
      : coding_(&coding),
        first_translation_(coding.joints + kRootParts + coding.CountMorphTriples()),
        triples_(first_translation_) {}

  // Writes the first part of an update: `facts`, or one bit if they are unchanged. Call this or EncodeSameFacts, and
  // then EncodePose or EncodeRecipe.
  void EncodeFacts(std::span<const Fact> facts, BitWriter& bits);
  // Replaces EncodeFacts when the caller knows that the facts are unchanged.
  static void EncodeSameFacts(BitWriter& bits) { bits.Flag(false); }
  // Writes the rest of an update: `root` and the pose. `which` is the index of this codec's request in the last Run of
  // `quantizer`.
  void EncodePose(const Root& root, const PoseQuantizer& quantizer, size_t which, BitWriter& bits);
  // Writes the rest of an update for a stream of recipes: `root` and `recipe`.
  void EncodeRecipe(const Root& root, const Recipe& recipe, OperationTable table, BitWriter& bits);
  // Reads one update. Bad bytes leave `bits` not ok.
  void Decode(BitReader& bits);

  // Writes a key, which is all that a decoder needs in order to follow the updates after it.
  void WriteState(BitWriter& bits) const;
  // Reads a key. The codec must be new.
  void ReadState(BitReader& bits);

  const Coding& coding() const { return *coding_; }
  std::span<const Fact> facts() const { return facts_; }
  // Returns a number that changes whenever the facts do.
  uint64_t facts_version() const { return facts_version_; }
  // These return the fields of Root, as of the last key or update.
  Placement placement() const;
  uint32_t teleports() const { return static_cast<uint32_t>(triples_.value(coding_->joints + kTeleports).x); }
  float scale() const;
  // Writes the decoded weights of the skeleton's morph targets. `weights` must hold the rest weights or an earlier
  // result of this codec.
  void WriteMorphWeights(const Skeleton& skeleton, std::span<float> weights) const;
  // Writes the decoded local pose. `pose` must hold the rest pose or an earlier result of this codec, since the joints
  // that have always been at rest are not written.
  void WritePose(const Skeleton& skeleton, std::span<Transform> pose) const;
  const RecipeCodec& recipe() const { return recipe_; }
  // Returns the quantized pose and root. A *triple* is one quantized vector or rotation, as three predicted integers.
  const TripleChannels& triples() const { return triples_; }

 private:
  // Indexes the triples that hold the root. Its quantized position is 2^32 times kPositionHigh, plus kPositionLow.
  // kFacing is its rotation. kTeleports has the count of teleports in x, and the character's scale in y.
  enum RootPart : uint8_t { kPositionLow, kFacing, kPositionHigh, kTeleports, kRootParts };

  // Writes the list of facts, with only a flag for each that is the same as in `before`.
  static void WriteFacts(std::span<const Fact> before, std::span<const Fact> facts, BitWriter& bits);
  void ReadFacts(BitReader& bits);
  // Writes the root's integers into the first kRootParts columns of `values`.
  void QuantizeRoot(const Root& root, ValueRows values) const;
  // Writes the integers of the morph targets' weights into the first columns of `values`.
  void QuantizeMorphs(const Skeleton& skeleton, std::span<const float> weights, ValueRows values) const;
  // Adds translation triples for the next `translations` joints, and scale triples for the next `scales` joints.
  void AddTriples(int translations, int scales);
  // Reads the two counts for AddTriples, and calls it.
  void ReadAddedTriples(BitReader& bits);

  const Coding* coding_;
  uint64_t facts_version_ = 1;
  int first_translation_;  // The index in `triples_` of the first joint's translation.
  // The rotations, the root, the morph targets' weights, the translations and the scales, in that order. The last two
  // go only as far as the last joint that has ever left its rest value.
  TripleChannels triples_;
  int translations_ = 0;  // How many joints have a triple for their translation.
  int scales_ = 0;        // How many joints have a triple for their scale.
  std::vector<Fact> facts_;
  RecipeCodec recipe_;
};

}  // namespace posecast::wire
