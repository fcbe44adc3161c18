#include "posecast/world/log_player.h"

#include <fmt/core.h>

#include "posecast/base/status_macros.h"
#include "posecast/messages/interest_messages.h"
#include "posecast/messages/messages.h"
#include "posecast/v1/saved.pb.h"

namespace posecast {

absl::StatusOr<std::unique_ptr<World>> LogPlayer::Begin(const v1::LogEntry::Start& start,
                                                        std::shared_ptr<const graph::Catalog> catalog, WorldHost host) {
  const WorldOptions options = wire::Read(start.options());
  if (auto own = catalog->archive().RecallEdition(start.edition())) catalog = std::move(own);
  POSECAST_ASSIGN(World world, World::Create(std::move(catalog), options, std::move(host)));
  POSECAST_TRY(Restore(start.world(), false, world));
  if (!start.waiting().empty()) world.PrepareCheckpoint();
  for (const v1::LogEntry& entry : start.waiting()) POSECAST_TRY(LogPlayer().Apply(entry, world));
  if (!world.can_checkpoint()) return absl::DataLossError("the world's waiting commands are malformed");
  return std::make_unique<World>(std::move(world));
}

absl::Status LogPlayer::Restore(const v1::SavedWorld& message, bool was_rollback, World& world) {
  POSECAST_ASSIGN(const SavedWorld saved, world.Read(message));
  return world.Restore(saved, was_rollback && saved.tick <= world.tick() && world.deliveries_.CanReturnTo(saved.tick));
}

absl::Status LogPlayer::Apply(const v1::LogEntry& entry, World& world) {
  if (entry.hash_scheme() > static_cast<uint32_t>(graph::kHashScheme)) {
    return absl::FailedPreconditionError(fmt::format("its hashes are of scheme {}, and this release knows up to {}",
                                                     entry.hash_scheme(), static_cast<int>(graph::kHashScheme)));
  }
  const auto scheme = static_cast<graph::HashScheme>(std::max(entry.hash_scheme(), 1u));
  world.replayed_scheme_ = scheme;
  const absl::Status status = Dispatch(entry, scheme, world);
  world.replayed_scheme_.reset();
  return difference_ ? absl::OkStatus() : status;
}

void LogPlayer::EndTick(const v1::LogEntry::EndTick& logged, graph::HashScheme scheme, World& world) {
  using enum ReplayDifference::Cause;
  World::Derived derived{wire::ReadAll(logged.derived())};
  const bool has_strikes_and_assets = scheme >= graph::HashScheme::kWithWeapons;
  // A world that has gone another way has other swings than the log's.
  if (has_strikes_and_assets && !difference_) {
    derived.strikes.emplace();
    for (const auto& each : logged.strikes()) derived.strikes->emplace_back(each.swing(), wire::Read(each.strike()));
  }
  world.EndTickWith(derived);

  if (difference_) return;
  if (has_strikes_and_assets && world.HashOfAssets() != logged.assets()) {
    difference_ = {world.tick(), kOtherAssets};
  } else if (world.HashAsOf(scheme) != logged.hash()) {
    difference_ = {world.tick(), scheme < graph::kHashScheme ? kCorrectedRule : kUnknown};
  }
}

absl::Status LogPlayer::Dispatch(const v1::LogEntry& entry, graph::HashScheme scheme, World& world) {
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
    case v1::LogEntry::kStart:
      // The first release also wrote this to the journal of a world that it was recording. It changes nothing there.
      return absl::OkStatus();
    case v1::LogEntry::kBeginTick:
      world.BeginTick();
      return absl::OkStatus();
    case v1::LogEntry::kCorrect:
      return world.Correct(wire::Read(entry.correct()));
    case v1::LogEntry::kEndTick:
      EndTick(entry.end_tick(), scheme, world);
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
