// The control API's calls on a server as a whole. The caller has been admitted, for the world that it names.

#pragma once

#include "posecast/access/grant.h"
#include "posecast/host/host.h"
#include "posecast/v1/control.pb.h"

namespace posecast {

absl::Status Answer(Host& host, const Grant& grant, const v1::ListGraphsRequest& request,
                    v1::ListGraphsResponse& response);
absl::Status Answer(Host& host, const Grant& grant, const v1::ListRigsRequest& request, v1::ListRigsResponse& response);
absl::Status Answer(Host& host, const Grant& grant, const v1::ListClipsRequest& request,
                    v1::ListClipsResponse& response);
absl::Status Answer(Host& host, const Grant& grant, const v1::ListWorldsRequest& request,
                    v1::ListWorldsResponse& response);
absl::Status Answer(Host& host, const Grant& grant, const v1::GetStatusRequest& request,
                    v1::GetStatusResponse& response);
absl::Status Answer(Host& host, const Grant& grant, const v1::AddGraphRequest& request, v1::AddGraphResponse& response);
absl::Status Answer(Host& host, const Grant& grant, const v1::ReloadAssetsRequest& request,
                    v1::ReloadAssetsResponse& response);
absl::Status Answer(Host& host, const Grant& grant, const v1::CreateWorldRequest& request,
                    v1::CreateWorldResponse& response);
absl::Status Answer(Host& host, const Grant& grant, const v1::DeleteWorldRequest& request,
                    v1::DeleteWorldResponse& response);
absl::Status Answer(Host& host, const Grant& grant, const v1::ExportWorldRequest& request,
                    v1::ExportWorldResponse& response);
absl::Status Answer(Host& host, const Grant& grant, const v1::ImportWorldRequest& request,
                    v1::ImportWorldResponse& response);
absl::Status Answer(Host& host, const Grant& grant, const v1::FinishExportRequest& request,
                    v1::FinishExportResponse& response);
// Of one world, on its thread.
absl::Status Answer(const Host& host, const HostedWorld& hosted, v1::GetStatusResponse& response);

}  // namespace posecast
