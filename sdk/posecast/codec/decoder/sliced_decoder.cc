#include "posecast/codec/decoder/sliced_decoder.h"

#include <algorithm>

#include "posecast/base/status_macros.h"

namespace posecast::wire {
namespace {

// An upper estimate of the memory that keeping track of one record or one open frame takes.
constexpr uint64_t kBookkeepingBytes = 256;

}  // namespace

SlicedDecoder::CharacterState* SlicedDecoder::Find(CharacterId id) {
  const std::span<CharacterState> characters = view_.characters();
  const auto found = std::ranges::lower_bound(characters, id, {}, &CharacterState::id);
  return found != characters.end() && found->id == id ? &*found : nullptr;
}

absl::Status SlicedDecoder::Charge(uint64_t tick, uint64_t bytes) {
  open_[tick].spent += bytes;
  return DecodeBudget().Spend(open_spent_ += bytes);
}

bool SlicedDecoder::CanDecode(const SliceHeader& header, const SliceRecord& record,
                              const CharacterState& character) const {
  // A character enters the view with its frame, and not before.
  if (record.gap == 0) return character.codec == nullptr && header.tick == complete_tick_;
  return character.codec != nullptr && character.frames.back()->tick == header.tick - record.gap &&
         (!record.names_terms || header.defined_on <= complete_tick_);
}

absl::Status SlicedDecoder::Decode(uint64_t tick, const SliceRecord& record, CharacterState& character) {
  if (record.entry == kNothing) return GarbledFrameError();
  view_.budget() = {};
  BitReader bits(record.bytes);
  POSECAST_TRY(view_.ReadEntry(record.entry, tick, character, bits));
  ViewDecoder::Listing listing = character.listing();
  if (listing.frame != nullptr && tick > complete_tick_) early_poses_.push_back(listing.frame);
  open_[tick].listings.emplace_back(character.id, std::move(listing));
  return Charge(tick, view_.budget().spent() + kBookkeepingBytes);
}

absl::StatusOr<uint64_t> SlicedDecoder::AddSlice(std::string_view bytes) {
  const std::optional<Slice> slice = ReadSlice(bytes);
  if (!slice || slice->header.tick <= complete_tick_) return GarbledFrameError();
  const SliceHeader& header = slice->header;
  std::vector<CharacterState*> decoded;
  for (const SliceRecord& record : slice->records) {
    CharacterState* character = Find(record.id);
    if (character != nullptr && CanDecode(header, record, *character)) {
      view_.PrefetchAfter(character - view_.characters().data());
      POSECAST_TRY(Decode(header.tick, record, *character));
      decoded.push_back(character);
    } else {
      POSECAST_TRY(Charge(header.tick, record.bytes.size() + kBookkeepingBytes));
      waiting_[{record.id, header.tick}] = {header, record, std::string(record.bytes)};
    }
  }
  POSECAST_TRY(view_.RunRecipes());
  POSECAST_TRY(DecodeWaiting(std::move(decoded)));
  return header.tick;
}

// Each round decodes one record of each character, so that their recipes are run in batches.
absl::Status SlicedDecoder::DecodeWaiting(std::vector<CharacterState*> characters) {
  while (!characters.empty() && !waiting_.empty()) {
    std::vector<CharacterState*> decoded;
    for (CharacterState* character : characters) {
      const auto next = waiting_.lower_bound({character->id, 0});
      if (next == waiting_.end() || next->first.first != character->id) continue;
      auto& [header, record, bytes] = next->second;
      if (!CanDecode(header, record, *character)) continue;
      record.bytes = bytes;
      POSECAST_TRY(Decode(header.tick, record, *character));
      waiting_.erase(next);
      decoded.push_back(character);
    }
    POSECAST_TRY(view_.RunRecipes());
    characters = std::move(decoded);
  }
  return absl::OkStatus();
}

absl::Status SlicedDecoder::Complete(std::string_view packed, Frame& frame) {
  if (frame.tick <= complete_tick_) return GarbledFrameError();
  complete_tick_ = frame.tick;
  view_.budget() = {};
  BitReader bits(packed);
  POSECAST_TRY(view_.ReadViewAndEvents(bits, frame));

  std::vector<CharacterState*> held_up;
  for (const auto& [key, waiting] : waiting_) {
    CharacterState* character = Find(key.first);
    if (character != nullptr && (held_up.empty() || held_up.back() != character)) held_up.push_back(character);
  }
  POSECAST_TRY(DecodeWaiting(std::move(held_up)));
  const auto is_overdue = [&](const auto& entry) { return entry.first.second <= frame.tick; };
  if (std::ranges::any_of(waiting_, is_overdue) || (!open_.empty() && open_.begin()->first < frame.tick))
    return GarbledFrameError();

  auto complete = open_.extract(frame.tick);
  POSECAST_TRY(UpdateListings(complete ? std::move(complete.mapped()) : OpenFrame()));
  std::erase_if(early_poses_, [&](const auto& pose) { return pose->tick <= frame.tick; });
  ListAll(frame);
  return absl::OkStatus();
}

absl::Status SlicedDecoder::UpdateListings(OpenFrame complete) {
  open_spent_ -= complete.spent;
  std::ranges::sort(complete.listings, {}, &ListedCharacter::first);
  std::vector<ListedCharacter> before = std::exchange(listed_, {});
  listed_.reserve(view_.characters().size());
  // Returns the entry of `id`, or null. It drops the entries before that one from `entries`.
  const auto seek = [](std::span<ListedCharacter>& entries, CharacterId id) {
    while (!entries.empty() && entries.front().first < id) entries = entries.subspan(1);
    return !entries.empty() && entries.front().first == id ? &entries.front() : nullptr;
  };
  std::span<ListedCharacter> updated = complete.listings;
  std::span<ListedCharacter> unchanged = before;
  for (const CharacterState& character : view_.characters()) {
    ListedCharacter* entry = seek(updated, character.id);
    if (entry == nullptr) entry = seek(unchanged, character.id);
    if (entry == nullptr || character.codec == nullptr) return GarbledFrameError();
    listed_.push_back(std::move(*entry));
  }
  return absl::OkStatus();
}

void SlicedDecoder::ListAll(Frame& frame) const {
  frame.characters.clear();
  frame.loading.clear();
  frame.characters.reserve(listed_.size());
  for (const auto& [id, listing] : listed_) List(id, listing, frame);
}

// A character whose codec is ahead of the last complete frame is posed in an open frame, and is listed with that one.
absl::StatusOr<bool> SlicedDecoder::PoseLoaded(Frame& frame) {
  view_.budget() = {};
  POSECAST_ASSIGN(const std::vector<CharacterState*> loaded, view_.PoseLoaded());
  bool has_posed = false;
  for (const CharacterState* character : loaded) {
    ViewDecoder::Listing listing = character->listing();
    if (listing.tick <= complete_tick_) {
      listed_[character - view_.characters().data()].second = std::move(listing);
      has_posed = true;
    } else {
      std::ranges::find(open_[listing.tick].listings, character->id, &ListedCharacter::first)->second =
          std::move(listing);
    }
  }
  ListAll(frame);
  return has_posed;
}

}  // namespace posecast::wire
