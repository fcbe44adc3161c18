#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "posecast/service/follow_ticks_call.h"
#include "posecast/service/server_calls.h"
#include "posecast/service/services.h"
#include "posecast/service/status.h"
#include "posecast/service/world_calls.h"
#include "posecast/v1/control.grpc.pb.h"
#include "posecast/wire/internal/message_arena.h"
#include "posecast/wire/internal/try.h"

namespace posecast {
namespace {

using CallContext = grpc::CallbackServerContext;
using Reply = grpc::ServerUnaryReactor;

template <typename Request, typename Response>
absl::Status AnswerOnce(HostedWorld& hosted, const Request& request, Response& response) {
  if constexpr (requires { request.call(); }) {
    if (const Answers::Call call{request.call().caller(), request.call().sequence()}; call.caller != 0) {
      POSECAST_ASSIGN(const std::string* earlier, hosted.answers().Find(call));
      if (earlier != nullptr)
        return response.ParseFromString(*earlier)
                   ? absl::OkStatus()
                   : absl::InvalidArgumentError("this id was that of another kind of call");
      POSECAST_TRY(Answer(hosted, request, response));
      hosted.KeepAnswer(call, response.SerializeAsString());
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

template <typename Request, typename Response>
class OnArenas final : public grpc::MessageAllocator<Request, Response> {
 public:
  grpc::MessageHolder<Request, Response>* AllocateMessages() override { return new Messages; }

 private:
  struct Messages final : grpc::MessageHolder<Request, Response> {
    Messages() {
      this->set_request(&arena.Make<Request>());
      this->set_response(&arena.Make<Response>());
    }
    void Release() override { delete this; }

    wire::MessageArena arena;
  };
};

// Ends a call, and counts it.
struct Finisher {
  void operator()(const absl::Status& status) const {
    metrics.CountCall(method, status.code());
    reply->Finish(ToGrpc(status));
  }

  Reply* reply;
  std::string_view method;
  Metrics& metrics;
};

// Every method comes in through Admit, and is then answered by the Answer for its request, on the thread that
// `Where` chooses.
#define POSECAST_METHOD(Name, Where)                                                                              \
  Reply* Name(CallContext* context, const v1::Name##Request* in, v1::Name##Response* out) override {              \
    return Admit(context, #Name, *in,                                                                             \
                 [=, this](const Pass& pass, const Finisher& finish) { return Where(pass, *in, *out, finish); }); \
  }

class ControlService final : public v1::ControlService::CallbackService {
 public:
  ControlService(Worlds& worlds, Gate& gate) : worlds_(worlds), gate_(gate) {
    SetMessageAllocatorFor_Step(&step_messages_);
    SetMessageAllocatorFor_SendCommands(&command_messages_);
    compiler_.Start();
    exporter_.Start();
    registrar_.Start();
  }

  POSECAST_METHOD(ListGraphs, AtOnce)
  POSECAST_METHOD(ListRigs, AtOnce)
  POSECAST_METHOD(ListClips, AtOnce)
  POSECAST_METHOD(ListWorlds, AtOnce)
  POSECAST_METHOD(GetStatus, ForStatus)

  POSECAST_METHOD(AddGraph, Aside)
  POSECAST_METHOD(ReloadAssets, Aside)
  POSECAST_METHOD(CreateWorld, Aside)
  POSECAST_METHOD(DeleteWorld, Aside)
  POSECAST_METHOD(ExportWorld, Aside)
  POSECAST_METHOD(ImportWorld, Aside)
  POSECAST_METHOD(FinishExport, Aside)

  POSECAST_METHOD(Step, InWorld)
  POSECAST_METHOD(FinishStep, InWorld)
  POSECAST_METHOD(Spawn, InWorld)
  POSECAST_METHOD(Despawn, InWorld)
  POSECAST_METHOD(SendCommands, InWorld)
  POSECAST_METHOD(GetCharacter, InWorld)
  POSECAST_METHOD(Explain, InWorld)
  POSECAST_METHOD(WriteBlackboard, InWorld)
  POSECAST_METHOD(GetBlackboard, InWorld)
  POSECAST_METHOD(DeleteBlackboard, InWorld)
  POSECAST_METHOD(SetView, InWorld)
  POSECAST_METHOD(Eject, InWorld)
  POSECAST_METHOD(FindHits, InWorld)
  POSECAST_METHOD(Locate, InWorld)
  POSECAST_METHOD(SetObstacles, InWorld)
  POSECAST_METHOD(SaveSnapshot, InWorld)
  POSECAST_METHOD(LoadSnapshot, InWorld)
  POSECAST_METHOD(HashState, InWorld)

  FollowTicksCall* FollowTicks(CallContext* context, const v1::FollowTicksRequest* request) override {
    return FollowTicksCall::Begin(worlds_, gate_, *context, *request);
  }

 private:
  // `serve` either fails, or sees to it that the call is finished. gRPC keeps its messages until then.
  template <typename Request>
  Reply* Admit(CallContext* context, std::string_view method, const Request& request,
               absl::FunctionRef<absl::Status(const Pass&, const Finisher&)> serve) {
    const std::string* world = nullptr;
    if constexpr (requires { request.world(); }) world = &request.world();
    if (std::is_same_v<Request, v1::GetStatusRequest> && world->empty()) world = nullptr;
    return Admit(context, method, world, EntriesIn(request), serve);
  }

  Reply* Admit(CallContext* context, std::string_view method, const std::string* world, size_t entries,
               absl::FunctionRef<absl::Status(const Pass&, const Finisher&)> serve) {
    Commons& commons = worlds_.commons();
    const Finisher finish{context->DefaultReactor(), method, commons.metrics};
    const absl::Status status = [&] {
      POSECAST_ASSIGN(const Pass pass, gate_.Admit(*context, kControlService, method));
      if (world != nullptr) POSECAST_TRY(pass.CheckWorld(*world));
      if (const size_t most = commons.limits.batch_entries; entries > most)
        return commons.metrics.Refuse(Limit::kBatch, fmt::format("a batch has at most {} entries", most));
      return serve(pass, finish);
    }();
    if (!status.ok()) finish(status);
    return finish.reply;
  }

  absl::Status AtOnce(const Pass& pass, const auto& request, auto& response, const Finisher& finish) {
    finish(Answer(worlds_, *pass.grant, request, response));
    return absl::OkStatus();
  }

  TaskThread& ThreadFor(const v1::AddGraphRequest& /*request*/) { return compiler_; }
  TaskThread& ThreadFor(const v1::ReloadAssetsRequest& /*request*/) { return compiler_; }
  TaskThread& ThreadFor(const v1::ExportWorldRequest& /*request*/) { return exporter_; }
  TaskThread& ThreadFor(const auto& /*request*/) { return registrar_; }

  // For what takes too long for one of gRPC's threads.
  absl::Status Aside(const Pass& pass, const auto& request, auto& response, const Finisher& finish) {
    if (waiting_aside_ >= HostedWorld::kMaxWaitingCalls)
      return worlds_.commons().metrics.Refuse(Limit::kWaitingCalls,
                                              "the server is overloaded: too many calls are waiting");
    ++waiting_aside_;
    ThreadFor(request).Post([this, pass, &request, &response, finish] {
      --waiting_aside_;
      finish(Answer(worlds_, *pass.grant, request, response));
    });
    return absl::OkStatus();
  }

  absl::Status InWorld(const Pass& /*pass*/, const auto& request, auto& response, const Finisher& finish) {
    POSECAST_ASSIGN(const std::shared_ptr<HostedWorld> found, worlds_.Find(request.world()));
    HostedWorld& hosted = *found;
    const auto answer = [&hosted, &request, &response, finish] {
      const absl::Status status = AnswerOnce(hosted, request, response);
      hosted.Commit();
      finish(status);
    };
    return hosted.PostCall([&hosted, &request, finish, answer](const absl::Status& refusal) {
      if (!refusal.ok()) return finish(refusal);
      MustWait(hosted, request) ? hosted.AfterTick(answer) : answer();
    });
  }

  absl::Status ForStatus(const Pass& pass, const v1::GetStatusRequest& request, v1::GetStatusResponse& response,
                         const Finisher& finish) {
    if (request.world().empty()) return AtOnce(pass, request, response, finish);
    POSECAST_ASSIGN(const std::shared_ptr<HostedWorld> found, worlds_.Find(request.world()));
    return found->Post([this, &hosted = *found, &response, finish] { finish(Answer(worlds_, hosted, response)); });
  }

  Worlds& worlds_;
  Gate& gate_;
  OnArenas<v1::StepRequest, v1::StepResponse> step_messages_;
  OnArenas<v1::SendCommandsRequest, v1::SendCommandsResponse> command_messages_;
  std::atomic<size_t> waiting_aside_ = 0;
  // These stop only after the server has.
  TaskThread compiler_;
  TaskThread exporter_;
  TaskThread registrar_;
};

#undef POSECAST_METHOD

}  // namespace

std::unique_ptr<grpc::Service> MakeControlService(Worlds& worlds, Gate& gate) {
  return std::make_unique<ControlService>(worlds, gate);
}

}  // namespace posecast
