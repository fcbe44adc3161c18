// The service of the clients that watch a world.

#include "posecast/service/download_call.h"
#include "posecast/service/services.h"
#include "posecast/service/subscribe_call.h"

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
