// ControlClient's calls for stepping, hits and rollback.

#include "posecast/client/control.h"
#include "posecast/client/internal/connection.h"
#include "posecast/messages/batch_messages.h"
#include "posecast/messages/lists.h"
#include "posecast/messages/message_arena.h"

namespace posecast {

using internal::CheckCount;
using internal::ControlStub;
using internal::RequestFor;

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
  POSECAST_ASSIGN(auto spawns, internal::ReadSpawned(response.spawns(), input.spawns.size()));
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

}  // namespace posecast
