#include <algorithm>
#include <utility>

#include "posecast/service/follow_ticks_call.h"
#include "posecast/service/services.h"
#include "posecast/service/world_calls.h"
#include "posecast/v1/control.grpc.pb.h"
#include "posecast/wire/internal/interest_messages.h"
#include "posecast/wire/internal/message_arena.h"
#include "posecast/wire/internal/messages.h"
#include "posecast/wire/internal/query_messages.h"
#include "posecast/wire/internal/try.h"

namespace posecast {
namespace {

using CallContext = grpc::CallbackServerContext;
using Reply = grpc::ServerUnaryReactor;

Reply* Finish(CallContext* context, const absl::Status& status) {
  Reply* reply = context->DefaultReactor();
  reply->Finish(ToGrpc(status));
  return reply;
}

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
      hosted.answers().Keep(call, response.SerializeAsString());
      return absl::OkStatus();
    }
  }
  return Answer(hosted, request, response);
}

// A whole world can be saved only straight after a tick. If the next one will come by itself, the call waits for it.
bool MustWait(HostedWorld& hosted, const v1::SaveRequest& request) {
  return request.character() == 0 && !hosted.info().stepped &&
         (hosted.world().has_waiting_commands() || hosted.world().is_mid_tick());
}
bool MustWait(HostedWorld& /*hosted*/, const auto& /*request*/) { return false; }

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

class ControlService final : public v1::ControlService::CallbackService {
 public:
  ControlService(Worlds& worlds, std::shared_ptr<GraphFolder> folder) : worlds_(worlds), folder_(std::move(folder)) {
    SetMessageAllocatorFor_Step(&step_messages_);
    SetMessageAllocatorFor_SendCommands(&command_messages_);
  }

  Reply* ListGraphs(CallContext* context, const v1::ListGraphsRequest* /*request*/,
                    v1::ListGraphsResponse* response) override {
    for (const GraphInfo& graph : worlds_.catalog().List()) wire::Write(graph, *response->add_graphs());
    return Finish(context, absl::OkStatus());
  }

  Reply* AddGraph(CallContext* context, const v1::AddGraphRequest* request, v1::AddGraphResponse* response) override {
    if (folder_ == nullptr)
      return Finish(context, absl::FailedPreconditionError("this server has no folder to add graphs to"));
    Reply* reply = context->DefaultReactor();
    compiler_.Post([this, reply, request, response] {
      const absl::StatusOr<std::vector<std::string>> warnings = folder_->Add(request->name(), request->json());
      if (warnings.ok()) response->mutable_warnings()->Add(warnings->begin(), warnings->end());
      reply->Finish(ToGrpc(warnings.status()));
    });
    return reply;
  }

  Reply* ListRigs(CallContext* context, const v1::ListRigsRequest* /*request*/,
                  v1::ListRigsResponse* response) override {
    for (const std::string& rig : worlds_.catalog().ListRigs()) response->add_rigs(rig);
    return Finish(context, absl::OkStatus());
  }

  Reply* ListClips(CallContext* context, const v1::ListClipsRequest* request,
                   v1::ListClipsResponse* response) override {
    const graph::Catalog& catalog = worlds_.catalog();
    const absl::StatusOr<const graph::Program*> program =
        request->has_graph() ? catalog.Find(request->graph()) : catalog.FindPlayer(request->rig());
    if (!program.ok()) return Finish(context, program.status());
    for (const RigClip& clip : (*program)->rig->clips) wire::Write(clip.Describe(), *response->add_clips());
    return Finish(context, absl::OkStatus());
  }

  Reply* CreateWorld(CallContext* context, const v1::CreateWorldRequest* request,
                     v1::CreateWorldResponse* /*response*/) override {
    return Finish(context, worlds_.Create(request->world(), wire::Read(*request)));
  }

  Reply* ListWorlds(CallContext* context, const v1::ListWorldsRequest* /*request*/,
                    v1::ListWorldsResponse* response) override {
    for (const WorldInfo& world : worlds_.List()) wire::Write(world, *response->add_worlds());
    return Finish(context, absl::OkStatus());
  }

  Reply* DeleteWorld(CallContext* context, const v1::DeleteWorldRequest* request,
                     v1::DeleteWorldResponse* /*response*/) override {
    return Finish(context, worlds_.Delete(request->world()));
  }

  grpc::ServerWriteReactor<v1::FollowTicksResponse>* FollowTicks(CallContext* /*context*/,
                                                                 const v1::FollowTicksRequest* request) override {
    return new FollowTicksCall(worlds_, *request);
  }

  Reply* Step(CallContext* call, const v1::StepRequest* in, v1::StepResponse* out) override {
    return InWorld(call, in, out);
  }
  Reply* FinishStep(CallContext* call, const v1::FinishStepRequest* in, v1::FinishStepResponse* out) override {
    return InWorld(call, in, out);
  }
  Reply* Spawn(CallContext* call, const v1::SpawnRequest* in, v1::SpawnResponse* out) override {
    return InWorld(call, in, out);
  }
  Reply* Despawn(CallContext* call, const v1::DespawnRequest* in, v1::DespawnResponse* out) override {
    return InWorld(call, in, out);
  }
  Reply* SendCommands(CallContext* call, const v1::SendCommandsRequest* in, v1::SendCommandsResponse* out) override {
    return InWorld(call, in, out);
  }
  Reply* GetCharacter(CallContext* call, const v1::GetCharacterRequest* in, v1::GetCharacterResponse* out) override {
    return InWorld(call, in, out);
  }
  Reply* Explain(CallContext* call, const v1::ExplainRequest* in, v1::ExplainResponse* out) override {
    return InWorld(call, in, out);
  }
  Reply* WriteBlackboard(CallContext* call, const v1::WriteBlackboardRequest* in,
                         v1::WriteBlackboardResponse* out) override {
    return InWorld(call, in, out);
  }
  Reply* GetBlackboard(CallContext* call, const v1::GetBlackboardRequest* in, v1::GetBlackboardResponse* out) override {
    return InWorld(call, in, out);
  }
  Reply* DeleteBlackboard(CallContext* call, const v1::DeleteBlackboardRequest* in,
                          v1::DeleteBlackboardResponse* out) override {
    return InWorld(call, in, out);
  }
  Reply* SetView(CallContext* call, const v1::SetViewRequest* in, v1::SetViewResponse* out) override {
    return InWorld(call, in, out);
  }
  Reply* FindHits(CallContext* call, const v1::FindHitsRequest* in, v1::FindHitsResponse* out) override {
    return InWorld(call, in, out);
  }
  Reply* Locate(CallContext* call, const v1::LocateRequest* in, v1::LocateResponse* out) override {
    return InWorld(call, in, out);
  }
  Reply* SetObstacles(CallContext* call, const v1::SetObstaclesRequest* in, v1::SetObstaclesResponse* out) override {
    return InWorld(call, in, out);
  }
  Reply* Save(CallContext* call, const v1::SaveRequest* in, v1::SaveResponse* out) override {
    return InWorld(call, in, out);
  }
  Reply* Restore(CallContext* call, const v1::RestoreRequest* in, v1::RestoreResponse* out) override {
    return InWorld(call, in, out);
  }
  Reply* HashState(CallContext* call, const v1::HashStateRequest* in, v1::HashStateResponse* out) override {
    return InWorld(call, in, out);
  }

 private:
  // Answers on the world's thread. gRPC keeps a call's messages until then.
  template <typename Request, typename Response>
  Reply* InWorld(CallContext* context, const Request* request, Response* response) {
    const absl::StatusOr<std::shared_ptr<HostedWorld>> found = worlds_.Find(request->world());
    if (!found.ok()) return Finish(context, found.status());
    Reply* reply = context->DefaultReactor();
    HostedWorld* hosted = found->get();
    const auto answer = [=] { reply->Finish(ToGrpc(AnswerOnce(*hosted, *request, *response))); };
    const absl::Status posted =
        hosted->Post([=] { MustWait(*hosted, *request) ? hosted->AfterTick(answer) : answer(); });
    if (!posted.ok()) reply->Finish(ToGrpc(posted));
    return reply;
  }

  Worlds& worlds_;
  std::shared_ptr<GraphFolder> folder_;
  OnArenas<v1::StepRequest, v1::StepResponse> step_messages_;
  OnArenas<v1::SendCommandsRequest, v1::SendCommandsResponse> command_messages_;
  TaskThread compiler_;  // Compiling takes too long for one of gRPC's threads. It stops only after the server has.
};

}  // namespace

std::unique_ptr<grpc::Service> MakeControlService(Worlds& worlds, std::shared_ptr<GraphFolder> folder) {
  return std::make_unique<ControlService>(worlds, std::move(folder));
}

}  // namespace posecast
