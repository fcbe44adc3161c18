// ControlClient's calls about a server as a whole. control_world.cc has its calls on one world.

#include "posecast/client/control.h"

#include <utility>

#include "posecast/base/status_macros.h"
#include "posecast/client/internal/connection.h"
#include "posecast/messages/converters.h"
#include "posecast/messages/interest_messages.h"

namespace posecast {

using internal::ControlStub;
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

absl::StatusOr<ServerStatus> ControlClient::GetStatus(const std::string& world) const {
  POSECAST_ASSIGN(const auto response,
                  connection_->Call(&ControlStub::GetStatus, RequestFor<v1::GetStatusRequest>(world), route_));
  return wire::Read(response.status());
}

absl::StatusOr<ReloadedAssets> ControlClient::ReloadAssets() const {
  POSECAST_ASSIGN(const auto response,
                  connection_->Call(&ControlStub::ReloadAssets, v1::ReloadAssetsRequest(), route_));
  return wire::Read(response);
}

absl::StatusOr<std::string> ControlClient::ExportWorld(const std::string& world, const std::string& destination) const {
  auto request = RequestFor<v1::ExportWorldRequest>(world);
  request.set_destination(destination);
  POSECAST_ASSIGN(auto response, connection_->Call(&ControlStub::ExportWorld, std::move(request)));
  return std::move(*response.mutable_checkpoint());
}

absl::Status ControlClient::ImportWorld(const std::string& world, const std::string& checkpoint) const {
  auto request = RequestFor<v1::ImportWorldRequest>(world);
  request.set_checkpoint(checkpoint);
  return connection_->Call(&ControlStub::ImportWorld, std::move(request)).status();
}

absl::Status ControlClient::FinishExport(const std::string& world) const {
  return connection_->Call(&ControlStub::FinishExport, RequestFor<v1::FinishExportRequest>(world)).status();
}

}  // namespace posecast
