// ControlClient's calls on one world. control.cc has its calls about a server as a whole.

#include <utility>

#include "posecast/base/status_macros.h"
#include "posecast/client/control.h"
#include "posecast/client/internal/any_query.h"
#include "posecast/client/internal/connection.h"
#include "posecast/client/internal/ejection_notices.h"
#include "posecast/messages/batch_messages.h"
#include "posecast/messages/converters.h"
#include "posecast/messages/interest_messages.h"
#include "posecast/messages/message_arena.h"
#include "posecast/v1/methods.h"

namespace posecast {
namespace {

using internal::ControlStub;
using internal::RequestFor;

// Fails unless the server has given one result for each entry of a batch.
absl::Status CheckCount(int results, size_t entries) {
  return std::cmp_equal(results, entries) ? absl::OkStatus()
                                          : absl::DataLossError("the server did not answer each entry of the batch");
}

// Returns, for each of `count` characters that were to be spawned, its id or why it has none.
absl::StatusOr<std::vector<absl::StatusOr<CharacterId>>> ReadSpawned(const v1::SpawnResponse& response, size_t count) {
  POSECAST_TRY(CheckCount(response.results_size(), count));
  POSECAST_TRY(CheckCount(response.characters_size(), count));
  std::vector<absl::StatusOr<CharacterId>> ids;
  for (int i = 0; i < response.results_size(); ++i) {
    const absl::Status status = wire::Read(response.results(i));
    ids.push_back(status.ok() ? absl::StatusOr<CharacterId>(response.characters(i)) : status);
  }
  return ids;
}

}  // namespace

absl::StatusOr<std::vector<absl::StatusOr<CharacterId>>> ControlClient::Spawn(
    const std::string& world, std::span<const NewCharacter> characters) const {
  auto request = RequestFor<v1::SpawnRequest>(world);
  wire::WriteAll(characters, *request.mutable_characters());
  POSECAST_ASSIGN(const auto response, connection_->Call(&ControlStub::Spawn, request));
  return ReadSpawned(response, characters.size());
}

absl::StatusOr<std::vector<absl::Status>> ControlClient::Despawn(const std::string& world,
                                                                 std::span<const CharacterId> characters) const {
  auto request = RequestFor<v1::DespawnRequest>(world);
  request.mutable_characters()->Add(characters.begin(), characters.end());
  POSECAST_ASSIGN(const auto response, connection_->Call(&ControlStub::Despawn, request));
  POSECAST_TRY(CheckCount(response.results_size(), characters.size()));
  return wire::ReadAll(response.results());
}

absl::StatusOr<std::vector<absl::Status>> ControlClient::Send(const std::string& world,
                                                              std::span<const CharacterCommands> batch) const {
  wire::MessageArena arena;
  auto& request = arena.Make<v1::SendCommandsRequest>();
  auto& response = arena.Make<v1::SendCommandsResponse>();
  request.set_world(world);
  const wire::BatchWriter written(batch, *request.mutable_inputs(), *request.mutable_characters());
  POSECAST_TRY(connection_->Call(&ControlStub::SendCommands, request, response));
  return written.ReadResults(response.input_failures(), response.results());
}

absl::StatusOr<CharacterId> ControlClient::Spawn(const std::string& world, const NewCharacter& character) const {
  POSECAST_ASSIGN(const auto ids, Spawn(world, std::span(&character, 1)));
  return ids.front();
}

absl::Status ControlClient::Despawn(const std::string& world, CharacterId character) const {
  POSECAST_ASSIGN(const auto results, Despawn(world, std::span(&character, 1)));
  return results.front();
}

absl::Status ControlClient::Send(const std::string& world, CharacterId character, std::vector<Command> commands) const {
  const CharacterCommands entry{character, std::move(commands)};
  POSECAST_ASSIGN(const auto results, Send(world, std::span(&entry, 1)));
  return results.front();
}

absl::StatusOr<CharacterState> ControlClient::GetCharacter(const std::string& world, CharacterId character) const {
  auto request = RequestFor<v1::GetCharacterRequest>(world);
  request.set_character(character);
  POSECAST_ASSIGN(const auto response, connection_->Call(&ControlStub::GetCharacter, request));
  return wire::Read(response.character());
}

absl::StatusOr<Explanation> ControlClient::Explain(const std::string& world, CharacterId character) const {
  auto request = RequestFor<v1::ExplainRequest>(world);
  request.set_character(character);
  POSECAST_ASSIGN(const auto response, connection_->Call(&ControlStub::Explain, request));
  return wire::Read(response.explanation());
}

absl::Status ControlClient::WriteBlackboard(const std::string& world, const std::string& blackboard,
                                            const std::vector<SetParameter>& values) const {
  auto request = RequestFor<v1::WriteBlackboardRequest>(world);
  request.set_blackboard(blackboard);
  wire::WriteAll(values, *request.mutable_values());
  return connection_->Call(&ControlStub::WriteBlackboard, request).status();
}

absl::StatusOr<std::vector<SetParameter>> ControlClient::GetBlackboard(const std::string& world,
                                                                       const std::string& blackboard) const {
  auto request = RequestFor<v1::GetBlackboardRequest>(world);
  request.set_blackboard(blackboard);
  POSECAST_ASSIGN(const auto response, connection_->Call(&ControlStub::GetBlackboard, request));
  return wire::ReadAll(response.values());
}

absl::Status ControlClient::SetView(const std::string& world, const std::string& subscriber,
                                    const std::optional<ViewRule>& rule) const {
  auto request = RequestFor<v1::SetViewRequest>(world);
  request.set_subscriber(subscriber);
  if (rule) wire::Write(*rule, *request.mutable_rule());
  return connection_->Call(&ControlStub::SetView, request).status();
}

absl::Status ControlClient::Eject(const std::string& world, const std::string& subscriber,
                                  const std::string& reason) const {
  auto request = RequestFor<v1::EjectRequest>(world);
  request.set_subscriber(subscriber);
  request.set_reason(reason);
  POSECAST_TRY(connection_->Call(&ControlStub::Eject, request).status());
  internal::EjectionNotice::Announce({connection_->address(), world, subscriber}, reason);
  return absl::OkStatus();
}

absl::Status ControlClient::DeleteBlackboard(const std::string& world, const std::string& blackboard) const {
  auto request = RequestFor<v1::DeleteBlackboardRequest>(world);
  request.set_blackboard(blackboard);
  return connection_->Call(&ControlStub::DeleteBlackboard, request).status();
}

uint64_t ControlClient::NewCall() const { return connection_->NextSequence(); }

absl::StatusOr<uint64_t> ControlClient::Step(const std::string& world) const {
  auto request = RequestFor<v1::StepRequest>(world);
  request.set_brief(true);
  POSECAST_ASSIGN(const auto response, connection_->Call(&ControlStub::Step, std::move(request)));
  return response.report().tick();
}

absl::StatusOr<StepResult> ControlClient::Step(const std::string& world, const TickInput& input) const {
  wire::MessageArena arena;
  auto& request = arena.Make<v1::StepRequest>();
  auto& response = arena.Make<v1::StepResponse>();
  request.set_world(world);
  request.mutable_call()->set_sequence(input.call);
  wire::WriteAll(input.spawns, *request.mutable_spawns());
  const wire::BatchWriter written(input.commands, *request.mutable_inputs(), *request.mutable_commands());
  request.mutable_despawns()->Add(input.despawns.begin(), input.despawns.end());
  request.set_confirmed_tick(input.confirmed_tick);
  request.set_hold(input.hold);
  POSECAST_TRY(connection_->Call(&ControlStub::Step, request, response));
  POSECAST_ASSIGN(auto commands, written.ReadResults(response.input_failures(), response.commands()));
  POSECAST_TRY(CheckCount(response.despawns_size(), input.despawns.size()));
  POSECAST_ASSIGN(auto spawns, ReadSpawned(response.spawns(), input.spawns.size()));
  return StepResult{std::move(spawns), std::move(commands), wire::ReadAll(response.despawns()),
                    wire::Read(response.report())};
}

absl::StatusOr<FinishResult> ControlClient::FinishStep(const std::string& world,
                                                       std::span<const Correction> corrections, uint64_t call) const {
  auto request = RequestFor<v1::FinishStepRequest>(world);
  request.mutable_call()->set_sequence(call);
  wire::WriteAll(corrections, *request.mutable_corrections());
  POSECAST_ASSIGN(const auto response, connection_->Call(&ControlStub::FinishStep, std::move(request)));
  POSECAST_TRY(CheckCount(response.results_size(), corrections.size()));
  return FinishResult{wire::ReadAll(response.results()), wire::ReadAll(response.strikes()),
                      wire::ReadAll(response.retracted_strikes())};
}

absl::StatusOr<std::vector<absl::StatusOr<std::vector<Hit>>>> ControlClient::FindHits(
    const std::string& world, std::span<const HitQuery> queries) const {
  auto request = RequestFor<v1::FindHitsRequest>(world);
  wire::WriteAll(queries, *request.mutable_queries());
  POSECAST_ASSIGN(const auto response, connection_->Call(&ControlStub::FindHits, std::move(request)));
  POSECAST_TRY(CheckCount(response.answers_size(), queries.size()));
  std::vector<absl::StatusOr<std::vector<Hit>>> answers;
  for (const v1::FindHitsResponse::Answer& answer : response.answers()) {
    const absl::Status status = wire::Read(answer.result());
    answers.push_back(status.ok() ? absl::StatusOr<std::vector<Hit>>(wire::ReadAll(answer.hits())) : status);
  }
  return answers;
}

absl::StatusOr<std::vector<absl::StatusOr<ExplainedHits>>> ControlClient::ExplainHits(
    const std::string& world, std::span<const HitQuery> queries) const {
  auto request = RequestFor<v1::FindHitsRequest>(world);
  wire::WriteAll(queries, *request.mutable_queries());
  request.set_explain(true);
  POSECAST_ASSIGN(const auto response, connection_->Call(&ControlStub::FindHits, std::move(request)));
  POSECAST_TRY(CheckCount(response.answers_size(), queries.size()));
  std::vector<absl::StatusOr<ExplainedHits>> answers;
  for (const v1::FindHitsResponse::Answer& answer : response.answers()) {
    const absl::Status status = wire::Read(answer.result());
    const ExplainedHits found{wire::ReadAll(answer.hits()), wire::Read(answer.explanation())};
    answers.push_back(status.ok() ? absl::StatusOr<ExplainedHits>(found) : status);
  }
  return answers;
}

absl::StatusOr<RecentShots> ControlClient::ListShots(const std::string& world, uint64_t after,
                                                     bool with_obstacles) const {
  auto request = RequestFor<v1::ListShotsRequest>(world);
  request.set_after(after);
  request.set_obstacles(with_obstacles);
  POSECAST_ASSIGN(const auto response, connection_->Call(&ControlStub::ListShots, std::move(request)));
  POSECAST_ASSIGN(std::vector<Shot> shots, wire::ReadAll(response.shots()));
  return RecentShots{std::move(shots), wire::ReadAll(response.obstacles())};
}

absl::StatusOr<ReplayState> ControlClient::ControlReplay(const std::string& world, const ReplayControl& control) const {
  auto request = RequestFor<v1::ControlReplayRequest>(world);
  wire::Write(control, *request.mutable_control());
  POSECAST_ASSIGN(const auto response, connection_->Call(&ControlStub::ControlReplay, std::move(request)));
  return wire::Read(response.state());
}

absl::StatusOr<std::vector<absl::StatusOr<Location>>> ControlClient::Locate(
    const std::string& world, std::span<const LocateQuery> queries) const {
  auto request = RequestFor<v1::LocateRequest>(world);
  wire::WriteAll(queries, *request.mutable_queries());
  POSECAST_ASSIGN(const auto response, connection_->Call(&ControlStub::Locate, std::move(request)));
  POSECAST_TRY(CheckCount(response.answers_size(), queries.size()));
  std::vector<absl::StatusOr<Location>> answers;
  for (const v1::LocateResponse::Answer& answer : response.answers()) {
    const absl::Status status = wire::Read(answer.result());
    answers.push_back(status.ok() ? absl::StatusOr<Location>(wire::Read(answer.location())) : status);
  }
  return answers;
}

absl::Status ControlClient::SetObstacles(const std::string& world, std::span<const Obstacle> set,
                                         std::span<const std::string> remove) const {
  auto request = RequestFor<v1::SetObstaclesRequest>(world);
  wire::WriteAll(set, *request.mutable_set());
  request.mutable_remove()->Add(remove.begin(), remove.end());
  return connection_->Call(&ControlStub::SetObstacles, std::move(request)).status();
}

absl::StatusOr<std::string> ControlClient::SaveSnapshot(const std::string& world, CharacterId character) const {
  auto request = RequestFor<v1::SaveSnapshotRequest>(world);
  request.set_character(character);
  POSECAST_ASSIGN(auto response, connection_->Call(&ControlStub::SaveSnapshot, std::move(request)));
  return std::move(*response.mutable_snapshot());
}

absl::Status ControlClient::LoadSnapshot(const std::string& world, const std::string& snapshot,
                                         CharacterId character) const {
  auto request = RequestFor<v1::LoadSnapshotRequest>(world);
  request.set_character(character);
  request.set_snapshot(snapshot);
  return connection_->Call(&ControlStub::LoadSnapshot, std::move(request)).status();
}

absl::StatusOr<ControlClient::StateHash> ControlClient::Hash(const std::string& world, CharacterId character) const {
  auto request = RequestFor<v1::HashStateRequest>(world);
  request.set_character(character);
  POSECAST_ASSIGN(const auto response, connection_->Call(&ControlStub::HashState, std::move(request)));
  return StateHash{response.tick(), response.hash()};
}

absl::Status internal::AnyQuery::Send(const ControlClient& client, const std::string& world,
                                      google::protobuf::Message& request, google::protobuf::Message& response) {
#define POSECAST_SEND_IF(Name)                                                                              \
  if (request.GetDescriptor() == v1::Name##Request::descriptor()) {                                         \
    auto& typed = static_cast<v1::Name##Request&>(request);                                                 \
    typed.set_world(world);                                                                                 \
    return client.connection_->Call(&ControlStub::Name, typed, static_cast<v1::Name##Response&>(response)); \
  }
  POSECAST_EACH_QUERY(POSECAST_SEND_IF)
  POSECAST_SEND_IF(ControlReplay)
#undef POSECAST_SEND_IF
  return absl::InternalError("this request is not that of a query");
}

}  // namespace posecast
