#include "posecast/world/log/log_player.h"

#include <algorithm>

#include <fmt/core.h>

#include "posecast/base/status_macros.h"
#include "posecast/graph/catalog.h"
#include "posecast/messages/converters.h"
#include "posecast/messages/interest_messages.h"
#include "posecast/v1/saved.pb.h"
#include "posecast/world/hits/hit_queries.h"
#include "posecast/world/hits/weapons.h"
#include "posecast/world/log/checkpoints.h"
#include "posecast/world/rollback/snapshots.h"
#include "posecast/world/tick/tick_runner.h"
#include "posecast/world/world_internals.h"

namespace posecast {
namespace {

// Returns the hash scheme that an entry names, which is the first scheme if it names none.
graph::HashScheme SchemeOf(const v1::LogEntry& entry) {
  return static_cast<graph::HashScheme>(std::max(entry.hash_scheme(), 1u));
}

}  // namespace

absl::StatusOr<std::unique_ptr<World>> LogPlayer::Begin(const v1::LogEntry::Start& start,
                                                        std::shared_ptr<const graph::Catalog> catalog, WorldHost host) {
  const WorldOptions options = wire::Read(start.options());
  if (auto own = catalog->archive().RecallEdition(start.edition())) catalog = std::move(own);
  POSECAST_ASSIGN(World world, World::Create(std::move(catalog), options, std::move(host)));
  POSECAST_TRY(Rewind(start, world));
  return std::make_unique<World>(std::move(world));
}

absl::Status LogPlayer::Rewind(const v1::LogEntry::Start& start, World& world) {
  if (auto own = world.catalog()->archive().RecallEdition(start.edition())) POSECAST_TRY(world.Reload(std::move(own)));
  POSECAST_TRY(WorldInternals::Of(world).snapshots().LoadLoggedWorld(start.world(), /*was_rollback=*/false));
  world_internal::Checkpoints& checkpoints = WorldInternals::Of(world).checkpoints();
  if (!start.waiting().empty()) checkpoints.Prepare();
  for (const v1::LogEntry& entry : start.waiting()) POSECAST_TRY(LogPlayer().Apply(entry, world));
  if (!checkpoints.CanTake()) return absl::DataLossError("the world's waiting commands are malformed");
  return absl::OkStatus();
}

absl::Status LogPlayer::Apply(const v1::LogEntry& entry, World& world) {
  if (entry.hash_scheme() > static_cast<uint32_t>(graph::kHashScheme)) {
    return absl::FailedPreconditionError(fmt::format("its hashes are of scheme {}, and this release knows up to {}",
                                                     entry.hash_scheme(), static_cast<int>(graph::kHashScheme)));
  }
  WorldInternals::Of(world).weapons().set_replayed_scheme(SchemeOf(entry));
  const absl::Status status = RepeatCall(entry, world);
  WorldInternals::Of(world).weapons().set_replayed_scheme(std::nullopt);
  return difference_ ? absl::OkStatus() : status;
}

void LogPlayer::EndTick(const v1::LogEntry& entry, World& world) {
  using enum ReplayDifference::Cause;
  const v1::LogEntry::EndTick& logged = entry.end_tick();
  const graph::HashScheme scheme = SchemeOf(entry);
  world_internal::LoggedResults results{wire::ReadAll(logged.derived())};
  const bool has_strikes_and_assets = scheme >= graph::HashScheme::kWithWeapons;
  // Once the world has differed from the log, its swings are not those that the logged strikes belong to.
  if (has_strikes_and_assets && !difference_) {
    results.face_up.emplace(logged.face_up().begin(), logged.face_up().end());
    world_internal::SwingStrikes& strikes = results.strikes.emplace();
    for (const v1::LogEntry::SwingStrike& each : logged.strikes()) {
      strikes.strikes.push_back(wire::Read(each.strike()));
      strikes.swing_indices.push_back(each.swing());
    }
  }
  WorldInternals::Of(world).ticks().EndTick(results);

  if (difference_) return;
  const WorldView& view = WorldInternals::Of(world).view();
  if (has_strikes_and_assets && view.HashOfAssets() != logged.assets()) {
    difference_ = {world.tick(), kOtherAssets};
  } else if (view.HashAsOf(scheme) != logged.hash()) {
    difference_ = {world.tick(), scheme < graph::kHashScheme ? kCorrectedRule : kUnknown};
  }
}

absl::Status LogPlayer::RepeatCall(const v1::LogEntry& entry, World& world) {
  world_internal::Snapshots& snapshots = WorldInternals::Of(world).snapshots();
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
      POSECAST_ASSIGN(const std::vector<SetParameter> values, wire::ReadAll(entry.write_blackboard().values()));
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
      EndTick(entry, world);
      return absl::OkStatus();
    case v1::LogEntry::kRestoreWorld:
      return snapshots.LoadLoggedWorld(entry.restore_world(), /*was_rollback=*/false);
    case v1::LogEntry::kRollBack:
      return snapshots.LoadLoggedWorld(entry.roll_back(), /*was_rollback=*/true);
    case v1::LogEntry::kRestoreCharacter:
      return snapshots.LoadCharacter(entry.restore_character().id(), entry.restore_character());
    case v1::LogEntry::kQuery: {
      POSECAST_ASSIGN(const HitQuery query, wire::Read(entry.query().query()));
      WorldInternals::Of(world).hits().ListLogged(query, wire::ReadAll(entry.query().hits()));
      return absl::OkStatus();
    }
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
