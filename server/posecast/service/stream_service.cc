#include <utility>

#include <fmt/core.h>

#include "posecast/service/services.h"
#include "posecast/service/subscribe_call.h"
#include "posecast/v1/stream.grpc.pb.h"
#include "posecast/wire/internal/rig_messages.h"

namespace posecast {
namespace {

absl::StatusOr<std::string> MeshBytes(const graph::Catalog& catalog, uint64_t rig_id) {
  const Rig* rig = catalog.FindRig(rig_id);
  if (rig == nullptr) return absl::NotFoundError(fmt::format("there is no rig {}", rig_id));
  v1::Mesh mesh;
  wire::Write(rig->mesh, mesh);
  return mesh.SerializeAsString();
}

// One GetMesh or GetClip call. It deletes itself.
class Download final : public grpc::ServerWriteReactor<v1::DownloadResponse> {
 public:
  explicit Download(absl::StatusOr<std::string> bytes) {
    if (!bytes.ok()) {
      Finish(ToGrpc(bytes.status()));
      return;
    }
    bytes_ = *std::move(bytes);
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
  v1::DownloadResponse response_;
};

class StreamService final
    : public v1::StreamService::WithRawCallbackMethod_Subscribe<v1::StreamService::WithCallbackMethod_GetMesh<
          v1::StreamService::WithCallbackMethod_GetClip<v1::StreamService::Service>>> {
 public:
  StreamService(Worlds& worlds, TaskThread& sender) : worlds_(worlds), sender_(sender) {}

  SubscribeCall* Subscribe(grpc::CallbackServerContext* /*context*/) override {
    return SubscribeCall::Begin(worlds_, sender_);
  }

  Download* GetMesh(grpc::CallbackServerContext* /*context*/, const v1::DownloadRequest* request) override {
    return new Download(MeshBytes(worlds_.catalog(), request->id()));
  }

  Download* GetClip(grpc::CallbackServerContext* /*context*/, const v1::DownloadRequest* request) override {
    return new Download(worlds_.clips().Find(request->id()));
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
