#include "posecast/codec/packed_decoder.h"

#include <algorithm>
#include <atomic>
#include <iterator>
#include <utility>

#include "posecast/base/status_macros.h"

namespace posecast::wire {
namespace {

// Of one character in one frame. A server sends a key instead of more than a few.
constexpr uint64_t kMostUpdates = 64;
constexpr size_t kKeptMeanings = 1024;
constexpr size_t kLargestKeptMeaning = 2048;  // In bytes.

absl::Status Garbled() { return absl::DataLossError("a frame is cut short or garbled"); }

// With the counts that lie just before it.
void PrefetchFrame(const CharacterFrame* frame) { PrefetchLines<3>(frame, -2 * sizeof(void*)); }
void PrefetchPose(const CharacterFrame& frame) { Prefetch<4, Transform>(frame.pose, 2 * Triples::kGroup); }

// Whether it may be written over.
bool IsFree(const std::shared_ptr<CharacterFrame>& frame) {
  if (frame.use_count() != 1) return false;
  // What the thread that let go of it did with it comes first.
#ifdef _GLIBCXX_TSAN
  // TSan sees no fence. Letting go of a copy gives the same order, more slowly.
  std::shared_ptr<CharacterFrame>(frame).reset();
#else
  std::atomic_thread_fence(std::memory_order_acquire);
#endif
  return true;
}

}  // namespace

void PackedDecoder::ChangeView(BitReader& bits) {
  const std::vector<CharacterId> left = ReadIds(bits);
  const std::vector<CharacterId> entered = ReadIds(bits);
  if (!left.empty()) {
    std::erase_if(view_, [&](Followed& followed) {
      const bool leaves = std::ranges::binary_search(left, followed.id);
      if (leaves) KeepFramesOf(followed);
      return leaves;
    });
  }
  if (!allowance_.Spend(entered.size() * (sizeof(Followed) + sizeof(CharacterCodec))).ok()) bits.Fail();
  if (entered.empty() || !bits.ok()) return;
  for (const CharacterId id : entered) view_.push_back({id});
  std::ranges::inplace_merge(view_, view_.end() - std::ssize(entered), {}, &Followed::id);
  if (std::ranges::adjacent_find(view_, {}, &Followed::id) != view_.end()) bits.Fail();
}

absl::Status PackedDecoder::ReadEntry(uint64_t entry, Followed& followed, BitReader& bits) {
  if (entry == kKey) {
    POSECAST_ASSIGN(const Glossary::RigCoding* coding, glossary_.FindCoding(bits.Count()));
    KeepFramesOf(followed);
    followed = {followed.id, coding->rig, std::make_unique<CharacterCodec>(coding->coding)};
    followed.codec->ReadState(bits);
  }
  if (followed.codec == nullptr) return Garbled();
  const uint64_t updates = entry >= kUpdates ? entry - kUpdates + 2 : (entry == kOneUpdate ? 1 : 0);
  for (uint64_t update = 0; update < updates && bits.ok(); ++update) followed.codec->Decode(bits);
  return bits.ok() ? absl::OkStatus() : Garbled();
}

void PackedDecoder::KeepFramesOf(Followed& followed) {
  std::ranges::move(followed.frames, std::back_inserter(spares_));
  while (spares_.size() > 4 * view_.size()) spares_.pop_front();
}

CharacterFrame& PackedDecoder::NextFrame(Followed& followed) {
  auto& frames = followed.frames;
  if (!frames.empty() && IsFree(frames.front())) {
    std::ranges::rotate(frames, frames.begin() + 1);
    return *frames.back();
  }
  if (frames.size() == kKeptFrames) frames.erase(frames.begin());
  const bool has_spare = !spares_.empty() && IsFree(spares_.front());
  CharacterFrame& frame =
      *frames.emplace_back(has_spare ? std::move(spares_.front()) : std::make_shared<CharacterFrame>());
  if (has_spare) spares_.pop_front();
  if (has_spare && spares_.size() >= 2) {
    PrefetchPose(*spares_[0]);
    PrefetchFrame(spares_[1].get());
  }
  frame.id = followed.id;
  frame.rig = followed.rig;
  frame.pose.assign(frame.rig->skeleton.rest_pose().begin(), frame.rig->skeleton.rest_pose().end());
  frame.tier = followed.codec->coding().tier;
  frame.every = followed.codec->coding().every;
  return frame;
}

// First what points to their memory, and then that.
void PackedDecoder::PrefetchAfter(size_t place) const {
  if (place + 5 >= view_.size()) return;
  PrefetchLines<2>(view_[place + 5].frames.data());
  if (const Followed& later = view_[place + 3]; !later.frames.empty()) {
    Prefetch(*later.codec);
    PrefetchFrame(later.frames.front().get());
  }
  if (const Followed& next = view_[place + 1]; !next.frames.empty()) {
    next.codec->triples().Prefetch();
    PrefetchPose(*next.frames.front());
  }
}

absl::StatusOr<Glossary::Meaning> PackedDecoder::Interpret(std::span<const Fact> facts, const Skeleton& skeleton) {
  if (std::ranges::any_of(facts, [](const Fact& fact) { return !fact.data.empty(); }))
    return glossary_.Interpret(facts, skeleton, allowance_);
  terms_.assign(1, skeleton.size());
  std::ranges::transform(facts, std::back_inserter(terms_), &Fact::term);
  if (const auto known = meanings_.find(terms_); known != meanings_.end()) return known->second;

  const size_t spent = allowance_.spent();
  POSECAST_ASSIGN(Glossary::Meaning meaning, glossary_.Interpret(facts, skeleton, allowance_));
  if (meanings_.size() == kKeptMeanings) meanings_.clear();
  if (allowance_.spent() - spent <= kLargestKeptMeaning) meanings_[terms_] = meaning;
  return meaning;
}

absl::Status PackedDecoder::MakeFrame(uint64_t tick, Followed& followed) {
  POSECAST_TRY(allowance_.Spend(followed.rig->skeleton.size() * sizeof(Transform)));
  CharacterCodec& codec = *followed.codec;
  if (std::exchange(followed.meant_version, codec.facts_version()) != codec.facts_version()) {
    POSECAST_ASSIGN(followed.meaning, Interpret(codec.facts(), followed.rig->skeleton));
  }
  CharacterFrame& frame = NextFrame(followed);
  frame.tick = tick;
  frame.placement = codec.placement();
  frame.teleports = codec.teleports();
  if (frame.facts != followed.meaning.facts) frame.facts = followed.meaning.facts;
  if (!codec.coding().has_recipes) codec.WritePose(followed.rig->skeleton, frame.pose);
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
      std::vector<Transform>& pose = waiting[i]->frames.back()->pose;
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
  frame.events.reserve(events.size());
  for (const PackedEvent& event : events) {
    POSECAST_ASSIGN(const Event* type, glossary_.FindEvent(event.term));
    frame.events.push_back({event.tick, event.character, event.index, type->name, type->kind, event.phase, event.weight,
                            type->payload, event.fraction, type->source, event.is_view_change, event.parent});
  }
  std::vector<size_t> entries(view_.size());
  for (size_t& entry : entries) entry = bits.CountUpTo(kUpdates + kMostUpdates - 2);
  bits.Align();
  if (!bits.ok()) return Garbled();

  std::vector<Followed*> with_recipes;
  frame.characters.reserve(view_.size());
  for (size_t i = 0; i < view_.size(); ++i) {
    PrefetchAfter(i);
    POSECAST_TRY(ReadEntry(entries[i], view_[i], bits));
    if (entries[i] != kNothing) {
      POSECAST_TRY(MakeFrame(frame.tick, view_[i]));
      if (view_[i].codec->coding().has_recipes) with_recipes.push_back(&view_[i]);
    }
    frame.characters.push_back(view_[i].frames.back());
  }
  std::ranges::stable_sort(with_recipes, {}, [](const Followed* followed) { return followed->rig->id; });
  return RunRecipes(with_recipes);
}

}  // namespace posecast::wire
