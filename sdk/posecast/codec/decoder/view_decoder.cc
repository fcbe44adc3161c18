#include "posecast/codec/decoder/view_decoder.h"

#include <algorithm>
#include <atomic>
#include <iterator>
#include <utility>

#include "posecast/base/status_macros.h"

namespace posecast::wire {
namespace {

constexpr size_t kFactsCacheSize = 1024;      // The cache of facts is emptied when it reaches this many entries.
constexpr size_t kLargestCachedFacts = 2048;  // Facts that take more bytes than this are not cached.

// Prefetches the frame, and the shared_ptr's reference counts that lie just before it.
void PrefetchFrame(const CharacterFrame* frame) { PrefetchLines<3>(frame, -2 * sizeof(void*)); }
void PrefetchPose(const CharacterFrame& frame) { Prefetch<4, Transform>(frame.pose, 2 * TripleChannels::kGroup); }

// Returns whether nobody else holds the frame, so that it may be reused.
bool IsFree(const std::shared_ptr<CharacterFrame>& frame) {
  if (frame.use_count() != 1) return false;
  // Whatever the thread that released the frame did with it must happen before this thread writes to it.
#ifdef _GLIBCXX_TSAN
  // TSan sees no fence. Releasing a copy gives the same memory ordering, more slowly.
  std::shared_ptr<CharacterFrame>(frame).reset();
#else
  std::atomic_thread_fence(std::memory_order_acquire);
#endif
  return true;
}

}  // namespace

void ViewDecoder::ChangeView(BitReader& bits) {
  const std::vector<CharacterId> left = ReadIds(bits);
  const std::vector<CharacterId> entered = ReadIds(bits);
  if (!left.empty()) {
    std::erase_if(view_, [&](CharacterState& character) {
      const bool leaves = std::ranges::binary_search(left, character.id);
      if (leaves) RecycleFrames(character);
      return leaves;
    });
  }
  if (!budget_.Spend(uint64_t{entered.size()} * (sizeof(CharacterState) + sizeof(CharacterCodec))).ok()) bits.Fail();
  if (entered.empty() || !bits.ok()) return;
  for (const CharacterId id : entered) view_.push_back({id});
  std::ranges::inplace_merge(view_, view_.end() - std::ssize(entered), {}, &CharacterState::id);
  if (std::ranges::adjacent_find(view_, {}, &CharacterState::id) != view_.end()) bits.Fail();
}

absl::Status ViewDecoder::ReadViewAndEvents(BitReader& bits, Frame& frame) {
  POSECAST_ASSERT(unposed_.empty());
  ChangeView(bits);
  const std::vector<PackedEvent> events = ReadEvents(frame.tick, bits);
  for (const PackedEvent& event : events) {
    POSECAST_ASSIGN(const Event* type, dictionary_.FindEvent(event.term));
    POSECAST_TRY(budget_.Spend(sizeof(Event) + type->name.size() + type->payload.size() + type->source.size()));
  }
  frame.events.reserve(events.size());
  for (const PackedEvent& event : events) {
    POSECAST_ASSIGN(const Event* type, dictionary_.FindEvent(event.term));
    frame.events.push_back({event.tick, event.character, event.index, type->name, type->kind, event.phase, event.weight,
                            type->payload, event.fraction, type->source, event.is_view_change, event.parent});
  }
  return bits.ok() ? absl::OkStatus() : GarbledFrameError();
}

absl::Status ViewDecoder::ReadEntry(uint64_t entry, uint64_t tick, CharacterState& character, BitReader& bits) {
  if (entry == kKey) {
    POSECAST_ASSIGN(const ReceivedDictionary::RigCoding* coding, dictionary_.FindCoding(bits.Count()));
    std::shared_ptr<const CharacterFrame> held = character.held;
    if (!character.is_loading && !character.frames.empty()) held = character.frames.back();
    RecycleFrames(character);
    character = {character.id, coding->rig, std::make_unique<CharacterCodec>(coding->coding)};
    if (held != nullptr && held->rig == character.rig) character.held = std::move(held);
    character.codec->ReadState(bits);
  }
  if (character.codec == nullptr || entry > kUpdates + kMostUpdates - 2) return GarbledFrameError();
  if (entry == kNothing) return absl::OkStatus();
  const uint64_t updates = entry >= kUpdates ? entry - kUpdates + 2 : (entry == kOneUpdate ? 1 : 0);
  for (uint64_t update = 0; update < updates && bits.ok(); ++update) character.codec->Decode(bits);
  return bits.ok() ? MakeFrame(tick, character) : GarbledFrameError();
}

void ViewDecoder::RecycleFrames(CharacterState& character) {
  std::ranges::move(character.frames, std::back_inserter(spares_));
  while (spares_.size() > 4 * view_.size()) spares_.pop_front();
}

CharacterFrame& ViewDecoder::NextFrame(CharacterState& character) {
  auto& frames = character.frames;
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
  frame.id = character.id;
  frame.rig = character.rig;
  frame.pose.assign(frame.rig->skeleton.rest_pose().begin(), frame.rig->skeleton.rest_pose().end());
  frame.morph_weights.assign(frame.rig->skeleton.rest_weights().begin(), frame.rig->skeleton.rest_weights().end());
  frame.tier = character.codec->coding().tier;
  frame.every = character.codec->coding().every;
  return frame;
}

// Each character is prefetched in stages: first the pointers to its memory, and then that memory.
void ViewDecoder::PrefetchAfter(size_t index) const {
  if (index + 5 >= view_.size()) return;
  PrefetchLines<2>(view_[index + 5].frames.data());
  if (const CharacterState& later = view_[index + 3]; !later.frames.empty()) {
    Prefetch(*later.codec);
    PrefetchFrame(later.frames.front().get());
  }
  if (const CharacterState& next = view_[index + 1]; !next.frames.empty()) {
    next.codec->triples().Prefetch();
    PrefetchPose(*next.frames.front());
  }
}

absl::StatusOr<ReceivedDictionary::DecodedFacts> ViewDecoder::DecodeFacts(std::span<const Fact> facts,
                                                                          const Skeleton& skeleton) {
  if (std::ranges::any_of(facts, [](const Fact& fact) { return !fact.data.empty(); }))
    return dictionary_.DecodeFacts(facts, skeleton, budget_);
  cache_key_.assign(1, skeleton.size());
  std::ranges::transform(facts, std::back_inserter(cache_key_), &Fact::term);
  if (const auto known = facts_cache_.find(cache_key_); known != facts_cache_.end()) return known->second;

  const uint64_t spent = budget_.spent();
  POSECAST_ASSIGN(ReceivedDictionary::DecodedFacts decoded, dictionary_.DecodeFacts(facts, skeleton, budget_));
  if (facts_cache_.size() == kFactsCacheSize) facts_cache_.clear();
  if (budget_.spent() - spent <= kLargestCachedFacts) facts_cache_[cache_key_] = decoded;
  return decoded;
}

absl::Status ViewDecoder::MakeFrame(uint64_t tick, CharacterState& character) {
  POSECAST_TRY(budget_.Spend(character.rig->skeleton.size() * sizeof(Transform) +
                             character.rig->skeleton.rest_weights().size_bytes()));
  CharacterCodec& codec = *character.codec;
  if (std::exchange(character.facts_version, codec.facts_version()) != codec.facts_version()) {
    POSECAST_ASSIGN(character.decoded, DecodeFacts(codec.facts(), character.rig->skeleton));
  }
  const bool is_loading = codec.coding().has_recipes && !character.decoded.HasClips();
  if (is_loading && !character.is_loading && !character.frames.empty()) character.held = character.frames.back();
  if (!is_loading) character.held = nullptr;
  character.is_loading = is_loading;

  CharacterFrame& frame = NextFrame(character);
  if (character.held != nullptr) {
    frame.pose = character.held->pose;
    frame.morph_weights = character.held->morph_weights;
  }
  frame.tick = tick;
  frame.placement = codec.placement();
  frame.teleports = codec.teleports();
  frame.scale = codec.scale();
  if (frame.facts != character.decoded.facts) frame.facts = character.decoded.facts;
  if (!codec.coding().has_recipes) {
    codec.WritePose(character.rig->skeleton, frame.pose);
    codec.WriteMorphWeights(character.rig->skeleton, frame.morph_weights);
  } else if (!is_loading) {
    unposed_.push_back(&character);
  }
  return absl::OkStatus();
}

// Characters that have the same rig are run as one batch.
absl::Status ViewDecoder::RunRecipes() {
  std::span<CharacterState*> waiting = unposed_;
  std::ranges::stable_sort(waiting, {}, [](const CharacterState* character) { return character->rig->id; });
  std::array<std::vector<Operation>, PoseBatch::kCapacity> operations;
  std::array<Recipe, PoseBatch::kCapacity> recipes;
  while (!waiting.empty()) {
    const Skeleton& skeleton = waiting.front()->rig->skeleton;
    size_t count = 0;
    for (; count < std::min(waiting.size(), recipes.size()) && &waiting[count]->rig->skeleton == &skeleton; ++count) {
      operations[count] = waiting[count]->codec->recipe().Operations();
      recipes[count] = {operations[count], waiting[count]->decoded.libraries};
      if (!recipes[count].IsWellFormed(skeleton)) return absl::DataLossError("a recipe is malformed");
    }
    batch_.Run(skeleton, std::span(recipes).first(count));
    for (size_t i = 0; i < count; ++i) {
      std::vector<Transform>& pose = waiting[i]->frames.back()->pose;
      for (int joint = 0; joint < skeleton.size(); ++joint) pose[joint] = batch_.Local(static_cast<int>(i), joint);
      std::ranges::copy(batch_.MorphWeights(static_cast<int>(i)), waiting[i]->frames.back()->morph_weights.begin());
    }
    waiting = waiting.subspan(count);
  }
  unposed_.clear();
  return absl::OkStatus();
}

absl::StatusOr<std::vector<ViewDecoder::CharacterState*>> ViewDecoder::PoseLoaded() {
  std::vector<CharacterState*> loaded;
  for (CharacterState& character : view_) {
    if (!character.is_loading || !character.decoded.HasClips()) continue;
    POSECAST_TRY(MakeFrame(character.frames.back()->tick, character));
    loaded.push_back(&character);
  }
  POSECAST_TRY(RunRecipes());
  return loaded;
}

ViewDecoder::Listing ViewDecoder::CharacterState::listing() const {
  return {frames.back()->tick, !is_loading || held != nullptr ? frames.back() : nullptr, is_loading};
}

void List(CharacterId id, ViewDecoder::Listing listing, Frame& frame) {
  if (listing.is_loading) frame.loading.push_back(id);
  if (listing.frame != nullptr) frame.characters.push_back(std::move(listing.frame));
}

}  // namespace posecast::wire
