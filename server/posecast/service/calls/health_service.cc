// The standard gRPC health service. gRPC has an implementation, but that would let an unauthenticated client make any
// number of calls.

#include "grpc/health/v1/health.pb.h"
#include "posecast/base/status_macros.h"
#include "posecast/service/calls/raw_service.h"
#include "posecast/service/calls/services.h"

namespace posecast {
namespace {

using grpc::health::v1::HealthCheckRequest;
using grpc::health::v1::HealthCheckResponse;

// One call of Check, which answers once, or of Watch, which also answers whenever the server's readiness changes.
class HealthCall final : public Call {
 public:
  HealthCall(const CallContext& server, const std::atomic<bool>& is_ready, bool is_watch)
      : Call(server), is_ready_(is_ready), is_watch_(is_watch) {}

 private:
  HealthCheckResponse::ServingStatus status() const {
    return is_ready_ ? HealthCheckResponse::SERVING : HealthCheckResponse::NOT_SERVING;
  }

  absl::Status OnRequest(grpc::ByteBuffer& bytes) override {
    HealthCheckRequest request;
    POSECAST_TRY(Parse(bytes, request));
    const std::string& service = request.service();
    const bool is_known = service.empty() || service == kControlService || service == kStreamService;
    if (!is_known && !is_watch_) return absl::NotFoundError("this server has no such service");

    HealthCheckResponse response;
    response.set_status(is_known ? status() : HealthCheckResponse::SERVICE_UNKNOWN);
    is_watch_ ? Write(response) : WriteAndEnd(response);
    if (is_known) last_sent_ = response.status();
    return absl::OkStatus();
  }

  void OnPoll() override {
    HealthCheckResponse response;
    response.set_status(status());
    if (last_sent_ != HealthCheckResponse::UNKNOWN && last_sent_.exchange(response.status()) != response.status())
      Write(response);
  }

  const std::atomic<bool>& is_ready_;
  const bool is_watch_;
  // The status that was sent last. It is UNKNOWN until the client has asked about a service that this server has.
  std::atomic<HealthCheckResponse::ServingStatus> last_sent_ = HealthCheckResponse::UNKNOWN;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeHealthService(const CallContext& server, const std::atomic<bool>& is_ready) {
  return MakeService(*HealthCheckRequest::descriptor()->file()->service(0),
                     [&](const google::protobuf::MethodDescriptor& method) {
                       return std::make_shared<HealthCall>(server, is_ready, method.server_streaming());
                     });
}

}  // namespace posecast
