#include "posecast/client/control.h"

#include <utility>

#include "posecast/base/status_macros.h"
#include "posecast/client/channel.h"
#include "posecast/client/internal/connection.h"
#include "posecast/messages/batch_messages.h"
#include "posecast/messages/interest_messages.h"
#include "posecast/messages/lists.h"
#include "posecast/messages/message_arena.h"
#include "posecast/messages/messages.h"
#include "posecast/messages/query_messages.h"
#include "posecast/v1/control.grpc.pb.h"

namespace posecast {

using internal::CheckCount;
using internal::ControlStub;
using internal::ReadSpawned;
using internal::RequestFor;

ControlClient::ControlClient(const std::string& address, const ControlOptions& options)
    : connection_(std::make_shared<internal::Connection>(address, options)) {}

void ControlClient::SetToken(std::string token) const { connection_->SetToken(std::move(token)); }

ControlClient ControlClient::RoutedBy(const std::string& world) const {
  ControlClient routed = *this;
  routed.route_ = world;
  return routed;
}

absl::StatusOr<std::vector<GraphInfo>> ControlClient::ListGraphs() const {
  POSECAST_ASSIGN(const auto response, connection_->Call(&ControlStub::ListGraphs, {}, route_));
  return wire::ReadAll(response.graphs());
}

absl::StatusOr<std::vector<std::string>> ControlClient::AddGraph(const std::string& name,
                                                                 const std::string& json) const {
  v1::AddGraphRequest request;
  request.set_name(name);
  request.set_json(json);
  POSECAST_ASSIGN(const auto response, connection_->Call(&ControlStub::AddGraph, request, route_));
  return std::vector(response.warnings().begin(), response.warnings().end());
}

absl::StatusOr<std::vector<std::string>> ControlClient::ListRigs() const {
  POSECAST_ASSIGN(const auto response, connection_->Call(&ControlStub::ListRigs, {}, route_));
  return std::vector(response.rigs().begin(), response.rigs().end());
}

absl::StatusOr<std::vector<ClipInfo>> ControlClient::ListClipsOfRig(const std::string& rig) const {
  v1::ListClipsRequest request;
  request.set_rig(rig);
  POSECAST_ASSIGN(const auto response, connection_->Call(&ControlStub::ListClips, request, route_));
  return wire::ReadAll(response.clips());
}

absl::StatusOr<std::vector<ClipInfo>> ControlClient::ListClipsOfGraph(const std::string& graph) const {
  v1::ListClipsRequest request;
  request.set_graph(graph);
  POSECAST_ASSIGN(const auto response, connection_->Call(&ControlStub::ListClips, request, route_));
  return wire::ReadAll(response.clips());
}

absl::Status ControlClient::CreateWorld(const std::string& world, const WorldOptions& options) const {
  auto request = RequestFor<v1::CreateWorldRequest>(world);
  wire::Write(options, request);
  return connection_->Call(&ControlStub::CreateWorld, request).status();
}

absl::StatusOr<std::vector<WorldInfo>> ControlClient::ListWorlds() const {
  POSECAST_ASSIGN(const auto response, connection_->Call(&ControlStub::ListWorlds, {}, route_));
  return wire::ReadAll(response.worlds());
}

absl::Status ControlClient::DeleteWorld(const std::string& world) const {
  return connection_->Call(&ControlStub::DeleteWorld, RequestFor<v1::DeleteWorldRequest>(world)).status();
}

absl::StatusOr<std::vector<absl::StatusOr<CharacterId>>> ControlClient::Spawn(
    const std::string& world, std::span<const NewCharacter> characters) const {
  auto request = RequestFor<v1::SpawnRequest>(world);
  for (const NewCharacter& character : characters) wire::Write(character, *request.add_characters());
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
  wire::Write(values, *request.mutable_values());
  return connection_->Call(&ControlStub::WriteBlackboard, request).status();
}

absl::StatusOr<std::vector<SetParameter>> ControlClient::GetBlackboard(const std::string& world,
                                                                       const std::string& blackboard) const {
  auto request = RequestFor<v1::GetBlackboardRequest>(world);
  request.set_blackboard(blackboard);
  POSECAST_ASSIGN(const auto response, connection_->Call(&ControlStub::GetBlackboard, request));
  return wire::Read(response.values());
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
  return connection_->Call(&ControlStub::Eject, request).status();
}

absl::Status ControlClient::DeleteBlackboard(const std::string& world, const std::string& blackboard) const {
  auto request = RequestFor<v1::DeleteBlackboardRequest>(world);
  request.set_blackboard(blackboard);
  return connection_->Call(&ControlStub::DeleteBlackboard, request).status();
}

}  // namespace posecast
