#include "posecast/service/control/world_calls.h"

#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include "posecast/access/grant.h"
#include "posecast/base/status_macros.h"
#include "posecast/messages/batch_messages.h"
#include "posecast/messages/converters.h"
#include "posecast/messages/interest_messages.h"
#include "posecast/world/world_internals.h"

namespace posecast {
namespace {

using Results = wire::Repeated<v1::Result>;
using Batch = wire::Repeated<v1::CharacterCommands>;

// Converts the commands at the indices `entries` of `batch`, and appends them to `commands`.
absl::Status ReadEntries(const Batch& batch, std::span<const int> entries, std::vector<Command>& commands) {
  for (const int entry : entries) {
    for (const v1::Command& command : batch[entry].commands()) {
      POSECAST_ASSIGN(commands.emplace_back(), wire::Read(command));
    }
  }
  return absl::OkStatus();
}

// Sends a batch's commands to the world, and writes their results. All of one character's entries for one tick succeed
// or fail together, along with its row of `rows`, the request's compact table of per-character inputs. Rows that fail
// are added to `failures`.
void SendBatch(World& world, wire::InputReader rows, const Batch& batch, wire::Repeated<v1::InputFailure>& failures,
               Results& results) {
  const uint64_t next_tick = world.tick() + 1;
  const auto key_of = [&](int entry) {
    return std::pair(batch[entry].character(), batch[entry].tick() == 0 ? next_tick : batch[entry].tick());
  };
  std::vector<int> entries(batch.size());
  std::iota(entries.begin(), entries.end(), 0);
  std::ranges::stable_sort(entries, {}, key_of);
  for (size_t i = 0; i < entries.size(); ++i) results.Add();

  std::vector<Command> commands;
  for (auto first = entries.begin(); first != entries.end() || rows.has_more();) {
    const bool has_row =
        rows.has_more() && (first == entries.end() || std::pair(rows.character(), next_tick) <= key_of(*first));
    const auto key = has_row ? std::pair(rows.character(), next_tick) : key_of(*first);
    const auto end = std::find_if(first, entries.end(), [&](int entry) { return key_of(entry) != key; });
    const int row = rows.row();
    commands.clear();
    if (has_row) rows.Read(commands);
    absl::Status status = ReadEntries(batch, {first, end}, commands);
    if (status.ok()) status = world.Send(key.first, commands, key.second == next_tick ? 0 : key.second);
    for (; first != end; ++first) wire::Write(status, results[*first]);
    if (!has_row || status.ok()) continue;
    v1::InputFailure& failure = *failures.Add();
    failure.set_row(row);
    wire::Write(status, *failure.mutable_result());
  }
}

// Spawns each character, and adds its result and its id to the response.
void SpawnAll(HostedWorld& hosted, const wire::Repeated<v1::NewCharacter>& messages, v1::SpawnResponse& response) {
  for (const v1::NewCharacter& message : messages) {
    const absl::StatusOr<NewCharacter> character = wire::Read(message);
    const absl::StatusOr<CharacterId> id = character.ok() ? hosted.Spawn(*character) : character.status();
    wire::Write(id.status(), *response.add_results());
    response.add_characters(id.value_or(0));
  }
}

}  // namespace

absl::Status Answer(HostedWorld& hosted, const v1::StepRequest& request, v1::StepResponse& response) {
  World& world = hosted.world();
  if (!hosted.is_stepped())
    return absl::FailedPreconditionError("this world runs on its own clock; create it with 'stepped' to step it");
  if (world.is_mid_tick() && hosted.held_seconds() < HeldTick::kAbandonedAfterSeconds) {
    return absl::FailedPreconditionError(
        fmt::format("tick {} is held, until FinishStep; if its game has gone, call that, or step again after {:g} s",
                    world.tick(), HeldTick::kAbandonedAfterSeconds));
  }
  POSECAST_ASSIGN(const wire::InputReader rows, wire::InputReader::Open(request.inputs()));
  if (world.is_mid_tick()) {
    hosted.EndTick();
    hosted.Commit();
    // A migration may have been waiting for that tick to end.
    POSECAST_TRY(hosted.freezer().refusal());
  }
  SpawnAll(hosted, request.spawns(), *response.mutable_spawns());
  SendBatch(world, rows, request.commands(), *response.mutable_input_failures(), *response.mutable_commands());
  for (const CharacterId id : request.despawns()) wire::Write(world.Despawn(id), *response.add_despawns());
  if (request.confirmed_tick() != 0) world.Confirm(request.confirmed_tick());
  hosted.BeginTick();
  request.hold() ? hosted.HoldTick() : hosted.EndTick();
  response.mutable_report()->set_tick(world.tick());
  if (!request.brief()) wire::Write(world.Report(), *response.mutable_report());
  return absl::OkStatus();
}

absl::Status Answer(HostedWorld& hosted, const v1::FinishStepRequest& request, v1::FinishStepResponse& response) {
  World& world = hosted.world();
  if (!hosted.is_stepped() || !world.is_mid_tick()) return absl::FailedPreconditionError("no tick is held");
  for (const v1::Correction& correction : request.corrections())
    wire::Write(world.Correct(wire::Read(correction)), *response.add_results());
  hosted.EndTick();
  wire::WriteAll(WorldInternals::Of(world).view().strikes(), *response.mutable_strikes());
  wire::WriteAll(WorldInternals::Of(world).view().retracted_strikes(), *response.mutable_retracted_strikes());
  return absl::OkStatus();
}

absl::Status Answer(HostedWorld& hosted, const v1::SpawnRequest& request, v1::SpawnResponse& response) {
  SpawnAll(hosted, request.characters(), response);
  return absl::OkStatus();
}

absl::Status Answer(HostedWorld& hosted, const v1::DespawnRequest& request, v1::DespawnResponse& response) {
  for (const CharacterId id : request.characters()) wire::Write(hosted.world().Despawn(id), *response.add_results());
  return absl::OkStatus();
}

absl::Status Answer(HostedWorld& hosted, const v1::SendCommandsRequest& request, v1::SendCommandsResponse& response) {
  POSECAST_ASSIGN(const wire::InputReader rows, wire::InputReader::Open(request.inputs()));
  SendBatch(hosted.world(), rows, request.characters(), *response.mutable_input_failures(),
            *response.mutable_results());
  return absl::OkStatus();
}

absl::Status Answer(HostedWorld& hosted, const v1::WriteBlackboardRequest& request,
                    v1::WriteBlackboardResponse& /*response*/) {
  POSECAST_ASSIGN(const std::vector<SetParameter> values, wire::ReadAll(request.values()));
  return hosted.world().WriteBlackboard(request.blackboard(), values);
}

absl::Status Answer(HostedWorld& hosted, const v1::DeleteBlackboardRequest& request,
                    v1::DeleteBlackboardResponse& /*response*/) {
  return hosted.world().DeleteBlackboard(request.blackboard());
}

absl::Status Answer(HostedWorld& hosted, const v1::SetViewRequest& request, v1::SetViewResponse& /*response*/) {
  return hosted.clients().SetView(request.subscriber(), wire::IfSet(request.has_rule(), wire::Read(request.rule())));
}

absl::Status Answer(HostedWorld& hosted, const v1::EjectRequest& request, v1::EjectResponse& /*response*/) {
  return hosted.clients().Eject(request.subscriber(), request.reason(), WallSeconds());
}

absl::Status Answer(HostedWorld& hosted, const v1::SetObstaclesRequest& request,
                    v1::SetObstaclesResponse& /*response*/) {
  return hosted.world().SetObstacles(wire::ReadAll(request.set()),
                                     std::vector(request.remove().begin(), request.remove().end()));
}

absl::Status Answer(HostedWorld& hosted, const v1::ControlReplayRequest& request, v1::ControlReplayResponse& response) {
  if (!hosted.replay_handler())
    return absl::FailedPreconditionError("this world is not a replay; serve a log with 'posecast replay --serve'");
  POSECAST_ASSIGN(const ReplayState state, hosted.replay_handler()(wire::Read(request.control())));
  wire::Write(state, *response.mutable_state());
  return absl::OkStatus();
}

absl::Status Answer(HostedWorld& hosted, const v1::SaveSnapshotRequest& request, v1::SaveSnapshotResponse& response) {
  POSECAST_ASSIGN(*response.mutable_snapshot(), hosted.world().SaveSnapshot(request.character()));
  return absl::OkStatus();
}

absl::Status Answer(HostedWorld& hosted, const v1::LoadSnapshotRequest& request,
                    v1::LoadSnapshotResponse& /*response*/) {
  return hosted.LoadSnapshot(request.snapshot(), request.character());
}

}  // namespace posecast
