// The handlers of the control API's methods that change one world. They run on that world's thread, and one that fails
// has changed nothing.
//
// There is one overload of Answer() for each method that control.proto marks as KIND_WORLD_CALL, and the server does
// not link until it is defined.
#pragma once

#include <type_traits>

#include "posecast/host/world/hosted_world.h"
#include "posecast/v1/control.pb.h"
#include "posecast/v1/methods.h"

namespace posecast {

#define POSECAST_DECLARE(Name) \
  absl::Status Answer(HostedWorld& hosted, const v1::Name##Request& request, v1::Name##Response& response);
POSECAST_EACH_WORLD_CALL(POSECAST_DECLARE)
#undef POSECAST_DECLARE

// Whether a served replay takes the request. Any other would make it play differently from its log.
template <typename Request>
inline constexpr bool kIsForReplays =
    std::is_same_v<Request, v1::ControlReplayRequest> || std::is_same_v<Request, v1::SaveSnapshotRequest> ||
    std::is_same_v<Request, v1::SetViewRequest> || std::is_same_v<Request, v1::EjectRequest>;

}  // namespace posecast
