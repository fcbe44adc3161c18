// A world's tick.

#include "posecast/world/world.h"

#include <algorithm>
#include <cmath>
#include <random>

#include <fmt/core.h>

#include "posecast/base/prefetch.h"
#include "posecast/base/status_macros.h"
#include "posecast/messages/message_arena.h"
#include "posecast/messages/messages.h"
#include "posecast/rig/references.h"
#include "posecast/v1/saved.pb.h"
#include "posecast/world/chunks.h"
#include "posecast/world/options.h"

namespace posecast {
namespace {

constexpr double kRollbackSeconds = 10;
// Enough of most characters' state.
constexpr size_t kUsualBlockBytes = 3072;

size_t TicksIn(double seconds, double tick_rate) {
  return std::max<size_t>(static_cast<size_t>(std::ceil(seconds * tick_rate)), 1);
}

void Append(std::span<const WorldEvent> more, std::vector<WorldEvent>& events) {
  events.insert(events.end(), more.begin(), more.end());
}

}  // namespace

absl::StatusOr<World> World::Create(std::shared_ptr<const graph::Catalog> catalog, const WorldOptions& options,
                                    WorldHost host) {
  if (catalog == nullptr || host.threads == nullptr)
    return absl::InvalidArgumentError("a world needs a catalog, and threads");
  POSECAST_TRY(CheckWorldOptions(options));
  return World(std::move(catalog), options, std::move(host));
}

World::World(std::shared_ptr<const graph::Catalog> catalog, const WorldOptions& options, WorldHost host)
    : catalog_(std::move(catalog)),
      // No history is longer than a rollback can reach, but for the tick that a weapon adds to it.
      pins_(catalog_, TicksIn(kRollbackSeconds, options.tick_rate) + 3),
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
  if (recorder_ == nullptr && !journal_) return;
  wire::MessageArena arena;
  auto& entry = arena.Make<v1::LogEntry>();
  write(entry);
  if (entry.has_start() || entry.has_begin_tick() || entry.has_end_tick())
    entry.set_hash_scheme(static_cast<uint32_t>(graph::kHashScheme));
  if (recorder_ != nullptr) recorder_->Add(entry);
  // A journal goes on from its checkpoint, so the start of a log is no part of it.
  if (journal_ && !entry.has_start()) journal_(entry);
}

void World::BeginTick() {
  EndTick();
  Log([&](v1::LogEntry& entry) { entry.set_begin_tick(tick_ + 1); });
  report_.failures.clear();
  report_.strikes.clear();
  report_.retracted_strikes.clear();
  if (may_be_outdated_) RenewCharacters();
  pins_.Use(catalog_);
  SendScheduled();
  unlogged_renewal_.clear();
  trials_.clear();
  prepared_ = nullptr;
  ++tick_;
  ++revision_;
  is_mid_tick_ = true;
  has_report_ = has_waiting_ = false;
  is_recorded_ = false;
  std::erase_if(involved_, [this](CharacterId id) {
    const size_t index = IndexOf(id);
    if (index == ids_.size() || ids_[index] != id) return true;
    if (!characters_[index].leaving) DoChores(index);
    const Character& character = characters_[index];
    return character.chores.empty() && !character.follow && character.weapons.empty() && !character.ragdoll;
  });
  std::erase_if(ties_, [this](const Tie& tie) { return !Holds(tie); });

  events_.clear();
  Welcome();
  if (std::exchange(has_leavers_, false)) RemoveLeavers();
  const bool has_farewells = !events_.empty();

  const size_t newcomers_from = std::exchange(appeared_, ids_.size());
  const size_t chunks = ChunksFor(appeared_);
  if (chunk_events_.size() < chunks) chunk_events_.resize(chunks);
  history_.Open(tick_, appeared_);
  stale_chunks_.clear();
  host_.threads(chunks, [&](size_t chunk) { AdvanceChunk(chunk, newcomers_from); });

  for (const std::vector<WorldEvent>& events : std::span(chunk_events_).first(chunks)) Append(events, events_);
  if (has_farewells) Renumber(events_);
  Append(spawn_events_, events_);
  spawn_events_.clear();
  swings_.clear();
  for (const CharacterId id : involved_) {
    if (character(id).chores.empty()) continue;
    DoChores(IndexOf(id));
    MarkStale(IndexOf(id));
  }
  for (const CharacterId id : involved_) PrepareSwings(IndexOf(id));
  std::ranges::stable_sort(report_.failures, {}, &Failure::character);

  if (!restored_windows_.empty()) {
    const std::vector<WorldEvent> own = std::exchange(events_, {});
    restored_windows_.Settle(events_);
    events_.insert(events_.end(), own.begin(), own.end());
    Renumber(events_);
  }
  const TickRuns runs = pins_.NoteTick(tick_);
  deliveries_.Filter(tick_, timeline_, runs, events_, retracted_);
  if (runs.now % TicksIn(1, tick_rate()) == 0) ReleaseUnusedPrograms();
}

void World::ReleaseUnusedPrograms() {
  const ProgramPins::Programs released = pins_.Release(deliveries_.RunsOfStrayEvents(), [this](auto visit) {
    for (const Character& character : characters_) visit(character.instance);
  });
  if (released.empty()) return;
  for (const std::shared_ptr<const graph::Program>& program : released) history_.ForgetLibrary(&program->library);

  // The last report may be older than any history, so its names are copied out of their programs.
  std::set<std::string> names;
  for (Character& character : characters_) {
    for (ReportedState& state : character.reported) {
      for (const std::string** name : {&state.slot, &state.machine, &state.state}) {
        if (*name != nullptr) *name = &*names.insert(**name).first;
      }
    }
  }
  reported_names_ = std::move(names);
}

// No time passes for a character on its first tick, but its commands apply.
void World::Welcome() {
  graph::Workspace& workspace = ThreadWorkspace();
  const size_t started = spawn_events_.size();
  for (size_t index = appeared_; index < ids_.size(); ++index) {
    Character& character = characters_[index];
    character.revision = revision_;
    if (character.orders.empty() || character.leaving) continue;
    character.instance.Advance(character.orders, 0, workspace);
    character.orders = {};
    Collect(index, workspace, spawn_events_);
  }
  if (spawn_events_.size() > started) Renumber(spawn_events_);
  for (WorldEvent& event : spawn_events_) {
    const Character& owner = character(event.character);
    event.parent = owner.follow ? owner.follow->parent : 0;
  }
  // One that leaves before it has appeared was never there.
  std::erase_if(spawn_events_, [this](const WorldEvent& event) { return character(event.character).leaving; });
}

void World::SendScheduled() {
  while (const std::optional<CharacterCommands> due = scheduled_.TakeDue(tick_ + 1)) {
    const absl::StatusOr<size_t> index = Find(due->character);
    const absl::Status status = index.ok() ? SendNow(*index, due->commands) : index.status();
    if (!status.ok()) report_.failures.push_back({due->character, status});
  }
}

void World::Collect(size_t index, const graph::Workspace& workspace, std::vector<WorldEvent>& events) {
  Character& character = characters_[index];
  uint32_t count = 0;
  for (const graph::DeliveredEvent& event : workspace.events.delivered()) {
    if (event.phase != EventPhase::kPoint && !character.weapons.empty()) character.window_edges.push_back(event);
    if (event.type->is_for_graph()) continue;
    events.push_back({event, ids_[index], count++, character.follow ? character.follow->parent : 0});
    if (event.type->body_group.empty() || event.phase == EventPhase::kEnd) continue;
    character.appearance.body_groups[event.type->body_group] = event.type->body_group_value;
    character.revision = revision_;
  }
}

// Each is written into the history at once, while its state is in cache.
void World::AdvanceChunk(size_t chunk, size_t newcomers_from) {
  graph::Workspace& workspace = ThreadWorkspace();
  std::vector<WorldEvent>& events = chunk_events_[chunk];
  events.clear();
  events.reserve(std::min(appeared_, kChunkSize));
  History::Writer history(history_, chunk);
  const double seconds = 1 / tick_rate();
  for (size_t index = chunk * kChunkSize; index < std::min(appeared_, (chunk + 1) * kChunkSize); ++index) {
    if (index + 4 < appeared_) Prefetch(characters_[index + 4]);
    if (index + 2 < appeared_) {
      Prefetch<4>(characters_[index + 2].instance.block(), kUsualBlockBytes);
      PrefetchLines<2>(characters_[index + 2].orders.input.assignments.data());
    }
    Character& character = characters_[index];
    if (index < newcomers_from) {
      character.motion = character.instance.Advance(character.orders, seconds, workspace);
      character.orders.Clear();
      if (workspace.has_changed_shape) character.revision = revision_;
      if (character.motion != Motion() && character.traits.applies_root_motion != 0 && !character.is_limp())
        character.instance.MoveBy(character.motion);
      if (!workspace.events.delivered().empty()) Collect(index, workspace, events);
    }
    history.Add(ids_[index], character);
  }
}

// Their windows end.
void World::RemoveLeavers() {
  size_t kept = 0;
  size_t gone = 0;
  for (size_t index = 0; index < ids_.size(); ++index) {
    if (!characters_[index].leaving) {
      ids_[kept++] = ids_[index];
      continue;
    }
    if (involved_.erase(ids_[index]) > 0 && host_.physics != nullptr) host_.physics->Remove(ids_[index]);
    if (index >= appeared_) continue;
    characters_[index].instance.Stop(ThreadWorkspace());
    Collect(index, ThreadWorkspace(), events_);
    ++gone;
  }
  appeared_ -= gone;
  ids_.resize(kept);
  std::erase_if(characters_, [](const Character& character) { return character.leaving; });
}

absl::Status World::Correct(const Correction& correction) {
  if (!is_mid_tick_)
    return absl::FailedPreconditionError("a correction comes between the halves of a tick; otherwise send a Place");
  const std::optional<size_t> place = PlaceOf(correction.character);
  if (!place) return absl::NotFoundError(fmt::format("this tick has no character {}", correction.character));
  POSECAST_ASSIGN(const Placement placement, graph::Resolve(correction.place.placement));
  Place resolved = correction.place;
  resolved.placement = placement;
  characters_[*place].instance.MoveTo(resolved);
  MarkStale(*place);  // Its recipe too, which may reach for something in the world.
  Log([&](v1::LogEntry& entry) { wire::Write(correction, *entry.mutable_correct()); });
  return absl::OkStatus();
}

void World::EndTickWith(const Derived& logged) {
  if (!std::exchange(is_mid_tick_, false)) return;
  derived_.clear();
  if (!involved_.empty()) {
    for (const CharacterId id : involved_) {
      const std::optional<size_t> place = PlaceOf(id);
      if (place && (characters_[*place].follow || characters_[*place].ragdoll)) MarkStale(*place);
    }
    MoveRagdolls(logged.places);
    MoveFollowers(logged.places);
  }
  if (!stale_chunks_.empty()) host_.threads(stale_chunks_.size(), [this](size_t i) { RecordChunk(stale_chunks_[i]); });
  CloseHistory();
  const std::vector<size_t> swing_of_strike = SweepSwings(logged);
  Log([&](v1::LogEntry& entry) {
    v1::LogEntry::EndTick& out = *entry.mutable_end_tick();
    std::ranges::sort(derived_, {}, &Correction::character);
    wire::WriteAll(derived_, *out.mutable_derived());
    for (size_t i = 0; i < swing_of_strike.size(); ++i) {
      v1::LogEntry::SwingStrike& strike = *out.add_strikes();
      strike.set_swing(swing_of_strike[i]);
      wire::Write(report_.strikes[i], *strike.mutable_strike());
    }
    out.set_hash(Hash());
    out.set_assets(HashOfAssets());
  });
  deliveries_.Filter(tick_, report_.strikes, report_.retracted_strikes);
}

void World::MarkStale(size_t place) {
  const auto next = std::ranges::lower_bound(stale_chunks_, place / kChunkSize);
  if (next == stale_chunks_.end() || *next != place / kChunkSize) stale_chunks_.insert(next, place / kChunkSize);
}

void World::RecordChunk(size_t chunk) {
  History::Writer history(history_, chunk);
  for (size_t index = chunk * kChunkSize; index < std::min(appeared_, (chunk + 1) * kChunkSize); ++index)
    history.Add(ids_[index], characters_[index]);
}

void World::CloseHistory() {
  history_.Close();
  newest_ = &history_[tick_];
  is_recorded_ = true;
}

void World::RecordHistory() {
  history_.Open(tick_, appeared_);
  host_.threads(ChunksFor(appeared_), [this](size_t chunk) { RecordChunk(chunk); });
  CloseHistory();
}

}  // namespace posecast
