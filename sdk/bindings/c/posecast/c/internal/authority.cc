#include "posecast/c/internal/authority.h"

#include <algorithm>

#include "posecast/base/status_macros.h"
#include "posecast/c/internal/calls.h"
#include "posecast/c/internal/inputs.h"
#include "posecast/c/internal/queries.h"
#include "posecast/json/message_reader.h"
#include "posecast/json/message_writer.h"

namespace posecast::c {

const posecast_report* Authority::KeepReport(TickReport report) {
  report_ = std::move(report);
  return report_view_.Update(report_, axes_);
}

posecast_code Authority::Parameters(Authority* self, const char* graph, posecast_list* parameters) {
  static_assert(static_cast<int>(ParameterType::kTrigger) == POSECAST_TRIGGER);
  return Call({self, graph, parameters}, [&]() -> absl::Status {
    POSECAST_ASSIGN(self->graphs_, self->OnListGraphs());
    const auto found = std::ranges::find(self->graphs_, graph, &GraphInfo::name);
    if (found == self->graphs_.end()) return absl::NotFoundError("there is no graph '" + TextOf(graph) + "'");
    *parameters = ListViews(found->parameters, self->parameter_views_, [](const ParameterInfo& parameter) {
      return posecast_parameter{parameter.name.c_str(), static_cast<int32_t>(parameter.type), 0, ""};
    });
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

posecast_code Authority::Step(Authority* self, const posecast_report** report) {
  return Call({self, report}, [&]() -> absl::Status {
    POSECAST_ASSIGN(TickReport stepped, self->OnStep());
    *report = self->KeepReport(std::move(stepped));
    return absl::OkStatus();
  });
}

posecast_code Authority::Get(Authority* self, uint64_t character, const posecast_state** state) {
  return Call({self, state}, [&]() -> absl::Status {
    POSECAST_ASSIGN(CharacterState got, self->OnGet(character));
    *state = self->state_view_.Update(std::move(got), self->axes_);
    return absl::OkStatus();
  });
}

posecast_code Authority::FindHits(Authority* self, const posecast_hit_query* query, posecast_list* hits) {
  return Call({self, query, hits}, [&]() -> absl::Status {
    POSECAST_ASSIGN(const HitQuery read, Read(query, self->axes_.Inverse()));
    POSECAST_ASSIGN(self->hits_, self->OnFindHits(read));
    *hits = ListViews(self->hits_, self->hit_views_, [&](const Hit& hit) { return ViewOf(hit, self->axes_); });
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

}  // namespace posecast::c
