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

// It deletes itself.
class DownloadCall final : public grpc::ServerWriteReactor<v1::DownloadResponse> {
 public:
  DownloadCall(const absl::Status& admission, Commons& commons, const v1::DownloadRequest& request)
      : commons_(commons), request_(request) {
    response_.set_is_last(true);
    admission.ok() ? OnWriteDone(true) : End(admission);
  }

  void OnWriteDone(bool ok) override {
    if (!ok) return End(absl::CancelledError());
    if (response_.is_last()) {
      if (next_ == request_.meshes_size() + request_.clips_size()) return End(absl::OkStatus());
      absl::StatusOr<std::string> bytes = Find(next_++);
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
    commons_.metrics.CountCall("Download", status.code());
    Finish(ToGrpc(status));
  }

  absl::StatusOr<std::string> Find(int index) const {
    if (index < request_.meshes_size()) return MeshBytes(*commons_.catalog.Get(), request_.meshes(index));
    return commons_.clips.Find(request_.clips(index - request_.meshes_size()));
  }

  Commons& commons_;
  const v1::DownloadRequest& request_;
  int next_ = 0;
  std::string bytes_;
  size_t sent_ = 0;
  v1::DownloadResponse response_;
};

class StreamService final : public v1::StreamService::WithRawCallbackMethod_Subscribe<
                                v1::StreamService::WithCallbackMethod_Download<v1::StreamService::Service>> {
 public:
  StreamService(Worlds& worlds, Gate& gate) : worlds_(worlds), gate_(gate) {}

  SubscribeCall* Subscribe(grpc::CallbackServerContext* context) override {
    return SubscribeCall::Begin(worlds_, gate_, *context);
  }

  DownloadCall* Download(grpc::CallbackServerContext* context, const v1::DownloadRequest* request) override {
    Commons& commons = worlds_.commons();
    absl::Status admission = gate_.Admit(*context, kStreamService, "Download").status();
    if (admission.ok() && request->meshes_size() + request->clips_size() > kMostDownloads)
      admission = commons.metrics.Refuse(Limit::kBatch, fmt::format("a download has at most {} files", kMostDownloads));
    return new DownloadCall(admission, commons, *request);
  }

 private:
  static constexpr int kMostDownloads = 65'536;

  Worlds& worlds_;
  Gate& gate_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeStreamService(Worlds& worlds, Gate& gate) {
  return std::make_unique<StreamService>(worlds, gate);
}

}  // namespace posecast
