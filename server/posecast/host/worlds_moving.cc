// How worlds come back after a restart, and go from one server to another. A world is stopped for good, on the disk,
// before anyone is given its bytes, so it never runs in two places.

#include <algorithm>

#include <spdlog/spdlog.h>

#include "posecast/base/files.h"
#include "posecast/base/status_macros.h"
#include "posecast/diagnostics/names.h"
#include "posecast/host/recovery.h"
#include "posecast/host/worlds.h"
#include "posecast/messages/message_arena.h"
#include "posecast/storage/records.h"
#include "posecast/v1/state.pb.h"

namespace posecast {
namespace {

constexpr std::chrono::seconds kFreezePatience{5};
constexpr size_t kLongestDestination = 256;

// Its clients try again, and a proxy will send them to the new place.
absl::Status Departed(const std::string& name, const std::string& destination, bool has_arrived) {
  return absl::UnavailableError(
      fmt::format("world {} {} to {}", Quoted(name), has_arrived ? "has moved" : "is moving", Quoted(destination)));
}

}  // namespace

absl::Status Worlds::Recover() {
  KeepPacks();
  if (commons_->state == nullptr) return absl::OkStatus();
  const std::lock_guard lock(change_mutex_);
  StateFolder& state = *commons_->state;
  state.syncer().Note(state.packs());
  POSECAST_TRY(state.LoadGraphs(folder_.get()));
  if (folder_ != nullptr) folder_->SaveGraphsWith(std::bind_front(&StateFolder::SaveGraph, &state));
  POSECAST_ASSIGN(const std::vector<std::string> names, state.WorldNames());
  for (const std::string& name : names) {
    absl::Status status = RecoverOne(name);
    if (status.ok()) continue;
    const std::string why =
        fmt::format("world {} cannot be brought back: {}", Quoted(name), std::string(status.message()));
    spdlog::error("{}", why);
    // There is no telling which packs it needs.
    Put(name, nullptr,
        Absence{.why = absl::FailedPreconditionError(why), .editions = GraphFolder::PacksIn(state.packs())});
  }
  // No world may tick while the disk still says that it was stopped cleanly.
  SyncJournals();
  // Together, so that none uses up its clients' time to come back while others load.
  for (const auto& [name, world] : worlds_) world->Start();
  return absl::OkStatus();
}

Worlds::Absence Worlds::AbsenceAfter(const std::string& name, const v1::Departure& departure) {
  Absence absence{Departed(name, departure.destination(), departure.checkpoint().empty()),
                  true,
                  departure.destination(),
                  departure.checkpoint(),
                  {departure.passport().number(), departure.passport().moves()}};
  wire::MessageArena arena;
  auto& checkpoint = arena.Make<v1::Checkpoint>();
  if (ReadOnlyRecord(FileKind::kCheckpoint, absence.checkpoint, checkpoint).ok())
    AddEditionsIn(checkpoint, absence.editions);
  return absence;
}

absl::Status Worlds::RecoverOne(const std::string& name) {
  const WorldFolder folder = commons_->state->OfWorld(name);
  if (std::error_code error; std::filesystem::exists(folder.departure(), error) || error) {
    POSECAST_ASSIGN(const std::string bytes, ReadWhole(folder.departure()));
    v1::Departure departure;
    POSECAST_TRY(ReadOnlyRecord(FileKind::kDeparture, bytes, departure));
    Put(name, nullptr, AbsenceAfter(name, departure));
    return absl::OkStatus();
  }
  POSECAST_ASSIGN(const std::shared_ptr<HostedWorld> hosted, RecoverWorld(name, commons_));
  if (hosted == nullptr) return folder.Remove();
  spdlog::info("world {} is back at tick {}, with {} characters", name, hosted->world().tick(),
               hosted->world().characters().size());
  Put(name, hosted);
  return absl::OkStatus();
}

absl::Status Worlds::Depart(const std::string& name, const std::string& destination, const std::string& checkpoint,
                            const Passport& passport) {
  v1::Departure departure;
  departure.set_destination(destination);
  departure.set_checkpoint(checkpoint);
  departure.mutable_passport()->set_number(passport.number);
  departure.mutable_passport()->set_moves(passport.moves);
  if (commons_->state != nullptr) {
    const WorldFolder folder = commons_->state->OfWorld(name);
    // The world's folder itself may be too new to be on the disk.
    POSECAST_TRY(SyncFolder(folder.path().parent_path()));
    POSECAST_TRY(WriteDurably(folder.departure(), FileOf(FileKind::kDeparture, departure)));
    if (const auto here = worlds_.find(name); here != worlds_.end()) here->second->journal()->Disown();
    folder.KeepNone();
  }
  Put(name, nullptr, AbsenceAfter(name, departure));
  return absl::OkStatus();
}

absl::StatusOr<std::string> Worlds::Export(const std::string& name, const std::string& destination) {
  if (destination.empty() || destination.size() > kLongestDestination)
    return absl::InvalidArgumentError(fmt::format("a destination has 1 to {} bytes", kLongestDestination));
  std::unique_lock lock(change_mutex_);
  if (const auto absent = absences_.find(name); absent != absences_.end() && absent->second.has_departed) {
    if (absent->second.destination == destination) return absent->second.checkpoint;
    return absl::FailedPreconditionError(std::string(absent->second.why.message()) +
                                         "; to go on with that, spell its destination the same");
  }
  POSECAST_ASSIGN(const std::shared_ptr<HostedWorld> hosted, Find(name));
  if (hosted->is_borrowed()) return absl::FailedPreconditionError("this world belongs to the program that serves it");

  // This may take seconds, in which other worlds must come and go.
  lock.unlock();
  const absl::Status moving = Departed(name, destination, false);
  POSECAST_TRY(hosted->Freeze(moving, kFreezePatience));
  lock.lock();
  if (Find(name).value_or(nullptr) != hosted)
    return absl::AbortedError(fmt::format("world {} ended meanwhile", Quoted(name)));

  absl::StatusOr<std::string> checkpoint = hosted->Export();
  const Passport leaving{hosted->passport().number, hosted->passport().moves + 1};
  if (absl::Status status = checkpoint.ok() ? Depart(name, destination, *checkpoint, leaving) : checkpoint.status();
      !status.ok()) {
    std::error_code ignored;
    if (commons_->state != nullptr) std::filesystem::remove(commons_->state->OfWorld(name).departure(), ignored);
    hosted->Thaw();
    return status;
  }
  hosted->Close(moving);
  spdlog::info("{}", std::string(moving.message()));
  return checkpoint;
}

absl::StatusOr<std::shared_ptr<HostedWorld>> Worlds::Unpack(const std::string& name, const v1::Checkpoint& checkpoint) {
  const size_t most = commons_->limits.characters;
  if (commons_->characters + checkpoint.start().world().characters_size() > most)
    return commons_->metrics.Refuse(Limit::kCharacters,
                                    fmt::format("the server would pass its limit of {} characters", most));
  // One that is missing or different is found out below, if the world uses it.
  for (const v1::LogEntry::Graph& graph : checkpoint.graphs()) {
    absl::Status added = folder_ != nullptr ? folder_->Add(graph.name(), graph.json()).status() : absl::OkStatus();
    if (absl::IsFailedPrecondition(added)) return added;  // It could not be saved.
  }
  return HostedWorld::From(name, checkpoint, commons_);
}

bool Worlds::HasHad(const std::string& name, const Passport& passport) const {
  if (const auto here = worlds_.find(name); here != worlds_.end())
    return here->second->passport().number == passport.number && here->second->passport().moves >= passport.moves;
  const auto absent = absences_.find(name);
  return absent != absences_.end() && absent->second.has_departed &&
         absent->second.passport.number == passport.number && absent->second.passport.moves > passport.moves;
}

absl::Status Worlds::Import(const std::string& name, const std::string& checkpoint) {
  wire::MessageArena arena;
  auto& message = arena.Make<v1::Checkpoint>();
  POSECAST_TRY(ReadOnlyRecord(FileKind::kCheckpoint, checkpoint, message));

  const std::lock_guard lock(change_mutex_);
  const Passport passport{message.passport().number(), message.passport().moves()};
  if (HasHad(name, passport)) return absl::OkStatus();
  const auto absent = absences_.find(name);
  const bool returns = absent != absences_.end() && absent->second.has_departed;
  if (returns && absent->second.passport.number == passport.number && absent->second.passport.moves == passport.moves &&
      absent->second.checkpoint.empty())
    return absl::FailedPreconditionError(absent->second.why.message());
  // One that is half moved has its only copy here.
  POSECAST_TRY(CheckRoom(
      name, returns && (absent->second.checkpoint.empty() || absent->second.passport.number == passport.number)));
  POSECAST_ASSIGN(const std::shared_ptr<HostedWorld> hosted, Unpack(name, message));

  if (commons_->state != nullptr) {
    const WorldFolder folder = commons_->state->OfWorld(name);
    folder.KeepNone();
    absl::Status saved = hosted->StartJournal();
    // The other server drops its copy once this call is answered.
    const uint64_t failures = commons_->state->syncer().failures();
    if (saved.ok()) saved = Sync({hosted});
    if (commons_->state->syncer().failures() != failures) saved = commons_->state->syncer().last_failure().status;
    if (saved.ok()) saved = RemoveDurably(folder.departure());
    if (!saved.ok()) {
      folder.KeepNone();
      return saved;
    }
  }
  spdlog::info("world {} has arrived at tick {}", name, hosted->world().tick());
  hosted->Start();
  Put(name, hosted);
  return absl::OkStatus();
}

absl::Status Worlds::FinishExport(const std::string& name) {
  const std::lock_guard lock(change_mutex_);
  const auto absent = absences_.find(name);
  if (absent == absences_.end() || !absent->second.has_departed)
    return absl::FailedPreconditionError(fmt::format("world {} has not been exported", Quoted(name)));
  return Depart(name, std::string(absent->second.destination), "", Passport(absent->second.passport));
}

}  // namespace posecast
