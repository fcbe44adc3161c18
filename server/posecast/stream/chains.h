#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "posecast/codec/character_codec.h"
#include "posecast/stream/terms.h"
#include "posecast/world/world.h"

namespace posecast {

// One character's updates in one tier and at one interval, each predicted from those before. It is encoded once for all
// who follow it, and only on ticks when one of them needs it.
class Chain {
 public:
  Chain(CharacterId id, const std::shared_ptr<const Terms::CodingTerm>& coding)
      : id_(id), rig_(coding->rig.get()), coding_term_(coding->term), codec_(coding->coding), coding_(coding) {}

  const Rig& rig() const { return *rig_; }
  uint32_t coding_term() const { return coding_term_; }
  const wire::CharacterCodec& codec() const { return codec_; }
  // How many subscribers have asked for the chain's newest update so far. They share the cost of encoding it.
  uint32_t askers() const { return askers_; }
  // Updates so far.
  uint64_t length() const { return length_; }

  // Appends what brings a follower that has had `had` of them up to date: those that it has missed, or a key, whichever
  // is smaller. Returns its wire::Entry.
  uint64_t CatchUp(uint64_t had, std::string& records);

 private:
  friend class Chains;

  static constexpr size_t kKeptUpdates = 8;

  std::string& StartUpdate();
  // What its next update touches outside itself.
  void PrefetchState() const;
  const std::string& Key();

  CharacterId id_;
  const Rig* rig_;
  uint32_t coding_term_;
  uint32_t askers_ = 0;
  uint64_t length_ = 0;
  uint64_t tick_ = 0;                 // That it was last asked for on. No character is there on tick 0.
  std::optional<uint64_t> revision_;  // Of the character, when its facts were last looked at.
  wire::CharacterCodec codec_;
  std::array<std::string, kKeptUpdates> updates_;
  std::string key_;                                  // Empty until it is needed after an update.
  std::shared_ptr<const Terms::CodingTerm> coding_;  // Keeps the rig and the codec's coding alive.
};

// The chains that a world's subscribers follow.
class Chains {
 public:
  Chains(const World& world, const WorldOptions& options, Terms& terms)
      : world_(world), options_(options), terms_(terms) {}

  // It ends when its last follower lets go, which must be before this does.
  std::shared_ptr<Chain> Follow(size_t place, size_t tier, bool has_recipes, uint32_t interval);

  // Asks for the chain to have an update for this tick, once EncodeWanted has run.
  void Want(Chain& chain, size_t place);
  void EncodeWanted();

  size_t size() const { return chains_.size(); }
  // Returns the terms that a subscriber needs in order to follow any of the chains.
  std::set<uint32_t> TermsInUse() const;

 private:
  struct Wanted {
    Chain* chain;
    size_t place;
  };

  void Prefetch(std::span<const Wanted> list, size_t now, size_t end) const;
  void EncodeFacts(const Wanted& wanted, wire::BitWriter& bits) const;
  wire::Root RootOf(const Wanted& wanted) const;
  void SortByPlace();
  void EncodePoses();
  void EncodeBatch(std::span<const uint32_t> which, const PoseBatch& batch) const;
  void EncodeRecipes();

  const World& world_;
  const WorldOptions& options_;
  Terms& terms_;
  // By character, coding and interval.
  std::map<std::tuple<CharacterId, const Terms::CodingTerm*, uint32_t>, std::weak_ptr<Chain>> chains_;
  std::vector<Wanted> poses_;
  std::vector<Wanted> unsorted_;
  std::vector<Wanted> recipes_;
  // Each character among `poses_`, and where its first is; then their end.
  std::vector<CharacterId> posed_;
  std::vector<size_t> firsts_;
};

}  // namespace posecast
