// The types of status.h to their Protobuf messages, and back.
#pragma once

#include "posecast/wire/status.h"

namespace posecast::v1 {
class ServerStatus;
}

namespace posecast::wire {

void Write(const ServerStatus& status, v1::ServerStatus& out);
ServerStatus Read(const v1::ServerStatus& message);

}  // namespace posecast::wire
