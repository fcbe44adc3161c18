#include <algorithm>
#include <numeric>
#include <utility>

#include "posecast/service/services.h"
#include "posecast/v1/control.grpc.pb.h"
#include "posecast/wire/internal/interest_messages.h"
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

// All of one character's entries of a batch, as one.
absl::Status SendTogether(World& world, const v1::SendCommandsRequest& request, std::span<const int> entries) {
  std::vector<Command> commands;
  for (const int entry : entries) {
    for (const v1::Command& command : request.characters(entry).commands()) {
      POSECAST_ASSIGN(commands.emplace_back(), wire::Read(command));
    }
  }
  return world.Send(request.characters(entries.front()).character(), commands);
}

void SendBatch(World& world, const v1::SendCommandsRequest& request, v1::SendCommandsResponse& response) {
  const auto character_of = [&](int entry) { return request.characters(entry).character(); };
  std::vector<int> entries(request.characters_size());
  std::iota(entries.begin(), entries.end(), 0);
  std::ranges::stable_sort(entries, {}, character_of);
  for (size_t i = 0; i < entries.size(); ++i) response.add_results();

  for (auto first = entries.begin(); first != entries.end();) {
    const auto end =
        std::find_if(first, entries.end(), [&](int entry) { return character_of(entry) != character_of(*first); });
    const absl::Status status = SendTogether(world, request, {first, end});
    for (; first != end; ++first) wire::Write(status, *response.mutable_results(*first));
  }
}

class ControlService final : public v1::ControlService::CallbackService {
 public:
  ControlService(Worlds& worlds, std::shared_ptr<GraphFolder> folder) : worlds_(worlds), folder_(std::move(folder)) {}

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

  Reply* Step(CallContext* context, const v1::StepRequest* request, v1::StepResponse* response) override {
    return InWorld(context, request->world(), [=](HostedWorld& hosted) {
      if (!hosted.info().stepped) {
        return absl::FailedPreconditionError("this world runs on its own clock; create it with 'stepped' to step it");
      }
      hosted.Tick();
      response->set_tick(hosted.world().tick());
      return absl::OkStatus();
    });
  }

  Reply* Spawn(CallContext* context, const v1::SpawnRequest* request, v1::SpawnResponse* response) override {
    return InWorld(context, request->world(), [=](HostedWorld& hosted) {
      for (const v1::NewCharacter& message : request->characters()) {
        const absl::StatusOr<NewCharacter> character = wire::Read(message);
        const absl::StatusOr<CharacterId> id = character.ok() ? hosted.world().Spawn(*character) : character.status();
        wire::Write(id.status(), *response->add_results());
        response->add_characters(id.value_or(0));
      }
      return absl::OkStatus();
    });
  }

  Reply* Despawn(CallContext* context, const v1::DespawnRequest* request, v1::DespawnResponse* response) override {
    return InWorld(context, request->world(), [=](HostedWorld& hosted) {
      for (const CharacterId id : request->characters())
        wire::Write(hosted.world().Despawn(id), *response->add_results());
      return absl::OkStatus();
    });
  }

  Reply* SendCommands(CallContext* context, const v1::SendCommandsRequest* request,
                      v1::SendCommandsResponse* response) override {
    return InWorld(context, request->world(), [=](HostedWorld& hosted) {
      SendBatch(hosted.world(), *request, *response);
      return absl::OkStatus();
    });
  }

  Reply* GetCharacter(CallContext* context, const v1::GetCharacterRequest* request,
                      v1::GetCharacterResponse* response) override {
    return InWorld(context, request->world(), [=](HostedWorld& hosted) {
      const absl::StatusOr<CharacterState> state = hosted.world().Get(request->character());
      if (state.ok()) wire::Write(*state, *response->mutable_character());
      return state.status();
    });
  }

  Reply* Explain(CallContext* context, const v1::ExplainRequest* request, v1::ExplainResponse* response) override {
    return InWorld(context, request->world(), [=](HostedWorld& hosted) {
      const absl::StatusOr<Explanation> explanation = hosted.world().Explain(request->character());
      if (explanation.ok()) wire::Write(*explanation, *response->mutable_explanation());
      return explanation.status();
    });
  }

  Reply* WriteBlackboard(CallContext* context, const v1::WriteBlackboardRequest* request,
                         v1::WriteBlackboardResponse* /*response*/) override {
    return InWorld(context, request->world(), [=](HostedWorld& hosted) {
      const absl::StatusOr<std::vector<SetParameter>> values = wire::Read(request->values());
      return values.ok() ? hosted.world().WriteBlackboard(request->blackboard(), *values) : values.status();
    });
  }

  Reply* GetBlackboard(CallContext* context, const v1::GetBlackboardRequest* request,
                       v1::GetBlackboardResponse* response) override {
    return InWorld(context, request->world(), [=](HostedWorld& hosted) {
      const absl::StatusOr<std::vector<SetParameter>> values = hosted.world().GetBlackboard(request->blackboard());
      if (values.ok()) wire::Write(*values, *response->mutable_values());
      return values.status();
    });
  }

  Reply* DeleteBlackboard(CallContext* context, const v1::DeleteBlackboardRequest* request,
                          v1::DeleteBlackboardResponse* /*response*/) override {
    return InWorld(context, request->world(),
                   [=](HostedWorld& hosted) { return hosted.world().DeleteBlackboard(request->blackboard()); });
  }

  Reply* SetView(CallContext* context, const v1::SetViewRequest* request, v1::SetViewResponse* /*response*/) override {
    return InWorld(context, request->world(), [=](HostedWorld& hosted) {
      return hosted.broadcast().SetRule(request->subscriber(),
                                        wire::IfSet(request->has_rule(), wire::Read(request->rule())));
    });
  }

 private:
  // Runs `work` on the world's thread, and answers from there. gRPC keeps a call's messages until it is answered.
  Reply* InWorld(CallContext* context, const std::string& name, std::function<absl::Status(HostedWorld&)> work) {
    const absl::StatusOr<std::shared_ptr<HostedWorld>> found = worlds_.Find(name);
    if (!found.ok()) return Finish(context, found.status());
    Reply* reply = context->DefaultReactor();
    HostedWorld* hosted = found->get();
    const absl::Status posted =
        hosted->Post([=, own_work = std::move(work)] { reply->Finish(ToGrpc(own_work(*hosted))); });
    if (!posted.ok()) reply->Finish(ToGrpc(posted));
    return reply;
  }

  Worlds& worlds_;
  std::shared_ptr<GraphFolder> folder_;
  TaskThread compiler_;  // Compiling takes too long for one of gRPC's threads. It stops only after the server has.
};

}  // namespace

std::unique_ptr<grpc::Service> MakeControlService(Worlds& worlds, std::shared_ptr<GraphFolder> folder) {
  return std::make_unique<ControlService>(worlds, std::move(folder));
}

}  // namespace posecast
