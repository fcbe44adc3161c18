// Refuses the calls of methods that the server does not have.

#include "posecast/service/calls/services.h"

namespace posecast {
namespace {

// A call of an unknown method. AdmissionControl refuses it before its request is read, so OnRequest() never runs.
class UnknownCall final : public Call {
 public:
  using Call::Call;

 private:
  absl::Status OnRequest(grpc::ByteBuffer& /*bytes*/) override { return absl::UnimplementedError(""); }
};

// gRPC gives this service every call that no other service has registered.
class UnknownMethodService final : public grpc::CallbackGenericService {
 public:
  explicit UnknownMethodService(const CallContext& server) : server_(server) {}

  grpc::ServerGenericBidiReactor* CreateReactor(grpc::GenericCallbackServerContext* context) override {
    const auto call = std::make_shared<UnknownCall>(server_);
    call->Begin(*context, kUnknownMethod);
    return call.get();
  }

 private:
  const CallContext& server_;
};

}  // namespace

std::unique_ptr<grpc::CallbackGenericService> MakeUnknownMethodService(const CallContext& server) {
  return std::make_unique<UnknownMethodService>(server);
}

}  // namespace posecast
