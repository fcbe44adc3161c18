// The control API's calls on one world, which run on its thread. One that fails has changed nothing.

#pragma once

#include "posecast/host/world/hosted_world.h"
#include "posecast/v1/control.pb.h"

namespace posecast {

absl::Status Answer(HostedWorld& hosted, const v1::StepRequest& request, v1::StepResponse& response);
absl::Status Answer(HostedWorld& hosted, const v1::FinishStepRequest& request, v1::FinishStepResponse& response);
absl::Status Answer(HostedWorld& hosted, const v1::SpawnRequest& request, v1::SpawnResponse& response);
absl::Status Answer(HostedWorld& hosted, const v1::DespawnRequest& request, v1::DespawnResponse& response);
absl::Status Answer(HostedWorld& hosted, const v1::SendCommandsRequest& request, v1::SendCommandsResponse& response);
absl::Status Answer(HostedWorld& hosted, const v1::GetCharacterRequest& request, v1::GetCharacterResponse& response);
absl::Status Answer(HostedWorld& hosted, const v1::ExplainRequest& request, v1::ExplainResponse& response);
absl::Status Answer(HostedWorld& hosted, const v1::WriteBlackboardRequest& request,
                    v1::WriteBlackboardResponse& response);
absl::Status Answer(HostedWorld& hosted, const v1::GetBlackboardRequest& request, v1::GetBlackboardResponse& response);
absl::Status Answer(HostedWorld& hosted, const v1::DeleteBlackboardRequest& request,
                    v1::DeleteBlackboardResponse& response);
absl::Status Answer(HostedWorld& hosted, const v1::SetViewRequest& request, v1::SetViewResponse& response);
absl::Status Answer(HostedWorld& hosted, const v1::EjectRequest& request, v1::EjectResponse& response);
absl::Status Answer(HostedWorld& hosted, const v1::FindHitsRequest& request, v1::FindHitsResponse& response);
absl::Status Answer(HostedWorld& hosted, const v1::LocateRequest& request, v1::LocateResponse& response);
absl::Status Answer(HostedWorld& hosted, const v1::SetObstaclesRequest& request, v1::SetObstaclesResponse& response);
absl::Status Answer(HostedWorld& hosted, const v1::SaveSnapshotRequest& request, v1::SaveSnapshotResponse& response);
absl::Status Answer(HostedWorld& hosted, const v1::LoadSnapshotRequest& request, v1::LoadSnapshotResponse& response);
absl::Status Answer(HostedWorld& hosted, const v1::HashStateRequest& request, v1::HashStateResponse& response);

}  // namespace posecast
