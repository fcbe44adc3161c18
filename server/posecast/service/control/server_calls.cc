#include "posecast/service/control/server_calls.h"

#include "posecast/base/status_macros.h"
#include "posecast/messages/converters.h"
#include "posecast/messages/interest_messages.h"

namespace posecast {

ServerStatus StatusFor(const Host& host, const Grant& grant) {
  ServerStatus status = host.Status();
  std::erase_if(status.worlds, [&](const WorldStatus& world) { return !grant.Covers(world.info.name); });
  return status;
}

absl::Status Answer(Host& host, const Grant& /*grant*/, const v1::ListGraphsRequest& /*request*/,
                    v1::ListGraphsResponse& response) {
  wire::WriteAll(host.context().catalog.Get()->List(), *response.mutable_graphs());
  return absl::OkStatus();
}

absl::Status Answer(Host& host, const Grant& /*grant*/, const v1::ListRigsRequest& /*request*/,
                    v1::ListRigsResponse& response) {
  for (const std::string& rig : host.context().catalog.Get()->ListRigs()) response.add_rigs(rig);
  return absl::OkStatus();
}

absl::Status Answer(Host& host, const Grant& /*grant*/, const v1::ListClipsRequest& request,
                    v1::ListClipsResponse& response) {
  const std::shared_ptr<const graph::Catalog> catalog = host.context().catalog.Get();
  POSECAST_ASSIGN(const graph::Program* program,
                  request.has_graph() ? catalog->Find(request.graph()) : catalog->FindPlayer(request.rig()));
  for (const RigClip& clip : program->rig->clips) wire::Write(clip.Describe(), *response.add_clips());
  return absl::OkStatus();
}

absl::Status Answer(Host& host, const Grant& grant, const v1::ListWorldsRequest& /*request*/,
                    v1::ListWorldsResponse& response) {
  for (const WorldStatus& world : StatusFor(host, grant).worlds) {
    if (!world.is_absent) wire::Write(world.info, *response.add_worlds());
  }
  return absl::OkStatus();
}

absl::Status Answer(Host& host, const Grant& /*grant*/, const v1::AddGraphRequest& request,
                    v1::AddGraphResponse& response) {
  POSECAST_ASSIGN(const std::vector<std::string> warnings, host.assets().AddGraph(request.name(), request.json()));
  response.mutable_warnings()->Add(warnings.begin(), warnings.end());
  return absl::OkStatus();
}

absl::Status Answer(Host& host, const Grant& /*grant*/, const v1::CreateWorldRequest& request,
                    v1::CreateWorldResponse& /*response*/) {
  return host.worlds().Create(request.world(), wire::Read(request));
}

absl::Status Answer(Host& host, const Grant& /*grant*/, const v1::DeleteWorldRequest& request,
                    v1::DeleteWorldResponse& /*response*/) {
  return host.worlds().Delete(request.world());
}

absl::Status Answer(Host& host, const Grant& /*grant*/, const v1::ExportWorldRequest& request,
                    v1::ExportWorldResponse& response) {
  POSECAST_ASSIGN(*response.mutable_checkpoint(), host.migrator().Export(request.world(), request.destination()));
  return absl::OkStatus();
}

absl::Status Answer(Host& host, const Grant& /*grant*/, const v1::ImportWorldRequest& request,
                    v1::ImportWorldResponse& /*response*/) {
  return host.migrator().Import(request.world(), request.checkpoint());
}

absl::Status Answer(Host& host, const Grant& /*grant*/, const v1::FinishExportRequest& request,
                    v1::FinishExportResponse& /*response*/) {
  return host.migrator().FinishExport(request.world());
}

absl::Status Answer(Host& host, const Grant& /*grant*/, const v1::ReloadAssetsRequest& /*request*/,
                    v1::ReloadAssetsResponse& response) {
  POSECAST_ASSIGN(const ReloadedAssets reloaded, host.assets().Reload());
  wire::Write(reloaded, response);
  return absl::OkStatus();
}

}  // namespace posecast
