#include <utility>

#include <fmt/core.h>

#include "posecast/service/services.h"
#include "posecast/service/subscription.h"
#include "posecast/v1/stream.grpc.pb.h"
#include "posecast/wire/internal/rig_messages.h"

namespace posecast {
namespace {

// One GetMesh call. It deletes itself.
class MeshDownload final : public grpc::ServerWriteReactor<v1::GetMeshResponse> {
 public:
  MeshDownload(const graph::Catalog& catalog, uint64_t rig_id) {
    const Rig* rig = catalog.FindRig(rig_id);
    if (rig == nullptr) {
      Finish({grpc::StatusCode::NOT_FOUND, fmt::format("there is no rig {}", rig_id)});
      return;
    }
    v1::Mesh mesh;
    wire::Write(rig->mesh, mesh);
    bytes_ = mesh.SerializeAsString();
    OnWriteDone(true);
  }

  void OnWriteDone(bool ok) override {
    if (!ok || sent_ >= bytes_.size()) return Finish(ok ? grpc::Status::OK : grpc::Status::CANCELLED);
    response_.set_chunk(bytes_.substr(sent_, kChunkBytes));
    sent_ += kChunkBytes;
    StartWrite(&response_);
  }

  void OnDone() override { delete this; }

 private:
  // Well under the 4 MiB that clients accept by default.
  static constexpr size_t kChunkBytes = size_t{256} << 10;

  std::string bytes_;
  size_t sent_ = 0;
  v1::GetMeshResponse response_;
};

class StreamService final : public v1::StreamService::WithRawCallbackMethod_Subscribe<
                                v1::StreamService::WithCallbackMethod_GetMesh<v1::StreamService::Service>> {
 public:
  StreamService(Worlds& worlds, TaskThread& sender) : worlds_(worlds), sender_(sender) {}

  Subscription* Subscribe(grpc::CallbackServerContext* /*context*/) override {
    return Subscription::Begin(worlds_, sender_);
  }

  MeshDownload* GetMesh(grpc::CallbackServerContext* /*context*/, const v1::GetMeshRequest* request) override {
    return new MeshDownload(worlds_.catalog(), request->rig());
  }

 private:
  Worlds& worlds_;
  TaskThread& sender_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeStreamService(Worlds& worlds, TaskThread& sender) {
  return std::make_unique<StreamService>(worlds, sender);
}

}  // namespace posecast
