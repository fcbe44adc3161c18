#include "posecast/codec/decoder/packed_decoder.h"

#include "posecast/base/status_macros.h"

namespace posecast::wire {

absl::Status PackedDecoder::Decode(std::string_view packed, Frame& frame) {
  view_.budget() = {};
  BitReader bits(packed);
  POSECAST_TRY(view_.ReadViewAndEvents(bits, frame));
  const std::span<ViewDecoder::CharacterState> characters = view_.characters();
  std::vector<uint64_t> entries(characters.size());
  for (uint64_t& entry : entries) entry = bits.Count();
  bits.Align();
  if (!bits.ok()) return GarbledFrameError();

  frame.characters.reserve(characters.size());
  for (size_t i = 0; i < characters.size(); ++i) {
    view_.PrefetchAfter(i);
    POSECAST_TRY(view_.ReadEntry(entries[i], frame.tick, characters[i], bits));
    List(characters[i].id, characters[i].listing(), frame);
  }
  return view_.RunRecipes();
}

absl::StatusOr<bool> PackedDecoder::PoseLoaded(Frame& frame) {
  view_.budget() = {};
  POSECAST_ASSIGN(const std::vector<ViewDecoder::CharacterState*> loaded, view_.PoseLoaded());
  frame.characters.clear();
  frame.loading.clear();
  for (const ViewDecoder::CharacterState& character : view_.characters())
    List(character.id, character.listing(), frame);
  return !loaded.empty();
}

}  // namespace posecast::wire
