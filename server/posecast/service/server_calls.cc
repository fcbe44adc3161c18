#include "posecast/service/server_calls.h"

#include "posecast/base/status_macros.h"
#include "posecast/messages/interest_messages.h"
#include "posecast/messages/query_messages.h"
#include "posecast/messages/status_messages.h"

namespace posecast {
namespace {

ServerStatus StatusFor(const Host& host, const Grant& grant) {
  ServerStatus status = host.Status();
  std::erase_if(status.worlds, [&](const WorldStatus& world) { return !grant.Covers(world.info.name); });
  return status;
}

}  // namespace

absl::Status Answer(Host& host, const Grant& /*grant*/, const v1::ListGraphsRequest& /*request*/,
                    v1::ListGraphsResponse& response) {
  for (const GraphInfo& graph : host.context().catalog.Get()->List()) wire::Write(graph, *response.add_graphs());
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

absl::Status Answer(Host& host, const Grant& grant, const v1::GetStatusRequest& /*request*/,
                    v1::GetStatusResponse& response) {
  wire::Write(StatusFor(host, grant), *response.mutable_status());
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
  response.mutable_graphs()->Add(reloaded.graphs.begin(), reloaded.graphs.end());
  response.mutable_rigs()->Add(reloaded.rigs.begin(), reloaded.rigs.end());
  response.mutable_warnings()->Add(reloaded.warnings.begin(), reloaded.warnings.end());
  return absl::OkStatus();
}

absl::Status Answer(const Host& host, const HostedWorld& hosted, v1::GetStatusResponse& response) {
  ServerStatus status = host.ProcessStatus();
  status.worlds.push_back(hosted.DetailedStatus());
  wire::Write(status, *response.mutable_status());
  return absl::OkStatus();
}

}  // namespace posecast
