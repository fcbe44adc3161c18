#include "posecast/wire/internal/packed_decoder.h"

#include <algorithm>
#include <utility>

#include "posecast/wire/internal/try.h"

namespace posecast::wire {
namespace {

// Of one character in one frame. A server sends a key instead of more than a few.
constexpr uint64_t kMostUpdates = 64;

absl::Status Garbled() { return absl::DataLossError("a frame is cut short or garbled"); }

}  // namespace

void PackedDecoder::ChangeView(BitReader& bits) {
  const std::vector<CharacterId> left = ReadIds(bits);
  const std::vector<CharacterId> entered = ReadIds(bits);
  if (!left.empty())
    std::erase_if(view_, [&](const Followed& followed) { return std::ranges::binary_search(left, followed.id); });
  if (!allowance_.Spend(entered.size() * (sizeof(Followed) + sizeof(CharacterCodec))).ok()) bits.Fail();
  if (entered.empty() || !bits.ok()) return;
  for (const CharacterId id : entered) view_.push_back({id});
  std::ranges::sort(view_, {}, &Followed::id);
  if (std::ranges::adjacent_find(view_, {}, &Followed::id) != view_.end()) bits.Fail();
}

absl::Status PackedDecoder::ReadEntry(uint64_t entry, Followed& followed, BitReader& bits) const {
  if (entry == kKey) {
    POSECAST_ASSIGN(const Glossary::RigCoding* coding, glossary_.FindCoding(bits.Count()));
    followed = {followed.id, coding->rig, std::make_unique<CharacterCodec>(coding->coding)};
    followed.codec->ReadState(bits);
  }
  if (followed.codec == nullptr) return Garbled();
  const uint64_t updates = entry >= kUpdates ? entry - kUpdates + 2 : (entry == kOneUpdate ? 1 : 0);
  for (uint64_t update = 0; update < updates && bits.ok(); ++update) followed.codec->Decode(bits);
  return bits.ok() ? absl::OkStatus() : Garbled();
}

absl::Status PackedDecoder::MakeFrame(uint64_t tick, Followed& followed) {
  POSECAST_TRY(allowance_.Spend(followed.rig->skeleton.size() * sizeof(Transform)));
  CharacterCodec& codec = *followed.codec;
  const Coding& coding = codec.coding();
  if (std::exchange(followed.meant_version, codec.facts_version()) != codec.facts_version()) {
    POSECAST_ASSIGN(followed.meaning, glossary_.Interpret(codec.facts(), followed.rig->skeleton, allowance_));
  }
  followed.latest = std::make_shared<CharacterFrame>(CharacterFrame{
      followed.id, tick, followed.rig, codec.placement(), codec.pose().Pose(coding, followed.rig->skeleton),
      followed.meaning.facts, codec.teleports(), coding.tier, coding.every});
  return absl::OkStatus();
}

// Neighbours of one rig make a batch.
absl::Status PackedDecoder::RunRecipes(std::span<Followed* const> waiting) {
  std::array<std::vector<Operation>, PoseBatch::kCapacity> operations;
  std::array<Recipe, PoseBatch::kCapacity> recipes;
  while (!waiting.empty()) {
    const Skeleton& skeleton = waiting.front()->rig->skeleton;
    size_t count = 0;
    for (; count < std::min(waiting.size(), recipes.size()) && &waiting[count]->rig->skeleton == &skeleton; ++count) {
      operations[count] = waiting[count]->codec->recipe().Operations();
      recipes[count] = {operations[count], waiting[count]->meaning.libraries};
      if (!recipes[count].IsWellFormed(skeleton)) return absl::DataLossError("a recipe is malformed");
    }
    batch_.Run(skeleton, std::span(recipes).first(count));
    for (size_t i = 0; i < count; ++i) {
      std::vector<Transform>& pose = waiting[i]->latest->pose;
      pose.resize(skeleton.size());
      for (int joint = 0; joint < skeleton.size(); ++joint) pose[joint] = batch_.Local(static_cast<int>(i), joint);
    }
    waiting = waiting.subspan(count);
  }
  return absl::OkStatus();
}

absl::Status PackedDecoder::Decode(std::string_view packed, Frame& frame) {
  allowance_ = {};
  BitReader bits(packed);
  ChangeView(bits);
  const std::vector<PackedEvent> events = ReadEvents(frame.tick, bits);
  for (const PackedEvent& event : events) {
    POSECAST_ASSIGN(const Event* type, glossary_.FindEvent(event.term));
    POSECAST_TRY(allowance_.Spend(sizeof(Event) + type->name.size() + type->payload.size() + type->source.size()));
  }
  for (const PackedEvent& event : events) {
    POSECAST_ASSIGN(const Event* type, glossary_.FindEvent(event.term));
    frame.events.push_back({event.tick, event.character, event.index, type->name, type->kind, event.phase, event.weight,
                            type->payload, event.fraction, type->source, event.of_view, event.parent});
  }
  std::vector<size_t> entries(view_.size());
  for (size_t& entry : entries) entry = bits.CountUpTo(kUpdates + kMostUpdates - 2);
  bits.Align();
  if (!bits.ok()) return Garbled();

  std::vector<Followed*> with_recipes;
  frame.characters.reserve(view_.size());
  for (size_t i = 0; i < view_.size(); ++i) {
    POSECAST_TRY(ReadEntry(entries[i], view_[i], bits));
    if (entries[i] != kNothing) {
      POSECAST_TRY(MakeFrame(frame.tick, view_[i]));
      if (view_[i].codec->coding().has_recipes) with_recipes.push_back(&view_[i]);
    }
    frame.characters.push_back(view_[i].latest);
  }
  std::ranges::stable_sort(with_recipes, {}, [](const Followed* followed) { return followed->rig->id; });
  return RunRecipes(with_recipes);
}

}  // namespace posecast::wire
