// Encodes characters for the pose and recipe encodings, once for all the subscribers that use the same tier and rate.
#pragma once

#include <array>
#include <atomic>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "posecast/codec/character_codec.h"
#include "posecast/stream/encoding/precision.h"
#include "posecast/stream/encoding/stream_dictionary.h"
#include "posecast/world/world_view.h"

namespace posecast {

// The sequence of delta-compressed updates of one character, in one tier and at one send interval. Each update is
// predicted from those before. It is encoded once for all the subscribers that follow the chain, and only on ticks when
// one of them needs it.
class DeltaChain {
 public:
  DeltaChain(CharacterId id, const std::shared_ptr<const StreamDictionary::CodingTerm>& coding)
      : id_(id),
        rig_(coding->rig.get()),
        coding_term_(coding->term),
        size_class_(coding->choice.size_class),
        codec_(coding->coding),
        coding_(coding) {}

  const Rig& rig() const { return *rig_; }
  // Returns whether the chain's coding is the one for a character of this size.
  bool FitsScale(float scale) const { return size_class_ == (scale <= 1 ? 0 : SizeClassOf(scale)); }
  // Returns the dictionary's id for the chain's *coding*, which says how its rig is quantized in its tier.
  uint32_t coding_term() const { return coding_term_; }
  const wire::CharacterCodec& codec() const { return codec_; }
  // Returns how many subscribers have asked for the newest update so far. They share the cost of encoding it.
  uint32_t requests() const { return requests_; }
  // Returns how many updates have been encoded.
  uint64_t length() const { return length_; }
  // Returns the recipe version that a client needs for the newest update or a key. It is 0 for a chain of poses.
  uint32_t recipe_version() const { return codec_.recipe().version(); }
  // Returns whether the updates after the first `had` may need a later recipe version than the newest one does.
  bool HasDowngradedSince(uint64_t had) const { return last_downgrade_ > had + 1; }

  // Brings a subscriber up to date, given that it has received the first `had` updates. Appends to `records` either the
  // missed updates or a key, whichever is smaller, and always a key if `had` is 0. Returns the wire::Entry that says
  // what was appended.
  uint64_t CatchUp(uint64_t had, std::string& records);

 private:
  friend class DeltaChains;

  static constexpr size_t kKeptUpdates = 8;

  // Counts a new update, and returns the empty string to write it into.
  std::string& StartUpdate();
  // Prefetches the memory outside the chain itself that its next update touches.
  void PrefetchState() const;
  // Returns the key for the newest update, which is encoded when it is first needed.
  const std::string& Key();

  CharacterId id_;
  const Rig* rig_;
  uint32_t coding_term_;
  int size_class_;
  uint32_t requests_ = 0;
  uint64_t length_ = 0;
  // The tick on which an update was last requested. No character exists on tick 0, so that stands for never.
  uint64_t tick_ = 0;
  std::optional<uint64_t> revision_;  // The character's revision when its facts were last read.
  wire::CharacterCodec codec_;
  std::array<std::string, kKeptUpdates> updates_;               // The last few updates, as a ring.
  std::string key_;                                             // Empty until it is needed after an update.
  std::shared_ptr<const StreamDictionary::CodingTerm> coding_;  // Keeps the rig and the codec's coding alive.
  uint64_t last_downgrade_ = 0;  // The chain's length after the last update that lowered its recipe version.
};

// Keeps track of the chains that a world's subscribers follow, and encodes those that are wanted on each tick. It
// belongs to the world's thread, and spreads the encoding over the world's worker threads.
class DeltaChains {
 public:
  DeltaChains(const WorldView& world, const WorldOptions& options, StreamDictionary& dictionary)
      : world_(world), options_(options), dictionary_(dictionary) {}

  // Returns the chain for the character at `index` in World::characters(), and creates it if there is none. `interval`
  // is the ticks between frames. A chain is freed with its last reference, which must be before this object is
  // destroyed.
  std::shared_ptr<DeltaChain> Join(size_t index, size_t tier, const Subscription& subscription, uint32_t interval);

  // Requests an update of `chain` for this tick, which EncodeWanted then encodes. `index` is the character's index in
  // World::characters().
  void Want(DeltaChain& chain, size_t index);
  // Encodes an update for each chain that was asked for and has none for this tick yet.
  void EncodeWanted();

  size_t size() const { return chains_.size(); }
  // Returns the terms that a subscriber needs in order to follow any of the chains.
  std::set<uint32_t> TermsInUse() const;

  // Returns the highest recipe version that any chain has ever needed. A client that supports it can decode every
  // chain.
  uint32_t newest_recipe_version() const { return newest_recipe_version_.load(std::memory_order_relaxed); }
  // The table of operations that is used to encode recipes. Only tests replace it.
  wire::OperationTable operation_table() const { return operation_table_; }
  void UseOperationTable(wire::OperationTable table) { operation_table_ = table; }

 private:
  // A chain that needs an update for this tick.
  struct Request {
    DeltaChain* chain;
    size_t index;  // Its character's index in World::characters().
  };

  // Prefetches memory for the requests that follow index `now` in `list`. This thread owns the chains before `end`.
  void Prefetch(std::span<const Request> list, size_t now, size_t end) const;
  // Starts an update with the character's facts. They are read again only if they may have changed.
  void EncodeFacts(const Request& request, wire::BitWriter& bits) const;
  // Returns the character's position, rotation, count of teleports and scale.
  wire::Root RootOf(const Request& request) const;
  // Sorts `poses_` by the characters' indices, which brings each character's tiers together.
  void SortByIndex();
  void EncodePoses();
  // Encodes every chain of the characters in one batch. `which` has the characters' indices in `posed_`. It runs on a
  // worker thread.
  void EncodeBatch(std::span<const uint32_t> which, const PoseBatch& batch) const;
  void EncodeRecipes();
  // Records that the chain's newest update needs a different recipe version from `version_before`. It runs on a worker
  // thread.
  void NoteRecipeVersion(DeltaChain& chain, uint32_t version_before);

  const WorldView& world_;
  const WorldOptions& options_;
  StreamDictionary& dictionary_;
  // The key is the character, the coding and the send interval.
  std::map<std::tuple<CharacterId, const StreamDictionary::CodingTerm*, uint32_t>, std::weak_ptr<DeltaChain>> chains_;
  std::vector<Request> poses_;     // This tick's requests for poses.
  std::vector<Request> unsorted_;  // Scratch memory for SortByIndex.
  std::vector<Request> recipes_;   // This tick's requests for recipes.
  // `posed_` lists each character in `poses_` once, and `firsts_` has the index in `poses_` of its first request.
  // `firsts_` ends with the size of `poses_`.
  std::vector<CharacterId> posed_;
  std::vector<size_t> firsts_;
  wire::OperationTable operation_table_ = kOperationTable;
  std::atomic<uint32_t> newest_recipe_version_ = 0;
};

}  // namespace posecast
