// A world's tick.

#include "posecast/world/world.h"

#include <algorithm>
#include <cmath>
#include <random>

#include <fmt/core.h>

#include "posecast/rig/references.h"
#include "posecast/v1/saved.pb.h"
#include "posecast/wire/internal/lists.h"
#include "posecast/wire/internal/try.h"
#include "posecast/world/chunks.h"
#include "posecast/world/prefetch.h"

namespace posecast {
namespace {

constexpr double kMaxHistorySeconds = 10;
constexpr double kRollbackSeconds = 10;

size_t TicksIn(double seconds, double tick_rate) {
  return std::max<size_t>(static_cast<size_t>(std::ceil(seconds * tick_rate)), 1);
}

}  // namespace

absl::Status CheckTickRate(double tick_rate) {
  if (tick_rate >= 1 && tick_rate <= 1000) return absl::OkStatus();
  return absl::InvalidArgumentError(fmt::format("'tick_rate' must be from 1 to 1000, not {}", tick_rate));
}

absl::Status CheckOptions(const WorldOptions& options) {
  if (!(options.history_seconds >= 0 && options.history_seconds <= kMaxHistorySeconds))
    return absl::InvalidArgumentError(fmt::format("'history_seconds' must be from 0 to {}", kMaxHistorySeconds));
  if (!(std::abs(options.ground.value_or(0)) <= kMaxDistance))
    return absl::InvalidArgumentError(fmt::format("'ground' must be within {:g} m", kMaxDistance));
  return CheckTickRate(options.tick_rate);
}

World::World(std::shared_ptr<const graph::Catalog> catalog, const WorldOptions& options, WorldHost host)
    : catalog_(std::move(catalog)),
      options_(options),
      host_(std::move(host)),
      timeline_(uint64_t{std::random_device()()} << 32 | std::random_device()()),
      // One more, for a weapon that looks back all of it from the start of a tick.
      history_(TicksIn(options.history_seconds, options.tick_rate) + 1),
      deliveries_(TicksIn(kRollbackSeconds, options.tick_rate)) {
  if (host_.physics != nullptr) host_.physics->SetGround(options.ground);
  deliveries_.StartAt(0, timeline_);
}

void World::Log(absl::FunctionRef<void(v1::LogEntry& entry)> write) {
  if (recorder_ == nullptr) return;
  v1::LogEntry entry;
  write(entry);
  recorder_->Add(entry);
}

void World::BeginTick() {
  EndTick();
  Log([&](v1::LogEntry& entry) { entry.set_begin_tick(tick_ + 1); });
  report_.failures.clear();
  report_.strikes.clear();
  report_.retracted_strikes.clear();
  SendScheduled();
  ++tick_;
  is_mid_tick_ = true;
  has_report_ = has_waiting_ = false;
  recorded_ = {};
  std::erase_if(involved_, [this](CharacterId id) {
    const size_t index = IndexOf(id);
    if (index == ids_.size() || ids_[index] != id) return true;
    if (!characters_[index].leaving) DoChores(index);
    const Character& character = characters_[index];
    return character.chores.empty() && !character.follow && character.weapons.empty() && !character.ragdoll;
  });

  const size_t chunks = ChunksFor(appeared_);
  if (chunk_events_.size() < chunks) chunk_events_.resize(chunks);
  host_.threads(chunks, [this](size_t chunk) { AdvanceChunk(chunk); });

  events_.clear();

  for (const std::vector<WorldEvent>& events : std::span(chunk_events_).first(chunks)) {
    events_.insert(events_.end(), events.begin(), events.end());
  }
  Welcome();

  if (std::exchange(has_leavers_, false)) RemoveLeavers();
  appeared_ = ids_.size();
  swings_.clear();
  for (const CharacterId id : involved_) FindSwings(IndexOf(id));
  DropUnknowableSwings();
  std::ranges::stable_sort(report_.failures, {}, &CommandFailure::character);
  // After the swings, for which a restored window is no new one.
  if (!restored_windows_.empty()) {
    const std::vector<WorldEvent> own = std::exchange(events_, {});
    restored_windows_.Settle(events_);
    events_.insert(events_.end(), own.begin(), own.end());
    Renumber(events_);
  }
  deliveries_.Filter(tick_, timeline_, events_, retracted_);
}

// No time passes for a character on its first tick, but its commands apply.
void World::Welcome() {
  graph::Workspace& workspace = ThreadWorkspace();
  const size_t started = spawn_events_.size();
  for (size_t index = appeared_; index < ids_.size(); ++index) {
    Character& character = characters_[index];
    if (character.orders.empty() || character.leaving) continue;
    character.instance.Advance(std::exchange(character.orders, {}), 0, workspace);
    Collect(index, workspace, spawn_events_);
  }
  if (spawn_events_.size() > started) Renumber(spawn_events_);
  // One that leaves before it has appeared was never there.
  for (WorldEvent& event : spawn_events_) {
    const Character& owner = character(event.character);
    event.parent = owner.follow ? owner.follow->parent : 0;
    if (!owner.leaving) events_.push_back(event);
  }
  spawn_events_.clear();
}

void World::SendScheduled() {
  for (auto due = scheduled_.begin(); due != scheduled_.end() && due->first <= tick_ + 1; due = scheduled_.erase(due)) {
    const absl::StatusOr<size_t> index = Find(due->second.character);
    const absl::Status status = index.ok() ? SendNow(*index, due->second.commands) : index.status();
    if (!status.ok()) report_.failures.push_back({due->second.character, status});
  }
}

void World::Collect(size_t index, const graph::Workspace& workspace, std::vector<WorldEvent>& events) {
  Character& character = characters_[index];
  uint32_t count = 0;
  for (const graph::DeliveredEvent& event : workspace.events.delivered()) {
    events.push_back({event, ids_[index], count++, character.follow ? character.follow->parent : 0});
    if (!event.type->body_group.empty() && event.phase != EventPhase::kEnd)
      character.appearance.body_groups[event.type->body_group] = event.type->body_group_value;
  }
}

void World::AdvanceChunk(size_t chunk) {
  graph::Workspace& workspace = ThreadWorkspace();
  std::vector<WorldEvent>& events = chunk_events_[chunk];
  events.clear();
  const double seconds = 1 / tick_rate();
  for (size_t index = chunk * kChunkSize; index < std::min(appeared_, (chunk + 1) * kChunkSize); ++index) {
    if (index + 4 < appeared_) Prefetch(characters_[index + 4]);
    if (index + 2 < appeared_) Prefetch(characters_[index + 2].instance.block(), kUsualBlockBytes);
    Character& character = characters_[index];
    if (character.leaving) {
      character.instance.Stop(workspace);
    } else {
      character.motion = character.instance.Advance(character.orders, seconds, workspace);
      character.orders.clear();
      if (character.motion != Motion() && character.traits.applies_root_motion != 0 && !character.is_limp())
        character.instance.MoveBy(character.motion);
    }
    Collect(index, workspace, events);
  }
}

void World::RemoveLeavers() {
  size_t kept = 0;
  for (size_t index = 0; index < ids_.size(); ++index) {
    if (!characters_[index].leaving) {
      ids_[kept++] = ids_[index];
    } else if (involved_.erase(ids_[index]) > 0 && host_.physics != nullptr) {
      host_.physics->Remove(ids_[index]);
    }
  }
  ids_.resize(kept);
  std::erase_if(characters_, [](const Character& character) { return character.leaving; });
}

absl::Status World::Correct(const Correction& correction) {
  if (!is_mid_tick_)
    return absl::FailedPreconditionError("a correction comes between the halves of a tick; otherwise send a Place");
  const std::optional<size_t> place = PlaceOf(correction.character);
  if (!place) return absl::NotFoundError(fmt::format("this tick has no character {}", correction.character));
  POSECAST_ASSIGN(const Placement placement, graph::Resolve(correction.place.placement));
  characters_[*place].instance.MoveTo({placement, correction.place.teleport});
  Log([&](v1::LogEntry& entry) { wire::Write(correction, *entry.mutable_correct()); });
  return absl::OkStatus();
}

void World::EndTickWith(std::span<const Correction> logged) {
  if (!std::exchange(is_mid_tick_, false)) return;
  derived_.clear();
  if (!involved_.empty()) {
    MoveRagdolls(logged);
    MoveFollowers(logged);
  }
  RecordHistory();
  for (const Swing& swing : swings_)
    Sweep(history_, tick_rate(), swing, characters_[IndexOf(swing.attacker)].weapons[swing.weapon], report_.strikes);
  deliveries_.Filter(tick_, report_.strikes, report_.retracted_strikes);
  Log([&](v1::LogEntry& entry) {
    std::ranges::sort(derived_, {}, &Correction::character);
    wire::WriteAll(derived_, *entry.mutable_end_tick()->mutable_derived());
    entry.mutable_end_tick()->set_hash(Hash());
  });
}

void World::RecordHistory() {
  history_.Record(
      tick_, characters(), [this](size_t index) -> const SavedCharacter& { return characters_[index]; }, host_.threads);
  recorded_ = history_[tick_].traces();
}

}  // namespace posecast
