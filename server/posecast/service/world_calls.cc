#include "posecast/service/world_calls.h"

#include <algorithm>
#include <ctime>
#include <numeric>

#include <fmt/core.h>

#include "posecast/access/grant.h"
#include "posecast/base/status_macros.h"
#include "posecast/messages/batch_messages.h"
#include "posecast/messages/interest_messages.h"
#include "posecast/messages/lists.h"
#include "posecast/messages/query_messages.h"

namespace posecast {
namespace {

// Bounds what one call's queries take of the world's thread and of memory. A call that passes it is refused whole.
class QueryBudget {
 public:
  static constexpr int kMaxQueries = 100'000;
  // Hits; or joints, sockets and hitboxes.
  static constexpr size_t kMaxResults = 200'000;

  // A stepped world has no clock to keep, so it allows more time. It still has a limit, because its viewers wait too.
  explicit QueryBudget(HostedWorld& hosted)
      : metrics_(hosted.context().metrics),
        seconds_(hosted.context().limits.query_milliseconds / 1000 * (hosted.is_stepped() ? 5 : 1)) {}

  absl::Status Begin(int queries) {
    if (queries <= kMaxQueries) return absl::OkStatus();
    return metrics_.Refuse(Limit::kQueryWork, fmt::format("a call has at most {} queries", kMaxQueries));
  }

  // `more` is how many results the present query has so far.
  bool Allows(size_t more) {
    constexpr size_t kStepsBetweenReadings = 16;
    if (++steps_ % kStepsBetweenReadings == 0) is_late_ = ThreadSeconds() - started_at_ > seconds_;
    return !is_late_ && results_ + more <= kMaxResults;
  }

  // Call this after each query.
  absl::Status Spend(size_t results) {
    results_ += results;
    if (Allows(0)) return absl::OkStatus();
    return metrics_.Refuse(Limit::kQueryWork,
                           is_late_
                               ? fmt::format("a call's queries may take {:g} s; send them in several calls", seconds_)
                               : fmt::format("a call's answers have at most {} results; ask for less", kMaxResults));
  }

 private:
  // Time in which the thread was not running does not count.
  static double ThreadSeconds() {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
  }

  Metrics& metrics_;
  const double seconds_;
  const double started_at_ = ThreadSeconds();
  size_t steps_ = 0;
  size_t results_ = 0;
  bool is_late_ = false;
};

using Results = wire::Repeated<v1::Result>;
using Batch = wire::Repeated<v1::CharacterCommands>;

absl::Status ReadEntries(const Batch& batch, std::span<const int> entries, std::vector<Command>& commands) {
  for (const int entry : entries) {
    for (const v1::Command& command : batch[entry].commands()) {
      POSECAST_ASSIGN(commands.emplace_back(), wire::Read(command));
    }
  }
  return absl::OkStatus();
}

// All of one character's entries for one tick count as one, with its row of the table.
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
    // A move may have been waiting for that tick to end.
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
  wire::WriteAll(world.strikes(), *response.mutable_strikes());
  wire::WriteAll(world.retracted_strikes(), *response.mutable_retracted_strikes());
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

absl::Status Answer(HostedWorld& hosted, const v1::GetCharacterRequest& request, v1::GetCharacterResponse& response) {
  POSECAST_ASSIGN(const CharacterState state, hosted.world().GetCharacter(request.character()));
  wire::Write(state, *response.mutable_character());
  return absl::OkStatus();
}

absl::Status Answer(HostedWorld& hosted, const v1::ExplainRequest& request, v1::ExplainResponse& response) {
  POSECAST_ASSIGN(const Explanation explanation, hosted.world().Explain(request.character()));
  wire::Write(explanation, *response.mutable_explanation());
  return absl::OkStatus();
}

absl::Status Answer(HostedWorld& hosted, const v1::WriteBlackboardRequest& request,
                    v1::WriteBlackboardResponse& /*response*/) {
  POSECAST_ASSIGN(const std::vector<SetParameter> values, wire::Read(request.values()));
  return hosted.world().WriteBlackboard(request.blackboard(), values);
}

absl::Status Answer(HostedWorld& hosted, const v1::GetBlackboardRequest& request, v1::GetBlackboardResponse& response) {
  POSECAST_ASSIGN(const std::vector<SetParameter> values, hosted.world().GetBlackboard(request.blackboard()));
  wire::Write(values, *response.mutable_values());
  return absl::OkStatus();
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

absl::Status Answer(HostedWorld& hosted, const v1::FindHitsRequest& request, v1::FindHitsResponse& response) {
  QueryBudget budget(hosted);
  POSECAST_TRY(budget.Begin(request.queries_size()));
  const auto may_go_on = [&](size_t hits) { return budget.Allows(hits); };
  for (const v1::HitQuery& message : request.queries()) {
    const absl::StatusOr<HitQuery> query = wire::Read(message);
    const absl::StatusOr<std::vector<Hit>> hits =
        query.ok() ? hosted.world().FindHits(*query, may_go_on) : query.status();
    POSECAST_TRY(budget.Spend(hits.ok() ? hits->size() : 0));
    v1::FindHitsResponse::Answer& answer = *response.add_answers();
    hits.ok() ? wire::WriteAll(*hits, *answer.mutable_hits()) : wire::Write(hits.status(), *answer.mutable_result());
  }
  return absl::OkStatus();
}

absl::Status Answer(HostedWorld& hosted, const v1::LocateRequest& request, v1::LocateResponse& response) {
  QueryBudget budget(hosted);
  POSECAST_TRY(budget.Begin(request.queries_size()));
  for (const v1::LocateQuery& message : request.queries()) {
    POSECAST_TRY(budget.Spend(message.joints_size() + message.sockets_size()));
    const absl::StatusOr<Location> location = hosted.world().Locate(wire::Read(message));
    POSECAST_TRY(budget.Spend(location.ok() ? location->hitboxes.size() : 0));
    v1::LocateResponse::Answer& answer = *response.add_answers();
    location.ok() ? wire::Write(*location, *answer.mutable_location())
                  : wire::Write(location.status(), *answer.mutable_result());
  }
  return absl::OkStatus();
}

absl::Status Answer(HostedWorld& hosted, const v1::SetObstaclesRequest& request,
                    v1::SetObstaclesResponse& /*response*/) {
  return hosted.world().SetObstacles(wire::ReadAll(request.set()),
                                     std::vector(request.remove().begin(), request.remove().end()));
}

absl::Status Answer(HostedWorld& hosted, const v1::SaveSnapshotRequest& request, v1::SaveSnapshotResponse& response) {
  POSECAST_ASSIGN(*response.mutable_snapshot(), hosted.world().SaveSnapshot(request.character()));
  return absl::OkStatus();
}

absl::Status Answer(HostedWorld& hosted, const v1::LoadSnapshotRequest& request,
                    v1::LoadSnapshotResponse& /*response*/) {
  return hosted.LoadSnapshot(request.snapshot(), request.character());
}

absl::Status Answer(HostedWorld& hosted, const v1::HashStateRequest& request, v1::HashStateResponse& response) {
  const World& world = hosted.world();
  POSECAST_ASSIGN(const uint64_t hash, request.character() == 0 ? world.Hash() : world.Hash(request.character()));
  response.set_tick(world.tick());
  response.set_hash(hash);
  return absl::OkStatus();
}

}  // namespace posecast
