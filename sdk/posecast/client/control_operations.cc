// ControlClient's calls for operators.

#include "posecast/client/control.h"
#include "posecast/client/internal/connection.h"
#include "posecast/messages/status_messages.h"

namespace posecast {

using internal::ControlStub;
using internal::RequestFor;

absl::StatusOr<ServerStatus> ControlClient::GetStatus(const std::string& world) const {
  POSECAST_ASSIGN(const auto response,
                  connection_->Call(&ControlStub::GetStatus, RequestFor<v1::GetStatusRequest>(world), route_));
  return wire::Read(response.status());
}

absl::StatusOr<ReloadedAssets> ControlClient::ReloadAssets() const {
  POSECAST_ASSIGN(const auto response,
                  connection_->Call(&ControlStub::ReloadAssets, v1::ReloadAssetsRequest(), route_));
  const auto list = [](const auto& names) { return std::vector(names.begin(), names.end()); };
  return ReloadedAssets{list(response.graphs()), list(response.rigs()), list(response.warnings())};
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
