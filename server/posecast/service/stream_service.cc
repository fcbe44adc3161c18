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

// One GetMeshes or GetClips call. It deletes itself.
class Download final : public grpc::ServerWriteReactor<v1::DownloadResponse> {
 public:
  using Find = std::function<absl::StatusOr<std::string>(uint64_t id)>;

  Download(const v1::DownloadRequest& request, Find find) : request_(request), find_(std::move(find)) {
    response_.set_is_last(true);
    OnWriteDone(true);
  }

  void OnWriteDone(bool ok) override {
    if (!ok) return Finish(grpc::Status::CANCELLED);
    if (response_.is_last()) {
      if (next_ == request_.ids_size()) return Finish(grpc::Status::OK);
      absl::StatusOr<std::string> bytes = find_(request_.ids(next_++));
      if (!bytes.ok()) return Finish(ToGrpc(bytes.status()));
      bytes_ = *std::move(bytes);
      sent_ = 0;
    }
    response_.set_chunk(bytes_.substr(sent_, kChunkBytes));
    sent_ += kChunkBytes;
    response_.set_is_last(sent_ >= bytes_.size());
    StartWrite(&response_);
  }

  void OnDone() override { delete this; }

 private:
  // Well under the 4 MiB that clients accept by default.
  static constexpr size_t kChunkBytes = size_t{256} << 10;

  const v1::DownloadRequest& request_;
  Find find_;
  int next_ = 0;
  std::string bytes_;
  size_t sent_ = 0;
  v1::DownloadResponse response_;
};

class StreamService final
    : public v1::StreamService::WithRawCallbackMethod_Subscribe<v1::StreamService::WithCallbackMethod_GetMeshes<
          v1::StreamService::WithCallbackMethod_GetClips<v1::StreamService::Service>>> {
 public:
  StreamService(Worlds& worlds, TaskThread& sender) : worlds_(worlds), sender_(sender) {}

  SubscribeCall* Subscribe(grpc::CallbackServerContext* /*context*/) override {
    return SubscribeCall::Begin(worlds_, sender_);
  }

  Download* GetMeshes(grpc::CallbackServerContext* /*context*/, const v1::DownloadRequest* request) override {
    return new Download(*request, [this](uint64_t id) { return MeshBytes(worlds_.catalog(), id); });
  }

  Download* GetClips(grpc::CallbackServerContext* /*context*/, const v1::DownloadRequest* request) override {
    return new Download(*request, [this](uint64_t id) { return worlds_.clips().Find(id); });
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
