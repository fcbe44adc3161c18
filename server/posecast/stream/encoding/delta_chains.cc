#include "posecast/stream/encoding/delta_chains.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "posecast/base/assert.h"
#include "posecast/base/per_thread.h"
#include "posecast/base/prefetch.h"
#include "posecast/codec/packed.h"
#include "posecast/messages/converters.h"
#include "posecast/stream/encoding/facts.h"
#include "posecast/v1/command.pb.h"
#include "posecast/v1/types.pb.h"

namespace posecast {
namespace {

// A visitor for VisitFacts that appends each of a character's facts to `facts`, as a dictionary term and its data.
struct PackedFacts {
  void State(const std::string* slot, const std::string& machine, const std::string& state) {
    facts.push_back({dictionary.TermForState(slot, machine, state)});
  }
  void Clip(const std::string& name, double time) {
    facts.push_back({dictionary.TermForClip(name), wire::NumberAsData(static_cast<float>(time))});
  }
  void BodyGroup(const std::string& name, int32_t value) {
    facts.push_back({dictionary.TermForBodyGroup(name), wire::NumberAsData(value)});
  }
  void GameId(uint64_t id) { facts.push_back({dictionary.TermForGameId(), wire::NumberAsData(id)}); }
  void Follows(const Follow& follow) {
    v1::Follow message;
    wire::Write(follow, message);
    facts.push_back({dictionary.TermForFollow(), message.SerializeAsString()});
  }
  void Curve(const std::string& name, float value) {
    facts.push_back({dictionary.TermForCurve(name), wire::NumberAsData(value)});
  }
  void Parameter(const std::string& name, const Value& value) {
    v1::Value message;
    wire::Write(value, message);
    facts.push_back({dictionary.TermForParameter(name), message.SerializeAsString()});
  }

  StreamDictionary& dictionary;
  std::vector<wire::Fact>& facts;
};

// Returns the operations without those that change the morph targets which `coding` leaves out. The result is valid
// until this thread's next call.
std::span<const Operation> WithoutDroppedMorphs(std::span<const Operation> operations, const wire::Coding& coding) {
  static const PerThread<std::vector<Operation>> scratch;
  std::vector<Operation>& kept = scratch.Get();
  kept.clear();
  std::ranges::copy_if(operations, std::back_inserter(kept), [&](const Operation& operation) {
    return operation.info().index != OperationInfo::Index::kMorph ||
           (operation.index < coding.morph_steps.size() && coding.morph_steps[operation.index] != 0);
  });
  return kept;
}

}  // namespace

std::string& DeltaChain::StartUpdate() {
  key_.clear();
  std::string& update = updates_[length_++ % kKeptUpdates];
  update.clear();
  return update;
}

void DeltaChain::PrefetchState() const {
  codec_.triples().Prefetch();
  PrefetchLines<2>(updates_[length_ % kKeptUpdates].data());
}

const std::string& DeltaChain::Key() {
  if (key_.empty()) {
    wire::BitWriter bits(key_);
    bits.Count(coding_term_);
    codec_.WriteState(bits);
  }
  return key_;
}

uint64_t DeltaChain::CatchUp(uint64_t had, std::string& records) {
  POSECAST_ASSERT(had <= length_ && length_ > 0);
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

std::shared_ptr<DeltaChain> DeltaChains::Join(size_t index, size_t tier, const Subscription& subscription,
                                              uint32_t interval) {
  const CharacterId id = world_.characters()[index];
  const std::shared_ptr<const Rig>& rig = world_.instance_at(index).program().rig;
  const auto coding = dictionary_.TermForCoding(
      rig, {tier, SizeClassOf(world_.scale_at(index)), subscription.encoding == Encoding::kRecipes,
            subscription.morphs && !rig->skeleton().morphs().empty()});
  const auto [entry, is_new] = chains_.try_emplace({id, coding.get(), interval});
  if (!is_new) return entry->second.lock();

  std::shared_ptr<DeltaChain> chain(new DeltaChain(id, coding), [this, listed = entry](DeltaChain* ended) {
    chains_.erase(listed);
    delete ended;
  });
  entry->second = chain;
  return chain;
}

std::set<uint32_t> DeltaChains::TermsInUse() const {
  std::set<uint32_t> terms;
  for (const auto& [key, weak] : chains_) {
    const std::shared_ptr<const DeltaChain> chain = weak.lock();
    terms.insert(chain->coding_term());
    for (const wire::Fact& fact : chain->codec().facts()) terms.insert(fact.term);
  }
  return terms;
}

void DeltaChains::Want(DeltaChain& chain, size_t index) {
  POSECAST_ASSERT(world_.characters()[index] == chain.id_);
  ++chain.requests_;
  if (std::exchange(chain.tick_, world_.tick()) == world_.tick()) return;
  chain.requests_ = 1;
  (chain.codec_.coding().has_recipes ? recipes_ : poses_).push_back({&chain, index});
}

void DeltaChains::EncodeWanted() {
  if (!poses_.empty()) EncodePoses();
  if (!recipes_.empty()) EncodeRecipes();
  poses_.clear();
  recipes_.clear();
}

// Prefetches for the requests that come one batch and two batches after request `now`. The nearer prefetch reads its
// chain, so it stops at `end`, from where another thread may have the chains.
void DeltaChains::Prefetch(std::span<const Request> list, size_t now, size_t end) const {
  if (const size_t soon = now + PoseBatch::kCapacity; soon < end) list[soon].chain->PrefetchState();
  if (const size_t later = now + 2 * PoseBatch::kCapacity; later < list.size()) {
    posecast::Prefetch(*list[later].chain);
    world_.PrefetchAt(list[later].index);
  }
}

void DeltaChains::EncodeFacts(const Request& request, wire::BitWriter& bits) const {
  DeltaChain& chain = *request.chain;
  const uint64_t revision = world_.revision_at(request.index);
  if (std::exchange(chain.revision_, revision) == revision && !HasVolatileFacts(chain.rig(), options_))
    return wire::CharacterCodec::EncodeSameFacts(bits);

  static const PerThread<std::vector<wire::Fact>> facts_scratch;
  std::vector<wire::Fact>& facts = facts_scratch.Get();
  facts.clear();
  if (chain.codec_.coding().has_recipes) {
    world_.instance_at(request.index).VisitPrograms([&](uint8_t library, const graph::Program& program) {
      facts.push_back({dictionary_.TermForLibrary(program), wire::NumberAsData(library)});
    });
  }
  PackedFacts list{dictionary_, facts};
  VisitFacts(world_, request.index, options_, list);
  chain.codec_.EncodeFacts(facts, bits);
}

wire::Root DeltaChains::RootOf(const Request& request) const {
  return {world_.position_at(request.index), world_.rotation_at(request.index), world_.teleports_at(request.index),
          world_.scale_at(request.index)};
}

// A long list gets a counting sort, since a comparison sort would take as long as computing the poses.
void DeltaChains::SortByIndex() {
  const size_t count = world_.characters().size();
  if (std::ranges::is_sorted(poses_, {}, &Request::index)) return;
  if (poses_.size() < count / 16) {
    std::ranges::sort(poses_, {}, &Request::index);
    return;
  }
  firsts_.assign(count + 1, 0);
  for (const Request& request : poses_) ++firsts_[request.index + 1];
  std::partial_sum(firsts_.begin(), firsts_.end(), firsts_.begin());
  unsorted_ = poses_;
  for (const Request& request : unsorted_) poses_[firsts_[request.index]++] = request;
}

// A character that is in several tiers is posed once.
void DeltaChains::EncodePoses() {
  SortByIndex();
  posed_.clear();
  firsts_.clear();
  for (size_t i = 0; i < poses_.size(); ++i) {
    if (i > 0 && poses_[i].index == poses_[i - 1].index) continue;
    posed_.push_back(world_.characters()[poses_[i].index]);
    firsts_.push_back(i);
  }
  firsts_.push_back(poses_.size());
  world_.Pose(posed_, [this](std::span<const uint32_t> which, PoseBatch& batch) { EncodeBatch(which, batch); });
}

void DeltaChains::EncodeBatch(std::span<const uint32_t> which, const PoseBatch& batch) const {
  static const PerThread<wire::PoseQuantizer> quantizer_scratch;
  wire::PoseQuantizer& quantizer = quantizer_scratch.Get();
  std::array<wire::PoseQuantizer::Request, wire::PoseQuantizer::kCapacity> group;
  std::array<size_t, wire::PoseQuantizer::kCapacity> listed;
  const size_t chunk_end = std::min((which.front() / kChunkSize + 1) * kChunkSize, posed_.size());
  size_t count = 0;
  const auto encode_group = [&] {
    quantizer.Run(batch, std::span(group).first(count));
    for (size_t i = 0; i < count; ++i) {
      Prefetch(poses_, listed[i], firsts_[chunk_end]);
      const Request& request = poses_[listed[i]];
      wire::BitWriter bits(request.chain->StartUpdate());
      EncodeFacts(request, bits);
      request.chain->codec_.EncodePose(RootOf(request), quantizer, i, bits);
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

void DeltaChains::EncodeRecipes() {
  world_.threads()(ChunksFor(recipes_.size()), [&](size_t chunk) {
    static const PerThread<std::vector<Operation>> operations_scratch;
    std::vector<Operation>& operations = operations_scratch.Get();
    const size_t end = std::min(recipes_.size(), (chunk + 1) * kChunkSize);
    for (size_t i = chunk * kChunkSize; i < end; ++i) {
      Prefetch(recipes_, i, end);
      DeltaChain& chain = *recipes_[i].chain;
      wire::BitWriter bits(chain.StartUpdate());
      EncodeFacts(recipes_[i], bits);
      const uint32_t version_before = chain.recipe_version();
      Recipe recipe = world_.RecipeOf(chain.id_, operations);
      if (!chain.rig().skeleton().morphs().empty())
        recipe.operations = WithoutDroppedMorphs(recipe.operations, chain.codec_.coding());
      chain.codec_.EncodeRecipe(RootOf(recipes_[i]), recipe, operation_table_, bits);
      if (chain.recipe_version() != version_before) NoteRecipeVersion(chain, version_before);
    }
  });
}

void DeltaChains::NoteRecipeVersion(DeltaChain& chain, uint32_t version_before) {
  const uint32_t version = chain.recipe_version();
  if (version < version_before) chain.last_downgrade_ = chain.length_;
  uint32_t newest = newest_recipe_version_.load(std::memory_order_relaxed);
  while (newest < version &&
         !newest_recipe_version_.compare_exchange_weak(newest, version, std::memory_order_relaxed)) {
  }
}

}  // namespace posecast
