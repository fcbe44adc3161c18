// The control service. It gives each method of control.proto the class of call that the method's kind asks for.

#include <functional>
#include <map>

#include "posecast/service/control/unary_calls.h"
#include "posecast/service/calls/follow_ticks_call.h"
#include "posecast/service/calls/raw_service.h"
#include "posecast/service/calls/services.h"

namespace posecast {
namespace {

// The threads for the calls that take too long for one of gRPC's. They stop only after the server has.
struct BackgroundThreads {
  BackgroundThreads() {
    for (TaskThread* thread : {&compiler, &exporter, &registry}) thread->Start();
  }

  std::atomic<size_t> waiting = 0;  // The number of calls that wait for any of the three.
  TaskThread compiler;
  TaskThread exporter;
  TaskThread registry;
};

using CallFactory = std::shared_ptr<Call> (*)(const CallContext& server, BackgroundThreads& threads);

template <typename KindOfCall>
std::shared_ptr<Call> NewCall(const CallContext& server, BackgroundThreads& /*threads*/) {
  return std::make_shared<KindOfCall>(server);
}

template <typename Request, typename Response, TaskThread BackgroundThreads::* kThread>
std::shared_ptr<Call> NewBackgroundCall(const CallContext& server, BackgroundThreads& threads) {
  return std::make_shared<BackgroundCall<Request, Response>>(server, threads.*kThread, threads.waiting);
}

// Returns the factory of each method's calls, by the method's name.
std::map<std::string, CallFactory> CallFactories() {
  std::map<std::string, CallFactory> factories;
#define POSECAST_MESSAGES(Name) v1::Name##Request, v1::Name##Response
#define POSECAST_IN_WORLD(Name) factories[#Name] = NewCall<WorldCall<POSECAST_MESSAGES(Name)>>;
#define POSECAST_AT_ONCE(Name) factories[#Name] = NewCall<ServerCall<POSECAST_MESSAGES(Name)>>;
#define POSECAST_ON(thread, Name) \
  factories[#Name] = NewBackgroundCall<POSECAST_MESSAGES(Name), &BackgroundThreads::thread>;
#define POSECAST_ON_COMPILER(Name) POSECAST_ON(compiler, Name)
#define POSECAST_ON_EXPORTER(Name) POSECAST_ON(exporter, Name)
#define POSECAST_ON_REGISTRY(Name) POSECAST_ON(registry, Name)
  POSECAST_EACH_QUERY(POSECAST_IN_WORLD)
  POSECAST_EACH_WORLD_CALL(POSECAST_IN_WORLD)
  POSECAST_EACH_SERVER_CALL(POSECAST_AT_ONCE)
  POSECAST_EACH_COMPILE_CALL(POSECAST_ON_COMPILER)
  POSECAST_EACH_EXPORT_CALL(POSECAST_ON_EXPORTER)
  POSECAST_EACH_REGISTRY_CALL(POSECAST_ON_REGISTRY)
  factories["FollowTicks"] = NewCall<FollowTicksCall>;
  factories["GetStatus"] = NewCall<GetStatusCall>;
  return factories;
}

}  // namespace

std::unique_ptr<grpc::Service> MakeControlService(const CallContext& server) {
  const auto factories = std::make_shared<const std::map<std::string, CallFactory>>(CallFactories());
  const auto threads = std::make_shared<BackgroundThreads>();
  return MakeService(*v1::StepRequest::descriptor()->file()->service(0),
                     [&server, factories, threads](const google::protobuf::MethodDescriptor& method) {
                       return factories->at(std::string(method.name()))(server, *threads);
                     });
}

}  // namespace posecast
