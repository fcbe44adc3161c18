#include "posecast/stream/chains.h"

#include <algorithm>
#include <utility>

#include "posecast/stream/facts.h"
#include "posecast/v1/command.pb.h"
#include "posecast/v1/types.pb.h"
#include "posecast/wire/internal/messages.h"
#include "posecast/wire/internal/packed.h"

namespace posecast {
namespace {

struct FactList {
  void State(const std::string* slot, const std::string& machine, const std::string& state) {
    facts.push_back({terms.OfState(slot, machine, state)});
  }
  void Clip(const std::string& name, double time) {
    facts.push_back({terms.OfClip(name), wire::NumberAsData(static_cast<float>(time))});
  }
  void BodyGroup(const std::string& name, int32_t value) {
    facts.push_back({terms.OfBodyGroup(name), wire::NumberAsData(value)});
  }
  void GameId(uint64_t id) { facts.push_back({terms.OfGameId(), wire::NumberAsData(id)}); }
  void Follows(const Follow& follow) {
    v1::Follow message;
    wire::Write(follow, message);
    facts.push_back({terms.OfFollow(), message.SerializeAsString()});
  }
  void Curve(const std::string& name, float value) {
    facts.push_back({terms.OfCurve(name), wire::NumberAsData(value)});
  }
  void Parameter(const std::string& name, const Value& value) {
    v1::Value message;
    wire::Write(value, message);
    facts.push_back({terms.OfParameter(name), message.SerializeAsString()});
  }

  Terms& terms;
  std::vector<wire::Fact>& facts;
};

}  // namespace

std::string& Chain::StartUpdate() {
  key_.clear();
  std::string& update = updates_[length_++ % kKeptUpdates];
  update.clear();
  return update;
}

const std::string& Chain::Key() {
  if (key_.empty()) {
    wire::BitWriter bits(key_);
    bits.Count(coding_term_);
    codec_.WriteState(bits);
  }
  return key_;
}

uint64_t Chain::CatchUp(uint64_t had, std::string& records) {
  const uint64_t missed = length_ - had;
  if (missed == 0) return wire::kNothing;
  if (had > 0 && missed <= kKeptUpdates) {
    const size_t before = records.size();
    for (uint64_t update = had; update < length_; ++update) records += updates_[update % kKeptUpdates];
    if (missed == 1) return wire::kOneUpdate;
    if (records.size() - before <= Key().size()) return wire::kUpdates + missed - 2;
    records.resize(before);
  }
  records += Key();
  return wire::kKey;
}

std::shared_ptr<Chain> Chains::Follow(size_t place, size_t tier, bool has_recipes, uint32_t interval) {
  const CharacterId id = world_.characters()[place];
  const Rig& rig = *world_.instance_at(place).program().rig;
  const Terms::CodingTerm& coding = terms_.OfCoding(rig, tier, has_recipes);
  const auto [entry, is_new] = chains_.try_emplace({id, coding.term, interval});
  if (!is_new) return entry->second.lock();

  std::shared_ptr<Chain> chain(new Chain(id, rig, coding), [this, listed = entry](Chain* ended) {
    chains_.erase(listed);
    delete ended;
  });
  entry->second = chain;
  return chain;
}

void Chains::Want(Chain& chain, size_t place) {
  if (std::exchange(chain.tick_, world_.tick()) == world_.tick()) return;
  (chain.codec_.coding().has_recipes ? recipes_ : poses_).push_back({&chain, place});
}

void Chains::EncodeWanted() {
  if (!poses_.empty()) EncodePoses();
  if (!recipes_.empty()) EncodeRecipes();
  poses_.clear();
  recipes_.clear();
}

void Chains::EncodeAllButPose(const Wanted& wanted, wire::BitWriter& bits) const {
  thread_local std::vector<wire::Fact> facts;
  facts.clear();
  const graph::Instance& character = world_.instance_at(wanted.place);
  wire::CharacterCodec& codec = wanted.chain->codec_;
  if (codec.coding().has_recipes) {
    character.VisitPrograms([&](uint8_t library, const graph::Program& program) {
      facts.push_back({terms_.OfLibrary(program), wire::NumberAsData(library)});
    });
  }
  FactList list{terms_, facts};
  VisitFacts(world_, wanted.place, options_, list);
  codec.EncodeAllButPose(facts, character.placement(), world_.character_at(wanted.place).shown_teleports(), bits);
}

// A character that is in several tiers is posed once.
void Chains::EncodePoses() {
  std::ranges::sort(poses_, {}, &Wanted::place);
  std::vector<CharacterId> ids;
  std::vector<size_t> firsts;
  for (size_t i = 0; i < poses_.size(); ++i) {
    if (i > 0 && poses_[i].place == poses_[i - 1].place) continue;
    ids.push_back(poses_[i].chain->id_);
    firsts.push_back(i);
  }
  firsts.push_back(poses_.size());

  world_.Pose(ids, [&](std::span<const uint32_t> which, PoseBatch& batch) {
    for (int lane = 0; lane < batch.size(); ++lane) {
      for (size_t i = firsts[which[lane]]; i < firsts[which[lane] + 1]; ++i) {
        Chain& chain = *poses_[i].chain;
        wire::BitWriter bits(chain.StartUpdate());
        EncodeAllButPose(poses_[i], bits);
        chain.codec_.pose().Encode(chain.codec_.coding(), batch, lane, bits);
      }
    }
  });
}

void Chains::EncodeRecipes() {
  world_.threads()(ChunksFor(recipes_.size()), [&](size_t chunk) {
    thread_local std::vector<Operation> operations;
    for (size_t i = chunk * kChunkSize; i < std::min(recipes_.size(), (chunk + 1) * kChunkSize); ++i) {
      Chain& chain = *recipes_[i].chain;
      wire::BitWriter bits(chain.StartUpdate());
      EncodeAllButPose(recipes_[i], bits);
      chain.codec_.recipe().Encode(world_.Describe(chain.id_, operations), bits);
    }
  });
}

}  // namespace posecast
