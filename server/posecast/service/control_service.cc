#include <algorithm>
#include <map>
#include <utility>

#include <fmt/core.h>

#include "posecast/base/status_macros.h"
#include "posecast/messages/message_arena.h"
#include "posecast/service/calls/follow_ticks_call.h"
#include "posecast/service/calls/raw_service.h"
#include "posecast/service/calls/services.h"
#include "posecast/service/server_calls.h"
#include "posecast/service/world_calls.h"

namespace posecast {
namespace {

template <typename Request, typename Response>
absl::Status AnswerOnce(HostedWorld& hosted, const Request& request, Response& response) {
  if constexpr (requires { request.call(); }) {
    if (const IdempotencyCache::CallId call{request.call().caller(), request.call().sequence()}; call.caller != 0) {
      POSECAST_ASSIGN(const std::string* earlier, hosted.clients().responses().Find(call));
      if (earlier != nullptr)
        return response.ParseFromString(*earlier)
                   ? absl::OkStatus()
                   : absl::InvalidArgumentError("this id was that of another kind of call");
      POSECAST_TRY(Answer(hosted, request, response));
      hosted.clients().StoreResponse(call, response.SerializeAsString());
      return absl::OkStatus();
    }
  }
  return Answer(hosted, request, response);
}

// A whole world can be saved only straight after a tick. If the next one will come by itself, the call waits for it.
bool MustWait(HostedWorld& hosted, const v1::SaveSnapshotRequest& request) {
  return request.character() == 0 && !hosted.is_stepped() &&
         (hosted.world().has_waiting_commands() || hosted.world().is_mid_tick());
}
bool MustWait(HostedWorld& /*hosted*/, const auto& /*request*/) { return false; }

size_t EntriesIn(const v1::SpawnRequest& request) { return request.characters_size(); }
size_t EntriesIn(const v1::DespawnRequest& request) { return request.characters_size(); }
size_t EntriesIn(const v1::SendCommandsRequest& request) {
  return request.characters_size() + request.inputs().characters_size();
}
size_t EntriesIn(const v1::StepRequest& request) {
  return request.spawns_size() + request.inputs().characters_size() + request.commands_size() + request.despawns_size();
}
size_t EntriesIn(const v1::FinishStepRequest& request) { return request.corrections_size(); }
size_t EntriesIn(const v1::FindHitsRequest& request) { return request.queries_size(); }
size_t EntriesIn(const v1::LocateRequest& request) { return request.queries_size(); }
size_t EntriesIn(const auto& /*request*/) { return 0; }

// The threads for what takes too long for one of gRPC's. They stop only after the server has.
struct SideThreads {
  SideThreads() {
    for (TaskThread* thread : {&compiler, &exporter, &registrar}) thread->Start();
  }

  TaskThread& For(const v1::AddGraphRequest& /*request*/) { return compiler; }
  TaskThread& For(const v1::ReloadAssetsRequest& /*request*/) { return compiler; }
  TaskThread& For(const v1::ExportWorldRequest& /*request*/) { return exporter; }
  TaskThread& For(const auto& /*request*/) { return registrar; }

  std::atomic<size_t> waiting = 0;
  TaskThread compiler;
  TaskThread exporter;
  TaskThread registrar;
};

// Which thread answers a call.
enum class Where : uint8_t { kAtOnce, kAside, kInWorld, kForStatus };

// A call with one request and one response. The overload of Answer() for its request's type fills in the response.
template <typename Request, typename Response, Where kWhere>
class UnaryCall final : public Call {
 public:
  UnaryCall(const CallContext& server, SideThreads& side_threads) : Call(server), side_threads_(side_threads) {}

 private:
  absl::Status OnRequest(grpc::ByteBuffer& bytes) override {
    POSECAST_TRY(Parse(bytes, request_));
    if (const size_t most = context().limits.batch_entries; EntriesIn(request_) > most)
      return context().metrics.Refuse(Limit::kBatch, fmt::format("a batch has at most {} entries", most));
    if constexpr (kWhere == Where::kAtOnce) return AtOnce();
    if constexpr (kWhere == Where::kAside) return Aside();
    if constexpr (kWhere == Where::kInWorld) return InWorld();
    if constexpr (kWhere == Where::kForStatus) return request_.world().empty() ? AtOnce() : StatusOfWorld();
  }

  void Reply(const absl::Status& status) { status.ok() ? WriteAndEnd(response_) : End(status); }

  absl::Status AtOnce() {
    Reply(Answer(server().host, *admission().grant, request_, response_));
    return absl::OkStatus();
  }

  absl::Status Aside() {
    if (side_threads_.waiting >= WorldThread::kMaxWaitingCalls)
      return context().metrics.Refuse(Limit::kWaitingCalls, "the server is overloaded: too many calls are waiting");
    ++side_threads_.waiting;
    side_threads_.For(request_).Post([this, self = shared_from_this()] {
      --side_threads_.waiting;
      AtOnce().IgnoreError();
    });
    return absl::OkStatus();
  }

  absl::Status InWorld() {
    POSECAST_ASSIGN(const std::shared_ptr<HostedWorld> found, server().host.worlds().Find(request_.world()));
    HostedWorld& hosted = *found;
    const auto answer = [this, self = shared_from_this(), &hosted] {
      const absl::Status status = AnswerOnce(hosted, request_, response_);
      hosted.Commit();
      Reply(status);
    };
    return hosted.PostCall([this, &hosted, answer](const absl::Status& refusal) {
      if (!refusal.ok()) return End(refusal);
      MustWait(hosted, request_) ? hosted.AfterTick(answer) : answer();
    });
  }

  absl::Status StatusOfWorld() {
    POSECAST_ASSIGN(const std::shared_ptr<HostedWorld> found, server().host.worlds().Find(request_.world()));
    return found->Post(
        [this, self = shared_from_this(), &hosted = *found] { Reply(Answer(server().host, hosted, response_)); });
  }

  SideThreads& side_threads_;
  wire::MessageArena arena_;
  Request& request_ = arena_.Make<Request>();
  Response& response_ = arena_.Make<Response>();
};

using MakeControlCall = std::shared_ptr<Call> (*)(const CallContext& server, SideThreads& side_threads);

template <typename Request, typename Response, Where kWhere>
std::shared_ptr<Call> MakeUnaryCall(const CallContext& server, SideThreads& side_threads) {
  return std::make_shared<UnaryCall<Request, Response, kWhere>>(server, side_threads);
}

std::shared_ptr<Call> MakeFollowTicksCall(const CallContext& server, SideThreads& /*side_threads*/) {
  return std::make_shared<FollowTicksCall>(server);
}

std::map<std::string, MakeControlCall, std::less<>> ControlMethods() {
#define POSECAST_METHOD(Name, where) {#Name, MakeUnaryCall<v1::Name##Request, v1::Name##Response, Where::where>}
  return {
      POSECAST_METHOD(ListGraphs, kAtOnce),     POSECAST_METHOD(ListRigs, kAtOnce),
      POSECAST_METHOD(ListClips, kAtOnce),      POSECAST_METHOD(ListWorlds, kAtOnce),
      POSECAST_METHOD(GetStatus, kForStatus),   POSECAST_METHOD(AddGraph, kAside),
      POSECAST_METHOD(ReloadAssets, kAside),    POSECAST_METHOD(CreateWorld, kAside),
      POSECAST_METHOD(DeleteWorld, kAside),     POSECAST_METHOD(ExportWorld, kAside),
      POSECAST_METHOD(ImportWorld, kAside),     POSECAST_METHOD(FinishExport, kAside),
      POSECAST_METHOD(Step, kInWorld),          POSECAST_METHOD(FinishStep, kInWorld),
      POSECAST_METHOD(Spawn, kInWorld),         POSECAST_METHOD(Despawn, kInWorld),
      POSECAST_METHOD(SendCommands, kInWorld),  POSECAST_METHOD(GetCharacter, kInWorld),
      POSECAST_METHOD(Explain, kInWorld),       POSECAST_METHOD(WriteBlackboard, kInWorld),
      POSECAST_METHOD(GetBlackboard, kInWorld), POSECAST_METHOD(DeleteBlackboard, kInWorld),
      POSECAST_METHOD(SetView, kInWorld),       POSECAST_METHOD(Eject, kInWorld),
      POSECAST_METHOD(FindHits, kInWorld),      POSECAST_METHOD(Locate, kInWorld),
      POSECAST_METHOD(SetObstacles, kInWorld),  POSECAST_METHOD(SaveSnapshot, kInWorld),
      POSECAST_METHOD(LoadSnapshot, kInWorld),  POSECAST_METHOD(HashState, kInWorld),
      {"FollowTicks", MakeFollowTicksCall},
  };
#undef POSECAST_METHOD
}

}  // namespace

std::unique_ptr<grpc::Service> MakeControlService(const CallContext& server) {
  const auto methods = std::make_shared<const std::map<std::string, MakeControlCall, std::less<>>>(ControlMethods());
  const auto side_threads = std::make_shared<SideThreads>();
  return MakeService(*v1::StepRequest::descriptor()->file()->service(0),
                     [&server, methods, side_threads](const google::protobuf::MethodDescriptor& method) {
                       return methods->at(std::string(method.name()))(server, *side_threads);
                     });
}

}  // namespace posecast
