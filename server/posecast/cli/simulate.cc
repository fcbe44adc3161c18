#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "posecast/authoring/explanation_json.h"
#include "posecast/base/status_macros.h"
#include "posecast/cli/commands.h"
#include "posecast/cli/output.h"
#include "posecast/cli/stage.h"

namespace posecast::cli {
namespace {

std::string EventJson(const Event& event) {
  return fmt::format(
      R"({{"name": {}, "kind": "{}", "phase": "{}", "weight": {}, "fraction": {:.4g}, "source": {}{}{}}})",
      JsonString(event.name), NameOf(event.kind), NameOf(event.phase), event.weight, event.fraction,
      JsonString(event.source), event.payload.empty() ? "" : R"(, "payload": )", event.payload);
}

// The members that not every trace has, each after a comma.
absl::StatusOr<std::string> Extras(const Observation& seen, const Stage& stage, bool explains) {
  std::string members;
  if (seen.clip)
    members = fmt::format(R"(, "clip": {{"name": {}, "time": {:.7g}}})", JsonString(seen.clip->clip), seen.clip->time);
  if (!explains) return members;
  POSECAST_ASSIGN(const CharacterState state, stage.Get());
  POSECAST_ASSIGN(const Explanation explanation, stage.Explain());
  return members + R"(, "explain": )" +
         ExplanationJson(state, explanation).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

void PrintTick(int64_t tick, const Observation& seen, const Script& script, const std::string& extras) {
  const auto state = [](const ActiveState& active) {
    return JsonString(active.machine) + ": " + JsonString(active.state);
  };
  const auto place = [&](const Socket& socket) {
    return JsonMember(socket.name, Decompose(seen.joints[socket.joint] * ToMatrix(socket.offset)));
  };
  fmt::print(R"({{"tick": {}, "states": {{{}}}, {}, "events": [{}], "joints": {{{}}}, "sockets": {{{}}}{}}})"
             "\n",
             tick, Joined(seen.states, state), JsonMembers(seen.placement), Joined(seen.events, EventJson),
             Joined(script.joints, place), Joined(script.sockets, place), extras);
}

int RunScript(const Script& script, Stage& stage, bool explains) {
  auto step = script.steps.begin();
  for (int64_t tick = 0; tick <= script.ticks; ++tick) {
    for (; step != script.steps.end() && step->first == tick; ++step) {
      const absl::Status status = stage.Send(step->second.command);
      if (status.ok()) continue;
      Diagnostics diagnostics;
      diagnostics.Error(step->second.source, fmt::format("on tick {}, {}", tick, std::string(status.message())));
      return PrintDiagnostics(diagnostics);
    }
    const absl::StatusOr<Observation> seen = stage.Step();
    if (!seen.ok()) return PrintFailure(seen.status());
    const absl::StatusOr<std::string> extras = Extras(*seen, stage, explains);
    if (!extras.ok()) return PrintFailure(extras.status());
    PrintTick(tick, *seen, script, *extras);
  }
  return 0;
}

}  // namespace

int Simulate(const std::string& graph, const std::string& script, std::optional<Encoding> via, bool explains) {
  Diagnostics diagnostics = ShowingProgress();
  const std::optional<Script> loaded = LoadScript(graph, script, diagnostics);
  if (PrintDiagnostics(diagnostics) != 0 || !loaded) return 1;
  const absl::StatusOr<std::unique_ptr<Stage>> stage = via ? MakeStreamedStage(*loaded, *via) : MakeLocalStage(*loaded);
  return stage.ok() ? RunScript(*loaded, **stage, explains) : PrintFailure(stage.status());
}

}  // namespace posecast::cli
