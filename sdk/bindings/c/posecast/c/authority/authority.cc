#include "posecast/c/authority/authority.h"

#include <algorithm>

#include "posecast/base/status_macros.h"
#include "posecast/c/authority/queries.h"
#include "posecast/c/authority/requests.h"
#include "posecast/c/internal/calls.h"
#include "posecast/c/internal/inputs.h"
#include "posecast/json/message_reader.h"
#include "posecast/json/message_writer.h"
#include "posecast/v1/control.pb.h"

namespace posecast::c {
namespace {

// Reads a caller's queries, and has `ask` answer those that are well formed, as one batch. Returns each query's answer,
// or why it has none. `axes` converts from the caller's axes to Posecast's.
template <typename Query, typename Answer, typename Given, typename Ask>
absl::StatusOr<std::vector<absl::StatusOr<Answer>>> AskEach(const Given* first, size_t count, const Axes& axes,
                                                            const Ask& ask) {
  POSECAST_ASSIGN(const std::vector<Given> given, ReadSizedArray(first, count, "queries"));
  std::vector<absl::StatusOr<Answer>> answers(count);
  std::vector<Query> batch;
  std::vector<size_t> indices;
  for (size_t i = 0; i < count; ++i) {
    if (absl::StatusOr<Query> query = Read(given[i], axes); query.ok()) {
      batch.push_back(*std::move(query));
      indices.push_back(i);
    } else {
      answers[i] = query.status();
    }
  }
  if (batch.empty()) return answers;
  POSECAST_ASSIGN(std::vector<absl::StatusOr<Answer>> asked, ask(batch));
  for (size_t i = 0; i < indices.size(); ++i) answers[indices[i]] = std::move(asked.at(i));
  return answers;
}

}  // namespace

posecast_code Authority::Graphs(Authority* self, posecast_list* graphs) {
  return Call({self, graphs}, [&]() -> absl::Status {
    POSECAST_ASSIGN(std::vector<GraphInfo> listed, self->OnListGraphs());
    *graphs = self->graphs_.Update(std::move(listed));
    return absl::OkStatus();
  });
}

posecast_code Authority::Parameters(Authority* self, const char* graph, posecast_list* parameters) {
  return Call({self, graph, parameters}, [&]() -> absl::Status {
    POSECAST_ASSIGN(const std::vector<GraphInfo> listed, self->OnListGraphs());
    const auto found = std::ranges::find(listed, graph, &GraphInfo::name);
    if (found == listed.end()) return absl::NotFoundError("there is no graph '" + TextOf(graph) + "'");
    *parameters = static_cast<const posecast_graph*>(self->graph_of_parameters_.Update({*found}).items)->parameters;
    return absl::OkStatus();
  });
}

posecast_code Authority::AddGraph(Authority* self, const char* name, const char* json, posecast_list* warnings) {
  return Call({self, name, json, warnings}, [&]() -> absl::Status {
    POSECAST_ASSIGN(self->warnings_, self->OnAddGraph(name, json));
    *warnings = ListNames(self->warnings_, self->warning_views_);
    return absl::OkStatus();
  });
}

posecast_code Authority::Spawn(Authority* self, const posecast_new_character* character, uint64_t* id) {
  return Call({self, character, id}, [&]() -> absl::Status {
    POSECAST_ASSIGN(const NewCharacter read, Read(character, self->axes_.Inverse()));
    POSECAST_ASSIGN(*id, self->OnSpawn(read));
    return absl::OkStatus();
  });
}

posecast_code Authority::Despawn(Authority* self, uint64_t character) {
  return Call({self}, [&] { return self->OnDespawn(character); });
}

absl::StatusOr<std::vector<absl::Status>> Authority::SendAll(std::span<const posecast_command> commands) {
  const Axes inward = axes_.Inverse();
  std::vector<absl::Status> results(commands.size());
  std::vector<CharacterCommands> batch;
  std::vector<std::span<absl::Status>> results_of_runs;
  for (size_t first = 0, end = 0; first < commands.size(); first = end) {
    CharacterCommands run{commands[first].character, {}, commands[first].tick};
    absl::Status status;
    for (; end < commands.size() && commands[end].character == run.character && commands[end].tick == run.tick; ++end) {
      absl::StatusOr<Command> command = Read(commands[end], inward);
      status.Update(command.status());
      if (command.ok()) run.commands.push_back(*std::move(command));
    }
    const std::span<absl::Status> own = std::span(results).subspan(first, end - first);
    std::ranges::fill(own, status);
    if (!status.ok()) continue;
    batch.push_back(std::move(run));
    results_of_runs.push_back(own);
  }
  if (batch.empty()) return results;
  POSECAST_ASSIGN(const std::vector<absl::Status> sent, OnSend(batch));
  for (size_t i = 0; i < batch.size(); ++i) std::ranges::fill(results_of_runs[i], sent.at(i));
  return results;
}

posecast_code Authority::Send(Authority* self, const posecast_command* commands, size_t count, posecast_code* codes) {
  return Call({self}, [&]() -> absl::Status {
    POSECAST_ASSIGN(const std::vector<posecast_command> read, ReadCommands(commands, count));
    const absl::StatusOr<std::vector<absl::Status>> results = self->SendAll(read);
    absl::Status first_failure;
    for (size_t i = 0; i < count; ++i) {
      const absl::Status& result = results.ok() ? (*results)[i] : results.status();
      if (codes != nullptr) codes[i] = static_cast<posecast_code>(result.code());
      first_failure.Update(result);
    }
    return first_failure;
  });
}

posecast_code Authority::WriteBlackboard(Authority* self, const char* blackboard, const posecast_command* values,
                                         size_t count) {
  return Call({self, blackboard}, [&]() -> absl::Status {
    POSECAST_ASSIGN(const std::vector<SetParameter> read, ReadValues(values, count, self->axes_.Inverse()));
    return self->OnWriteBlackboard(blackboard, read);
  });
}

posecast_code Authority::ReadBlackboard(Authority* self, const char* blackboard, posecast_list* values) {
  return Call({self, blackboard, values}, [&]() -> absl::Status {
    POSECAST_ASSIGN(std::vector<SetParameter> got, self->OnReadBlackboard(blackboard));
    *values = self->blackboard_.Update(std::move(got), self->axes_);
    return absl::OkStatus();
  });
}

posecast_code Authority::DeleteBlackboard(Authority* self, const char* blackboard) {
  return Call({self, blackboard}, [&] { return self->OnDeleteBlackboard(blackboard); });
}

posecast_code Authority::SetObstacles(Authority* self, const posecast_obstacle* obstacles, size_t count,
                                      const char* const* removed, size_t removed_count) {
  return Call({self}, [&]() -> absl::Status {
    POSECAST_ASSIGN(const std::vector<posecast_obstacle> given, ReadSizedArray(obstacles, count, "obstacles"));
    POSECAST_ASSIGN(const std::vector<std::string> names, ReadNames(removed, removed_count, "names to remove"));
    std::vector<Obstacle> read;
    for (const posecast_obstacle& obstacle : given) {
      POSECAST_ASSIGN(read.emplace_back(), Read(obstacle, self->axes_.Inverse()));
    }
    return self->OnSetObstacles(read, names);
  });
}

posecast_code Authority::Step(Authority* self, const posecast_report** report) {
  return Call({self, report}, [&]() -> absl::Status {
    POSECAST_ASSIGN(TickReport stepped, self->OnStep(/*holds=*/false));
    *report = self->KeepReport(std::move(stepped));
    return absl::OkStatus();
  });
}

posecast_code Authority::BeginStep(Authority* self, const posecast_report** report) {
  return Call({self, report}, [&]() -> absl::Status {
    POSECAST_ASSIGN(TickReport begun, self->OnStep(/*holds=*/true));
    *report = self->KeepReport(std::move(begun));
    return absl::OkStatus();
  });
}

posecast_code Authority::EndStep(Authority* self, const posecast_command* corrections, size_t count,
                                 const posecast_report** report) {
  return Call({self, report}, [&]() -> absl::Status {
    POSECAST_ASSIGN(const std::vector<Correction> read, ReadCorrections(corrections, count, self->axes_.Inverse()));
    POSECAST_ASSIGN(TickReport ended, self->OnEndStep(read));
    std::ranges::stable_sort(ended.failures, {}, &Failure::character);
    *report = self->KeepReport(std::move(ended));
    return absl::OkStatus();
  });
}

posecast_code Authority::Confirm(Authority* self, uint64_t tick) {
  return Call({self}, [&] {
    self->OnConfirm(tick);
    return absl::OkStatus();
  });
}

posecast_code Authority::Get(Authority* self, uint64_t character, const posecast_state** state) {
  return Call({self, state}, [&]() -> absl::Status {
    POSECAST_ASSIGN(CharacterState got, self->OnGet(character));
    *state = self->state_.Update(std::move(got), self->axes_);
    return absl::OkStatus();
  });
}

posecast_code Authority::FindHits(Authority* self, const posecast_hit_query* query, posecast_list* hits) {
  return Call({self, query, hits}, [&]() -> absl::Status {
    POSECAST_ASSIGN(const posecast_hit_query given, ReadSized(query));
    POSECAST_ASSIGN(const HitQuery read, Read(given, self->axes_.Inverse()));
    POSECAST_ASSIGN(auto answers, self->OnFindHits({&read, 1}));
    POSECAST_TRY(answers.at(0).status());
    *hits = static_cast<const posecast_hit_answer*>(self->hits_.Update(std::move(answers), self->axes_).items)->hits;
    return absl::OkStatus();
  });
}

posecast_code Authority::FindHitsBatch(Authority* self, const posecast_hit_query* queries, size_t count,
                                       posecast_list* answers) {
  return Call({self, answers}, [&]() -> absl::Status {
    const auto ask = [&](std::span<const HitQuery> batch) { return self->OnFindHits(batch); };
    POSECAST_ASSIGN(auto found, (AskEach<HitQuery, std::vector<Hit>>(queries, count, self->axes_.Inverse(), ask)));
    *answers = self->hit_batch_.Update(std::move(found), self->axes_);
    return absl::OkStatus();
  });
}

posecast_code Authority::ExplainHits(Authority* self, const posecast_hit_query* query,
                                     const posecast_hit_explanation** explanation) {
  return Call({self, query, explanation}, [&]() -> absl::Status {
    POSECAST_ASSIGN(const posecast_hit_query given, ReadSized(query));
    POSECAST_ASSIGN(const HitQuery read, Read(given, self->axes_.Inverse()));
    POSECAST_ASSIGN(ExplainedHits answer, self->OnExplainHits(read));
    *explanation = self->explanation_.Update(std::move(answer), self->axes_);
    return absl::OkStatus();
  });
}

posecast_code Authority::Locate(Authority* self, const posecast_locate_query* queries, size_t count,
                                posecast_list* locations) {
  return Call({self, locations}, [&]() -> absl::Status {
    const auto ask = [&](std::span<const LocateQuery> batch) { return self->OnLocate(batch); };
    POSECAST_ASSIGN(const auto found, (AskEach<LocateQuery, Location>(queries, count, self->axes_.Inverse(), ask)));
    *locations = self->locations_.Update(found, self->axes_);
    return absl::OkStatus();
  });
}

posecast_code Authority::Query(Authority* self, const char* name, const char* request, const char** response) {
  return Call({self, name, request, response}, [&]() -> absl::Status {
    POSECAST_ASSIGN(const QueryMessages messages, MessagesOfQuery(name));
    POSECAST_TRY(ReadApiJson(request, "request", *messages.request));
    self->axes_.Inverse().ConvertMessage(*messages.request);
    POSECAST_TRY(self->OnQuery(*messages.request, *messages.response));
    self->axes_.ConvertMessage(*messages.response);
    self->query_response_ = WriteApiJson(*messages.response);
    *response = self->query_response_.c_str();
    return absl::OkStatus();
  });
}

posecast_code Authority::Save(Authority* self, uint64_t character, posecast_bytes* snapshot) {
  return Call({self, snapshot}, [&]() -> absl::Status {
    POSECAST_ASSIGN(self->snapshot_, self->OnSave(character));
    *snapshot = {self->snapshot_.data(), self->snapshot_.size()};
    return absl::OkStatus();
  });
}

posecast_code Authority::Restore(Authority* self, uint64_t character, const void* snapshot, size_t size) {
  return Call({self, snapshot}, [&] { return self->OnRestore(character, {static_cast<const char*>(snapshot), size}); });
}

posecast_code Authority::Hash(Authority* self, uint64_t character, uint64_t* tick, uint64_t* hash) {
  return Call({self, tick, hash}, [&]() -> absl::Status {
    v1::HashStateRequest request;
    v1::HashStateResponse response;
    request.set_character(character);
    POSECAST_TRY(self->OnQuery(request, response));
    *tick = response.tick();
    *hash = response.hash();
    return absl::OkStatus();
  });
}

posecast_code Authority::SetView(Authority* self, const char* subscriber, const posecast_view_rule* rule) {
  return Call({self, subscriber}, [&]() -> absl::Status {
    if (rule == nullptr) return self->OnSetView(subscriber, std::nullopt);
    POSECAST_ASSIGN(ViewRule read, Read(rule, self->axes_.Inverse()));
    return self->OnSetView(subscriber, std::move(read));
  });
}

posecast_code Authority::Eject(Authority* self, const char* subscriber, const char* reason) {
  return Call({self, subscriber}, [&] { return self->OnEject(subscriber, TextOf(reason)); });
}

posecast_code Authority::OpenRelay(Authority* self, const char* subscriber, uint64_t* relay) {
  return OpenRelayFor(Delivery::kReliable, self, subscriber, relay);
}

posecast_code Authority::OpenDatagramRelay(Authority* self, const char* subscriber, uint64_t* relay) {
  return OpenRelayFor(Delivery::kDatagrams, self, subscriber, relay);
}

posecast_code Authority::OpenRelayFor(Delivery delivery, Authority* self, const char* subscriber, uint64_t* relay) {
  return Call({self, subscriber, relay}, [&] {
    if (*subscriber == 0) return absl::InvalidArgumentError("a relay needs a subscriber's name");
    *relay = self->OnOpenRelay(subscriber, delivery);
    return absl::OkStatus();
  });
}

posecast_code Authority::CloseRelay(Authority* self, uint64_t relay) {
  return Call({self}, [&] { return self->OnCloseRelay(relay); });
}

posecast_code Authority::RelayReceive(Authority* self, uint64_t relay, const void* message, size_t size) {
  return Call({self}, [&] {
    // A player may send an empty message, for which the game's netcode may have no buffer.
    if (message == nullptr && size > 0) return absl::InvalidArgumentError("the message is null");
    return self->OnRelayReceive(relay, {static_cast<const char*>(message), size});
  });
}

posecast_code Authority::RelayTakeMessage(Authority* self, uint64_t relay, posecast_bytes* message) {
  return Call({self, message}, [&]() -> absl::Status {
    POSECAST_ASSIGN(self->relay_message_, self->OnRelayTakeMessage(relay));
    *message = {self->relay_message_.data(), self->relay_message_.size()};
    return absl::OkStatus();
  });
}

}  // namespace posecast::c
