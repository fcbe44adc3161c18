// gRPC's standard health service. gRPC has its own, but that would let a stranger make any number of calls.

#include "grpc/health/v1/health.pb.h"
#include "posecast/base/status_macros.h"
#include "posecast/service/services.h"

namespace posecast {
namespace {

using grpc::health::v1::HealthCheckRequest;
using grpc::health::v1::HealthCheckResponse;

class HealthCall final : public Call {
 public:
  HealthCall(const CallContext& server, const std::atomic<bool>& is_ready, bool watches)
      : Call(server), is_ready_(is_ready), watches_(watches) {}

 private:
  HealthCheckResponse::ServingStatus status() const {
    return is_ready_ ? HealthCheckResponse::SERVING : HealthCheckResponse::NOT_SERVING;
  }

  absl::Status OnRequest(grpc::ByteBuffer& bytes) override {
    HealthCheckRequest request;
    POSECAST_TRY(Parse(bytes, request));
    const std::string& service = request.service();
    const bool is_known = service.empty() || service == kControlService || service == kStreamService;
    if (!is_known && !watches_) return absl::NotFoundError("this server has no such service");

    HealthCheckResponse response;
    response.set_status(is_known ? status() : HealthCheckResponse::SERVICE_UNKNOWN);
    watches_ ? Write(response) : WriteAndEnd(response);
    if (is_known) told_ = response.status();
    return absl::OkStatus();
  }

  void OnPoll() override {
    HealthCheckResponse response;
    response.set_status(status());
    if (told_ != HealthCheckResponse::UNKNOWN && told_.exchange(response.status()) != response.status())
      Write(response);
  }

  const std::atomic<bool>& is_ready_;
  const bool watches_;
  std::atomic<HealthCheckResponse::ServingStatus> told_ = HealthCheckResponse::UNKNOWN;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeHealthService(const CallContext& server, const std::atomic<bool>& is_ready) {
  return MakeService(*HealthCheckRequest::descriptor()->file()->service(0),
                     [&](const google::protobuf::MethodDescriptor& method) {
                       return std::make_shared<HealthCall>(server, is_ready, method.server_streaming());
                     });
}

}  // namespace posecast
