#include "posecast/world/replay.h"

#include <fmt/core.h>

#include "posecast/v1/saved.pb.h"
#include "posecast/wire/internal/interest_messages.h"
#include "posecast/wire/internal/lists.h"
#include "posecast/wire/internal/try.h"

namespace posecast {

absl::StatusOr<std::unique_ptr<Replay>> Replay::Open(std::string_view log,
                                                     std::shared_ptr<const graph::Catalog> catalog, AddGraph add_graph,
                                                     WorldHost host) {
  POSECAST_ASSIGN(const RecordReader reader, RecordReader::Open(FileKind::kLog, log));
  std::unique_ptr<Replay> replay(new Replay(reader, std::move(add_graph)));
  v1::LogEntry entry;
  while (!entry.has_start()) {
    POSECAST_ASSIGN(const bool has_more, replay->reader_.Next(entry));
    if (!has_more || !(entry.has_start() || entry.has_add_graph())) return absl::DataLossError("the log has no start");
    if (entry.has_add_graph()) POSECAST_TRY(replay->Apply(entry));
  }
  POSECAST_ASSIGN(replay->world_, Begin(entry.start(), std::move(catalog), std::move(host)));
  return replay;
}

absl::StatusOr<std::unique_ptr<World>> Replay::Begin(const v1::LogEntry::Start& start,
                                                     std::shared_ptr<const graph::Catalog> catalog, WorldHost host) {
  const WorldOptions options = wire::Read(start.options());
  // Without its own edition, this one will do if it has the graphs that are in use.
  if (auto own = catalog->archive().RecallEdition(start.edition())) catalog = std::move(own);
  POSECAST_ASSIGN(World world, World::Create(std::move(catalog), options, std::move(host)));
  POSECAST_TRY(Restore(start.world(), false, world));
  return std::make_unique<World>(std::move(world));
}

absl::StatusOr<bool> Replay::Step() {
  std::vector<v1::LogEntry> entries;
  while (entries.empty() || !entries.back().has_end_tick()) {
    POSECAST_ASSIGN(const bool has_more, reader_.Next(entries.emplace_back()));
    has_ended_ = !has_more;
    if (has_ended_) return false;
  }
  for (const v1::LogEntry& entry : entries) {
    const absl::Status status = Apply(entry);
    // Once it has strayed, commands may well fail.
    if (!status.ok() && !first_difference_)
      return absl::Status(status.code(),
                          fmt::format("after tick {}: {}", world_->tick(), std::string(status.message())));
  }
  if (!first_difference_ && world_->Hash() != entries.back().end_tick().hash()) first_difference_ = world_->tick();
  return true;
}

absl::Status Replay::Restore(const v1::SavedWorld& message, bool was_rollback, World& world) {
  POSECAST_ASSIGN(const SavedWorld saved, world.Read(message));
  return world.Restore(saved, was_rollback && saved.tick <= world.tick() && world.deliveries_.CanReturnTo(saved.tick));
}

absl::Status Replay::Apply(const v1::LogEntry& entry) {
  return entry.has_add_graph() ? add_graph_(entry.add_graph().name(), entry.add_graph().json()) : Apply(entry, *world_);
}

absl::Status Replay::Apply(const v1::LogEntry& entry, World& world) {
  switch (entry.kind_case()) {
    case v1::LogEntry::kSpawn: {
      POSECAST_ASSIGN(const NewCharacter character, wire::Read(entry.spawn()));
      return world.Spawn(character).status();
    }
    case v1::LogEntry::kDespawn:
      return world.Despawn(entry.despawn());
    case v1::LogEntry::kSend: {
      POSECAST_ASSIGN(const CharacterCommands sent, wire::Read(entry.send()));
      return world.Send(sent.character, sent.commands, sent.tick);
    }
    case v1::LogEntry::kWriteBlackboard: {
      POSECAST_ASSIGN(const std::vector<SetParameter> values, wire::Read(entry.write_blackboard().values()));
      return world.WriteBlackboard(entry.write_blackboard().name(), values);
    }
    case v1::LogEntry::kDeleteBlackboard:
      return world.DeleteBlackboard(entry.delete_blackboard());
    case v1::LogEntry::kObstacles:
      return world.SetObstacles(wire::ReadAll(entry.obstacles().set()),
                                std::vector(entry.obstacles().remove().begin(), entry.obstacles().remove().end()));
    case v1::LogEntry::kBeginTick:
      world.BeginTick();
      return absl::OkStatus();
    case v1::LogEntry::kCorrect:
      return world.Correct(wire::Read(entry.correct()));
    case v1::LogEntry::kEndTick:
      world.EndTickWith(wire::ReadAll(entry.end_tick().derived()));
      return absl::OkStatus();
    case v1::LogEntry::kRestoreWorld:
      return Restore(entry.restore_world(), false, world);
    case v1::LogEntry::kRollBack:
      return Restore(entry.roll_back(), true, world);
    case v1::LogEntry::kRestoreCharacter:
      return world.Restore(entry.restore_character().id(), entry.restore_character());
    case v1::LogEntry::kConfirm:
      world.Confirm(entry.confirm());
      return absl::OkStatus();
    case v1::LogEntry::kReload:
      if (auto catalog = world.catalog()->archive().RecallEdition(entry.reload()))
        return world.Reload(std::move(catalog));
      return absl::NotFoundError(
          fmt::format("the assets were reloaded here, and their {:016x}.pack is missing", entry.reload()));
    default:
      return absl::DataLossError("the log has an entry that this release does not know");
  }
}

}  // namespace posecast
