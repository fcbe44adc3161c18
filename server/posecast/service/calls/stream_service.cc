// The stream service, with which clients watch a world and download its meshes and clips.

#include "posecast/service/calls/download_call.h"
#include "posecast/service/calls/raw_service.h"
#include "posecast/service/calls/services.h"
#include "posecast/service/calls/subscribe_call.h"

namespace posecast {

std::unique_ptr<grpc::Service> MakeStreamService(const CallContext& server) {
  const auto make = [&server, meshes = std::make_shared<MeshStore>()](
                        const google::protobuf::MethodDescriptor& method) -> std::shared_ptr<Call> {
    if (method.name() == "Download") return std::make_shared<DownloadCall>(server, *meshes);
    return std::make_shared<SubscribeCall>(server);
  };
  return MakeService(*v1::SubscribeRequest::descriptor()->file()->service(0), make);
}

}  // namespace posecast
