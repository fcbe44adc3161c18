#include "posecast/queries/queries.h"

#include "posecast/base/status_macros.h"
#include "posecast/messages/converters.h"
#include "posecast/world/bodies/obstacles.h"
#include "posecast/world/hits/hit_queries.h"
#include "posecast/world/hits/shot_list.h"
#include "posecast/world/world_internals.h"

namespace posecast {

absl::Status Answer(QueryContext context, const v1::GetCharacterRequest& request, v1::GetCharacterResponse& response) {
  POSECAST_ASSIGN(const CharacterState state, context.world.GetCharacter(request.character()));
  wire::Write(state, *response.mutable_character());
  return absl::OkStatus();
}

absl::Status Answer(QueryContext context, const v1::ExplainRequest& request, v1::ExplainResponse& response) {
  POSECAST_ASSIGN(const Explanation explanation, context.world.Explain(request.character()));
  wire::Write(explanation, *response.mutable_explanation());
  return absl::OkStatus();
}

absl::Status Answer(QueryContext context, const v1::GetBlackboardRequest& request,
                    v1::GetBlackboardResponse& response) {
  POSECAST_ASSIGN(const std::vector<SetParameter> values, context.world.GetBlackboard(request.blackboard()));
  wire::WriteAll(values, *response.mutable_values());
  return absl::OkStatus();
}

absl::Status Answer(QueryContext context, const v1::FindHitsRequest& request, v1::FindHitsResponse& response) {
  POSECAST_TRY(context.budget.Begin(request.queries_size()));
  const auto should_continue = [&](size_t hits) { return context.budget.Allows(hits); };
  for (const v1::HitQuery& message : request.queries()) {
    const absl::StatusOr<HitQuery> query = wire::Read(message);
    HitExplanation explanation;
    const absl::StatusOr<std::vector<Hit>> hits =
        query.ok() ? WorldInternals::Of(context.world)
                         .hits()
                         .FindHits(*query, should_continue, request.explain() ? &explanation : nullptr)
                   : query.status();
    POSECAST_TRY(context.budget.Spend(hits.ok() ? hits->size() : 0));
    v1::FindHitsResponse::Answer& answer = *response.add_answers();
    hits.ok() ? wire::WriteAll(*hits, *answer.mutable_hits()) : wire::Write(hits.status(), *answer.mutable_result());
    if (hits.ok() && request.explain()) wire::Write(explanation, *answer.mutable_explanation());
  }
  return absl::OkStatus();
}

absl::Status Answer(QueryContext context, const v1::ListShotsRequest& request, v1::ListShotsResponse& response) {
  const WorldInternals& world = WorldInternals::Of(context.world);
  wire::WriteAll(world.hits().shots().Ask(request.after()), *response.mutable_shots());
  if (!request.obstacles()) return absl::OkStatus();
  for (const auto& [name, obstacle] : world.obstacles().all()) {
    POSECAST_TRY(context.budget.Spend(1 + obstacle->indices.size() / 30));
    wire::Write(*obstacle, *response.add_obstacles());
  }
  return absl::OkStatus();
}

absl::Status Answer(QueryContext context, const v1::LocateRequest& request, v1::LocateResponse& response) {
  POSECAST_TRY(context.budget.Begin(request.queries_size()));
  for (const v1::LocateQuery& message : request.queries()) {
    POSECAST_TRY(context.budget.Spend(message.joints_size() + message.sockets_size()));
    const absl::StatusOr<Location> location = context.world.Locate(wire::Read(message));
    POSECAST_TRY(context.budget.Spend(location.ok() ? location->hitboxes.size() : 0));
    v1::LocateResponse::Answer& answer = *response.add_answers();
    location.ok() ? wire::Write(*location, *answer.mutable_location())
                  : wire::Write(location.status(), *answer.mutable_result());
  }
  return absl::OkStatus();
}

absl::Status Answer(QueryContext context, const v1::HashStateRequest& request, v1::HashStateResponse& response) {
  const World& world = context.world;
  POSECAST_ASSIGN(const uint64_t hash, request.character() == 0 ? world.Hash() : world.Hash(request.character()));
  response.set_tick(world.tick());
  response.set_hash(hash);
  return absl::OkStatus();
}

absl::Status AnswerAnyQuery(QueryContext context, const google::protobuf::Message& request,
                            google::protobuf::Message& response) {
#define POSECAST_ANSWER_IF(Name)                                  \
  if (request.GetDescriptor() == v1::Name##Request::descriptor()) \
    return Answer(context, static_cast<const v1::Name##Request&>(request), static_cast<v1::Name##Response&>(response));
  POSECAST_EACH_QUERY(POSECAST_ANSWER_IF)
#undef POSECAST_ANSWER_IF
  return absl::FailedPreconditionError("only a world on a server answers this request");
}

}  // namespace posecast
