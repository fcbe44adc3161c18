// The control service and the stream service. Each of their methods gets the class of call that its `kind` in the proto
// file asks for, so a new method needs no change here.

#include <map>
#include <string>

#include "posecast/service/calls/download_call.h"
#include "posecast/service/calls/follow_ticks_call.h"
#include "posecast/service/calls/raw_service.h"
#include "posecast/service/calls/services.h"
#include "posecast/service/calls/subscribe_call.h"
#include "posecast/service/control/unary_calls.h"
#include "posecast/v1/stream.pb.h"

namespace posecast {
namespace {

// The background threads that the calls share. They are destroyed only after the server has stopped.
struct SharedByCalls {
  SharedByCalls() {
    for (TaskThread* thread : {&compiler, &exporter, &registry}) thread->Start();
  }

  std::atomic<size_t> waiting = 0;  // The number of calls that wait for any of the three threads.
  TaskThread compiler;              // Runs the calls that compile graphs.
  TaskThread exporter;  // Runs the calls that wait for a world to stop. WorldMigrator relies on there being one.
  TaskThread registry;  // Runs the calls that add or remove a world.
};

// Creates the object that handles one incoming call of a method.
using CallFactory = std::shared_ptr<Call> (*)(const CallContext& server, SharedByCalls& shared);

// The CallFactory for a class of call that needs no background thread.
template <typename KindOfCall>
std::shared_ptr<Call> NewCall(const CallContext& server, SharedByCalls& /*shared*/) {
  return std::make_shared<KindOfCall>(server);
}

// The CallFactory for a method that is answered on the background thread `kThread`.
template <typename Request, typename Response, TaskThread SharedByCalls::* kThread>
std::shared_ptr<Call> NewBackgroundCall(const CallContext& server, SharedByCalls& shared) {
  return std::make_shared<BackgroundCall<Request, Response>>(server, shared.*kThread, shared.waiting);
}

// Returns the factory of each method's calls, by the method's name.
std::map<std::string, CallFactory> CallFactories() {
  std::map<std::string, CallFactory> factories;
#define POSECAST_MESSAGES(Name) v1::Name##Request, v1::Name##Response
#define POSECAST_IN_WORLD(Name) factories[#Name] = NewCall<WorldCall<POSECAST_MESSAGES(Name)>>;
#define POSECAST_AT_ONCE(Name) factories[#Name] = NewCall<ServerCall<POSECAST_MESSAGES(Name)>>;
#define POSECAST_ON(thread, Name) factories[#Name] = NewBackgroundCall<POSECAST_MESSAGES(Name), &SharedByCalls::thread>;
#define POSECAST_ON_COMPILER(Name) POSECAST_ON(compiler, Name)
#define POSECAST_ON_EXPORTER(Name) POSECAST_ON(exporter, Name)
#define POSECAST_ON_REGISTRY(Name) POSECAST_ON(registry, Name)
#define POSECAST_OWN_CLASS(Name) factories[#Name] = NewCall<Name##Call>;
  POSECAST_EACH_QUERY(POSECAST_IN_WORLD)
  POSECAST_EACH_WORLD_CALL(POSECAST_IN_WORLD)
  POSECAST_EACH_SERVER_CALL(POSECAST_AT_ONCE)
  POSECAST_EACH_COMPILE_CALL(POSECAST_ON_COMPILER)
  POSECAST_EACH_EXPORT_CALL(POSECAST_ON_EXPORTER)
  POSECAST_EACH_REGISTRY_CALL(POSECAST_ON_REGISTRY)
  POSECAST_EACH_CUSTOM(POSECAST_OWN_CLASS)
  return factories;
}

}  // namespace

std::vector<std::unique_ptr<grpc::Service>> MakeApiServices(const CallContext& server) {
  const auto factories = std::make_shared<const std::map<std::string, CallFactory>>(CallFactories());
  const auto shared = std::make_shared<SharedByCalls>();
  const MakeCall make = [&server, factories, shared](const google::protobuf::MethodDescriptor& method) {
    return factories->at(std::string(method.name()))(server, *shared);
  };
  std::vector<std::unique_ptr<grpc::Service>> services;
  for (const auto* file : {v1::StepRequest::descriptor()->file(), v1::SubscribeRequest::descriptor()->file()})
    services.push_back(MakeService(*file->service(0), make));
  return services;
}

}  // namespace posecast
