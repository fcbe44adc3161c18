#pragma once

#include <optional>
#include <vector>

#include "posecast/wire/internal/glossary.h"
#include "posecast/wire/internal/packed.h"

namespace posecast::wire {

// Decodes the `packed` field of one stream's frames.
class PackedDecoder {
 public:
  explicit PackedDecoder(const Glossary& glossary) : glossary_(glossary) {}

  // Adds the characters and events to a frame that has its tick.
  absl::Status Decode(std::string_view packed, Frame& frame);

 private:
  struct Followed {
    CharacterId id;
    std::shared_ptr<const RigInfo> rig;
    std::unique_ptr<CharacterCodec> codec;  // Null until its first key.
    Glossary::Meaning meaning;
    uint64_t meant_version = 0;
    std::shared_ptr<CharacterFrame> latest;
  };

  void ChangeView(BitReader& bits);
  absl::Status ReadEntry(uint64_t entry, Followed& followed, BitReader& bits) const;
  absl::Status MakeFrame(uint64_t tick, Followed& followed);
  absl::Status RunRecipes(std::span<Followed* const> waiting);

  const Glossary& glossary_;
  std::vector<Followed> view_;  // By id.
  PoseBatch batch_;
  Allowance allowance_;  // Of the frame being decoded.
};

}  // namespace posecast::wire
