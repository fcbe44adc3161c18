#pragma once

#include <deque>
#include <map>
#include <vector>

#include "posecast/codec/glossary.h"
#include "posecast/codec/packed.h"

namespace posecast::wire {

// Decodes the `packed` field of one stream's frames.
class PackedDecoder {
 public:
  explicit PackedDecoder(const Glossary& glossary) : glossary_(glossary) {}

  // Adds the characters and events to a frame that has its tick.
  absl::Status Decode(std::string_view packed, Frame& frame);

 private:
  // More than playback holds, but for a hitch.
  static constexpr size_t kKeptFrames = 24;

  struct Followed {
    CharacterId id;
    std::shared_ptr<const RigInfo> rig;
    std::unique_ptr<CharacterCodec> codec;  // Null until its first key.
    Glossary::Meaning meaning;
    uint64_t meant_version = 0;
    // Its last few, oldest first. One that nobody else holds any more is written over.
    std::vector<std::shared_ptr<CharacterFrame>> frames;
  };

  void ChangeView(BitReader& bits);
  absl::Status ReadEntry(uint64_t entry, Followed& followed, BitReader& bits);
  CharacterFrame& NextFrame(Followed& followed);
  void KeepFramesOf(Followed& followed);
  void PrefetchAfter(size_t place) const;
  absl::StatusOr<Glossary::Meaning> Interpret(std::span<const Fact> facts, const Skeleton& skeleton);
  absl::Status MakeFrame(uint64_t tick, Followed& followed);
  absl::Status RunRecipes(std::span<Followed* const> waiting);

  const Glossary& glossary_;
  std::vector<Followed> view_;                          // By id.
  std::deque<std::shared_ptr<CharacterFrame>> spares_;  // Of those who have left, or changed tier.
  // Of the lists of facts that many characters have in turn, by their rig's size and their terms.
  std::map<std::vector<uint32_t>, Glossary::Meaning> meanings_;
  std::vector<uint32_t> terms_;
  PoseBatch batch_;
  Allowance allowance_;  // Of the frame being decoded.
};

}  // namespace posecast::wire
