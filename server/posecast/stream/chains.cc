#include "posecast/stream/chains.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "posecast/base/prefetch.h"
#include "posecast/codec/packed.h"
#include "posecast/messages/messages.h"
#include "posecast/stream/facts.h"
#include "posecast/v1/command.pb.h"
#include "posecast/v1/types.pb.h"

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

void Chain::PrefetchState() const {
  codec_.triples().Prefetch();
  PrefetchLines<2>(updates_[length_ % kKeptUpdates].data());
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
  const auto coding = terms_.OfCoding(world_.instance_at(place).program().rig, tier, has_recipes);
  const auto [entry, is_new] = chains_.try_emplace({id, coding.get(), interval});
  if (!is_new) return entry->second.lock();

  std::shared_ptr<Chain> chain(new Chain(id, coding), [this, listed = entry](Chain* ended) {
    chains_.erase(listed);
    delete ended;
  });
  entry->second = chain;
  return chain;
}

std::set<uint32_t> Chains::TermsInUse() const {
  std::set<uint32_t> terms;
  for (const auto& [key, weak] : chains_) {
    const std::shared_ptr<const Chain> chain = weak.lock();
    terms.insert(chain->coding_term());
    for (const wire::Fact& fact : chain->codec().facts()) terms.insert(fact.term);
  }
  return terms;
}

void Chains::Want(Chain& chain, size_t place) {
  ++chain.askers_;
  if (std::exchange(chain.tick_, world_.tick()) == world_.tick()) return;
  chain.askers_ = 1;
  (chain.codec_.coding().has_recipes ? recipes_ : poses_).push_back({&chain, place});
}

void Chains::EncodeWanted() {
  if (!poses_.empty()) EncodePoses();
  if (!recipes_.empty()) EncodeRecipes();
  poses_.clear();
  recipes_.clear();
}

// For those who come a batch, and two batches, after this one. The first reads their chains, so it stops at `end`,
// from where another thread may have them.
void Chains::Prefetch(std::span<const Wanted> list, size_t now, size_t end) const {
  if (const size_t soon = now + PoseBatch::kCapacity; soon < end) list[soon].chain->PrefetchState();
  if (const size_t later = now + 2 * PoseBatch::kCapacity; later < list.size()) {
    posecast::Prefetch(*list[later].chain);
    world_.PrefetchOutline(list[later].place);
  }
}

void Chains::EncodeFacts(const Wanted& wanted, wire::BitWriter& bits) const {
  Chain& chain = *wanted.chain;
  const uint64_t revision = world_.revision_at(wanted.place);
  if (std::exchange(chain.revision_, revision) == revision && !HasFleetingFacts(chain.rig(), options_))
    return wire::CharacterCodec::EncodeSameFacts(bits);

  thread_local std::vector<wire::Fact> facts;
  facts.clear();
  if (chain.codec_.coding().has_recipes) {
    world_.instance_at(wanted.place).VisitPrograms([&](uint8_t library, const graph::Program& program) {
      facts.push_back({terms_.OfLibrary(program), wire::NumberAsData(library)});
    });
  }
  FactList list{terms_, facts};
  VisitFacts(world_, wanted.place, options_, list);
  chain.codec_.EncodeFacts(facts, bits);
}

wire::Root Chains::RootOf(const Wanted& wanted) const {
  return {world_.position_at(wanted.place), world_.rotation_at(wanted.place), world_.teleports_at(wanted.place)};
}

// By counting, if they are many, since a tick's comparisons would take as long as its poses.
void Chains::SortByPlace() {
  const size_t places = world_.characters().size();
  if (std::ranges::is_sorted(poses_, {}, &Wanted::place)) return;
  if (poses_.size() < places / 16) {
    std::ranges::sort(poses_, {}, &Wanted::place);
    return;
  }
  firsts_.assign(places + 1, 0);
  for (const Wanted& wanted : poses_) ++firsts_[wanted.place + 1];
  std::partial_sum(firsts_.begin(), firsts_.end(), firsts_.begin());
  unsorted_ = poses_;
  for (const Wanted& wanted : unsorted_) poses_[firsts_[wanted.place]++] = wanted;
}

// A character that is in several tiers is posed once.
void Chains::EncodePoses() {
  SortByPlace();
  posed_.clear();
  firsts_.clear();
  for (size_t i = 0; i < poses_.size(); ++i) {
    if (i > 0 && poses_[i].place == poses_[i - 1].place) continue;
    posed_.push_back(world_.characters()[poses_[i].place]);
    firsts_.push_back(i);
  }
  firsts_.push_back(poses_.size());
  world_.Pose(posed_, [this](std::span<const uint32_t> which, PoseBatch& batch) { EncodeBatch(which, batch); });
}

void Chains::EncodeBatch(std::span<const uint32_t> which, const PoseBatch& batch) const {
  thread_local wire::PoseQuantizer quantizer;
  std::array<wire::PoseQuantizer::Wanted, wire::PoseQuantizer::kCapacity> group;
  std::array<size_t, wire::PoseQuantizer::kCapacity> listed;
  const size_t chunk_end = std::min((which.front() / kChunkSize + 1) * kChunkSize, posed_.size());
  size_t count = 0;
  const auto encode_group = [&] {
    quantizer.Run(batch, std::span(group).first(count));
    for (size_t i = 0; i < count; ++i) {
      Prefetch(poses_, listed[i], firsts_[chunk_end]);
      const Wanted& wanted = poses_[listed[i]];
      wire::BitWriter bits(wanted.chain->StartUpdate());
      EncodeFacts(wanted, bits);
      wanted.chain->codec_.EncodePose(RootOf(wanted), quantizer, i, bits);
    }
    count = 0;
  };
  for (int character = 0; character < batch.size(); ++character) {
    for (size_t i = firsts_[which[character]]; i < firsts_[which[character] + 1]; ++i) {
      if (count == group.size()) encode_group();
      group[count] = {&poses_[i].chain->codec_, character};
      listed[count++] = i;
    }
  }
  encode_group();
}

void Chains::EncodeRecipes() {
  world_.threads()(ChunksFor(recipes_.size()), [&](size_t chunk) {
    thread_local std::vector<Operation> operations;
    const size_t end = std::min(recipes_.size(), (chunk + 1) * kChunkSize);
    for (size_t i = chunk * kChunkSize; i < end; ++i) {
      Prefetch(recipes_, i, end);
      Chain& chain = *recipes_[i].chain;
      wire::BitWriter bits(chain.StartUpdate());
      EncodeFacts(recipes_[i], bits);
      chain.codec_.EncodeRecipe(RootOf(recipes_[i]), world_.Describe(chain.id_, operations), bits);
    }
  });
}

}  // namespace posecast
