// The handlers of the control API's methods that are about the server as a whole. The caller's token has been checked
// already, also against any world that the request names.
//
// There is one overload of Answer() for each method of the kinds below, and the server does not link until it is
// defined. options.proto says which thread each kind runs on.
#pragma once

#include "posecast/access/grant.h"
#include "posecast/host/host.h"
#include "posecast/v1/control.pb.h"
#include "posecast/v1/methods.h"

namespace posecast {

#define POSECAST_DECLARE(Name) \
  absl::Status Answer(Host& host, const Grant& grant, const v1::Name##Request& request, v1::Name##Response& response);
POSECAST_EACH_SERVER_CALL(POSECAST_DECLARE)
POSECAST_EACH_COMPILE_CALL(POSECAST_DECLARE)
POSECAST_EACH_REGISTRY_CALL(POSECAST_DECLARE)
POSECAST_EACH_EXPORT_CALL(POSECAST_DECLARE)
#undef POSECAST_DECLARE

// Returns the server's status, with the worlds that the grant covers.
ServerStatus StatusFor(const Host& host, const Grant& grant);

}  // namespace posecast
