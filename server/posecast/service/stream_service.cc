#include <utility>

#include <fmt/core.h>

#include "posecast/service/services.h"
#include "posecast/service/status.h"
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

  Download(const absl::Status& admission, std::string_view method, Metrics& metrics, const v1::DownloadRequest& request,
           Find find)
      : method_(method), metrics_(metrics), request_(request), find_(std::move(find)) {
    response_.set_is_last(true);
    admission.ok() ? OnWriteDone(true) : End(admission);
  }

  void OnWriteDone(bool ok) override {
    if (!ok) return End(absl::CancelledError());
    if (response_.is_last()) {
      if (next_ == request_.ids_size()) return End(absl::OkStatus());
      absl::StatusOr<std::string> bytes = find_(request_.ids(next_++));
      if (!bytes.ok()) return End(bytes.status());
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

  void End(const absl::Status& status) {
    metrics_.CountCall(method_, status.code());
    Finish(ToGrpc(status));
  }

  std::string_view method_;
  Metrics& metrics_;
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
  StreamService(Worlds& worlds, Gate& gate) : worlds_(worlds), gate_(gate) {}

  SubscribeCall* Subscribe(grpc::CallbackServerContext* context) override {
    return SubscribeCall::Begin(worlds_, gate_, *context);
  }

  Download* GetMeshes(grpc::CallbackServerContext* context, const v1::DownloadRequest* request) override {
    return Begin(*context, "GetMeshes", *request,
                 [this](uint64_t id) { return MeshBytes(*worlds_.commons().catalog.load(), id); });
  }

  Download* GetClips(grpc::CallbackServerContext* context, const v1::DownloadRequest* request) override {
    return Begin(*context, "GetClips", *request, [this](uint64_t id) { return worlds_.commons().clips.Find(id); });
  }

 private:
  Download* Begin(const grpc::CallbackServerContext& context, std::string_view method,
                  const v1::DownloadRequest& request, Download::Find find) {
    Metrics& metrics = worlds_.commons().metrics;
    absl::Status admission = gate_.Admit(context, kStreamService, method).status();
    if (admission.ok() && request.ids_size() > kMostDownloads)
      admission = metrics.Refuse(Limit::kBatch, fmt::format("a download has at most {} files", kMostDownloads));
    return new Download(admission, method, metrics, request, std::move(find));
  }

  static constexpr int kMostDownloads = 65'536;

  Worlds& worlds_;
  Gate& gate_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeStreamService(Worlds& worlds, Gate& gate) {
  return std::make_unique<StreamService>(worlds, gate);
}

}  // namespace posecast
