#include "posecast/service/calls/raw_service.h"

#include <list>
#include <string>

#include <fmt/core.h>
#include <grpcpp/impl/codegen/server_callback_handlers.h>

namespace posecast {
namespace {

// A service whose methods are all streams of raw bytes in both directions.
class RawService final : public grpc::Service {
 public:
  RawService(const google::protobuf::ServiceDescriptor& type, const MakeCall& make) {
    using grpc::ByteBuffer;
    const std::string_view service = type.full_name();
    for (int i = 0; i < type.method_count(); ++i) {
      const google::protobuf::MethodDescriptor* method = type.method(i);
      const std::string name(method->name());
      const Rule* rule = RuleFor(service, name);
      if (rule == nullptr) continue;
      const std::string& path = paths_.emplace_back(fmt::format("/{}/{}", service, name));
      // This registers the method in the same way as the code that gRPC generates.
      AddMethod(new grpc::internal::RpcServiceMethod(path.c_str(), grpc::internal::RpcMethod::BIDI_STREAMING, nullptr));
      MarkMethodRawCallback(static_cast<int>(paths_.size() - 1),
                            new grpc::internal::CallbackBidiHandler<ByteBuffer, ByteBuffer>(
                                [make, method, rule](grpc::CallbackServerContext* context) {
                                  const std::shared_ptr<Call> call = make(*method);
                                  call->Begin(*context, *rule);
                                  return call.get();
                                }));
    }
  }

 private:
  std::list<std::string> paths_;  // gRPC keeps pointers into these strings, so they must never move.
};

}  // namespace

std::unique_ptr<grpc::Service> MakeService(const google::protobuf::ServiceDescriptor& type, const MakeCall& make) {
  return std::make_unique<RawService>(type, make);
}

}  // namespace posecast
