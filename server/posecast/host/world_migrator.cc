#include "posecast/host/world_migrator.h"

#include <array>
#include <utility>

#include <spdlog/spdlog.h>

#include "posecast/base/assert.h"
#include "posecast/base/files.h"
#include "posecast/base/status_macros.h"
#include "posecast/diagnostics/names.h"
#include "posecast/host/file.h"
#include "posecast/messages/message_arena.h"
#include "posecast/storage/records.h"
#include "posecast/v1/state.pb.h"

namespace posecast {
namespace {

// How long Export() waits for a world to pause.
constexpr std::chrono::seconds kFreezeTimeout{5};
constexpr size_t kMaxDestinationBytes = 256;

// Returns the error for calls to a world that has been exported. Clients retry after UNAVAILABLE, and a proxy will
// then send them to the new server.
absl::Status DepartedError(const std::string& name, const std::string& destination, bool has_arrived) {
  return absl::UnavailableError(
      fmt::format("world {} {} to {}", Quoted(name), has_arrived ? "has moved" : "is moving", Quoted(destination)));
}

// Makes the registry's entry for a world that has been exported.
AbsentWorld DepartedWorld(const std::string& name, Departure departure) {
  AbsentWorld absent{DepartedError(name, departure.destination, departure.has_arrived())};
  wire::MessageArena arena;
  auto& checkpoint = arena.Make<v1::Checkpoint>();
  if (ReadSingleRecord(FileKind::kCheckpoint, departure.checkpoint, checkpoint).ok())
    AddEditionsIn(checkpoint, absent.editions);
  absent.departure = std::move(departure);
  return absent;
}

// Returns the bytes of the file that records a world's export in the state folder.
std::string EncodeDepartureFile(const Departure& departure) {
  v1::Departure message;
  message.set_destination(departure.destination);
  message.set_checkpoint(departure.checkpoint);
  WriteMigrationId(departure.migration_id, *message.mutable_passport());
  return SingleRecordFile(FileKind::kDeparture, message);
}

}  // namespace

WorldMigrator::WorldMigrator(std::shared_ptr<ServerContext> context, WorldRegistry& worlds, AssetManager& assets)
    : context_(std::move(context)), worlds_(worlds), assets_(assets) {}

absl::Status WorldMigrator::RecoverDeparture(const WorldRegistry::ChangeLock& lock, const std::string& name) {
  POSECAST_ASSERT(context_->state != nullptr);
  POSECAST_ASSIGN(const std::string bytes, ReadWhole(context_->state->FolderOf(name).departure()));
  v1::Departure message;
  POSECAST_TRY(ReadSingleRecord(FileKind::kDeparture, bytes, message));
  worlds_.SetAbsent(
      lock, name,
      DepartedWorld(name, {message.destination(), message.checkpoint(), ReadMigrationId(message.passport())}));
  return absl::OkStatus();
}

absl::Status WorldMigrator::RecordDeparture(const WorldRegistry::ChangeLock& lock, const std::string& name,
                                            Departure departure) {
  if (context_->state != nullptr) {
    const WorldFolder folder = context_->state->FolderOf(name);
    // The world's folder itself may be too new to be on the disk.
    POSECAST_TRY(SyncFolder(folder.path().parent_path()));
    POSECAST_TRY(WriteDurably(folder.departure(), EncodeDepartureFile(departure)));
    if (const auto running = worlds_.Find(name); running.ok()) (*running)->persistence().journal()->Disown();
    folder.RemoveSavedWorld();
  }
  worlds_.SetAbsent(lock, name, DepartedWorld(name, std::move(departure)));
  return absl::OkStatus();
}

absl::StatusOr<std::string> WorldMigrator::Export(const std::string& name, const std::string& destination) {
  if (destination.empty() || destination.size() > kMaxDestinationBytes)
    return absl::InvalidArgumentError(fmt::format("a destination has 1 to {} bytes", kMaxDestinationBytes));
  WorldRegistry::ChangeLock lock = worlds_.LockChanges();
  if (const Departure* earlier = worlds_.FindDeparture(lock, name)) {
    if (earlier->destination == destination) return earlier->checkpoint;
    return absl::FailedPreconditionError(
        std::string(DepartedError(name, earlier->destination, earlier->has_arrived()).message()) +
        "; to go on with that, spell its destination the same");
  }
  POSECAST_ASSIGN(const std::shared_ptr<HostedWorld> hosted, worlds_.Find(name));
  if (hosted->is_borrowed()) return absl::FailedPreconditionError("this world belongs to the program that serves it");

  // Freezing may take seconds, during which other worlds must be able to come and go.
  lock.unlock();
  const absl::Status moving = DepartedError(name, destination, /*has_arrived=*/false);
  POSECAST_TRY(hosted->freezer().Freeze(moving, kFreezeTimeout));
  lock.lock();
  if (worlds_.Find(name).value_or(nullptr) != hosted)
    return absl::AbortedError(fmt::format("world {} ended meanwhile", Quoted(name)));

  absl::StatusOr<std::string> checkpoint = hosted->freezer().Export();
  absl::Status status = checkpoint.status();
  if (status.ok())
    status = RecordDeparture(lock, name, {destination, *checkpoint, hosted->persistence().migration_id().Next()});
  if (!status.ok()) {
    std::error_code ignored;
    if (context_->state != nullptr) std::filesystem::remove(context_->state->FolderOf(name).departure(), ignored);
    hosted->freezer().Thaw();
    return status;
  }
  hosted->Close(moving);
  spdlog::info("{}", std::string(moving.message()));
  return checkpoint;
}

absl::Status WorldMigrator::FinishExport(const std::string& name) {
  const WorldRegistry::ChangeLock lock = worlds_.LockChanges();
  const Departure* departure = worlds_.FindDeparture(lock, name);
  if (departure == nullptr)
    return absl::FailedPreconditionError(fmt::format("world {} has not been exported", Quoted(name)));
  return RecordDeparture(lock, name, {departure->destination, "", departure->migration_id});
}

bool WorldMigrator::WasImported(const WorldRegistry::ChangeLock& lock, const std::string& name,
                                const MigrationId& id) const {
  if (const auto running = worlds_.Find(name); running.ok()) {
    const MigrationId present = (*running)->persistence().migration_id();
    return present.world == id.world && present.moves >= id.moves;
  }
  const Departure* departure = worlds_.FindDeparture(lock, name);
  return departure != nullptr && departure->migration_id.world == id.world && departure->migration_id.moves > id.moves;
}

absl::StatusOr<std::shared_ptr<HostedWorld>> WorldMigrator::LoadImported(const std::string& name,
                                                                         const v1::Checkpoint& checkpoint) {
  POSECAST_TRY(CharacterQuota::CheckRoom(*context_, checkpoint.start().world().characters_size()));
  for (const v1::LogEntry::Graph& graph : checkpoint.graphs())
    POSECAST_TRY(assets_.AddImportedGraph(graph.name(), graph.json()));
  return HostedWorld::FromCheckpoint(name, checkpoint, context_);
}

absl::Status WorldMigrator::SaveImported(const std::string& name, HostedWorld& hosted) {
  if (context_->state == nullptr) return absl::OkStatus();
  Syncer& syncer = context_->state->syncer();
  const WorldFolder folder = context_->state->FolderOf(name);
  folder.RemoveSavedWorld();
  absl::Status saved = hosted.persistence().StartJournal();
  // The source drops its copy once this call is answered. So a sync that another thread ran meanwhile must not have
  // failed either, since that one may have had this world's files.
  const uint64_t failures = syncer.failures();
  if (saved.ok()) saved = Journal::SyncAndPromote(syncer, std::array{hosted.persistence().journal()});
  if (syncer.failures() != failures) saved = syncer.last_failure().status;
  if (saved.ok()) saved = RemoveDurably(folder.departure());
  if (!saved.ok()) folder.RemoveSavedWorld();
  return saved;
}

absl::Status WorldMigrator::Import(const std::string& name, const std::string& checkpoint) {
  wire::MessageArena arena;
  auto& message = arena.Make<v1::Checkpoint>();
  POSECAST_TRY(ReadSingleRecord(FileKind::kCheckpoint, checkpoint, message));

  const WorldRegistry::ChangeLock lock = worlds_.LockChanges();
  const MigrationId id = ReadMigrationId(message.passport());
  if (WasImported(lock, name, id)) return absl::OkStatus();
  bool may_replace_absent = false;
  if (const Departure* departure = worlds_.FindDeparture(lock, name)) {
    // An export cannot be undone once the world has arrived, since the world would then run in two places.
    if (departure->has_arrived() && departure->migration_id == id)
      return absl::FailedPreconditionError(DepartedError(name, departure->destination, true).message());
    // A world that has not arrived has its only copy here, so no other world may take its name.
    may_replace_absent = departure->has_arrived() || departure->migration_id.world == id.world;
  }
  POSECAST_TRY(worlds_.CheckCanAdd(lock, name, may_replace_absent));
  POSECAST_ASSIGN(const std::shared_ptr<HostedWorld> hosted, LoadImported(name, message));
  POSECAST_TRY(SaveImported(name, *hosted));
  spdlog::info("world {} has arrived at tick {}", name, hosted->world().tick());
  hosted->Start();
  worlds_.SetRunning(lock, name, hosted);
  return absl::OkStatus();
}

}  // namespace posecast
