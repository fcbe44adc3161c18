// Converts the types of wire/interest.h, and the world options that hold them, to their Protobuf messages and back.
#pragma once

#include <absl/status/statusor.h>

#include "posecast/wire/command.h"
#include "posecast/wire/interest.h"

namespace posecast::v1 {
class CreateWorldRequest;
class Interest;
class Subscription;
class ViewRule;
}  // namespace posecast::v1

namespace posecast::wire {

void Write(const Interest& interest, v1::Interest& out);
void Write(const ViewRule& rule, v1::ViewRule& out);
void Write(const Subscription& subscription, v1::Subscription& out);
void Write(const WorldOptions& options, v1::CreateWorldRequest& out);

Interest Read(const v1::Interest& message);
ViewRule Read(const v1::ViewRule& message);
// Fails if the message names an encoding that this release does not know.
absl::StatusOr<Subscription> Read(const v1::Subscription& message);
WorldOptions Read(const v1::CreateWorldRequest& message);

}  // namespace posecast::wire
