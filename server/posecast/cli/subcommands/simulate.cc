// `posecast simulate`: runs a script, and prints a line of JSON for each tick.

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "posecast/authoring/explanation_json.h"
#include "posecast/base/status_macros.h"
#include "posecast/cli/commands.h"
#include "posecast/cli/output.h"
#include "posecast/cli/simulation.h"

namespace posecast::cli {
namespace {

std::string EventJson(const Event& event) {
  return fmt::format(
      R"({{"name": {}, "kind": "{}", "phase": "{}", "weight": {}, "fraction": {:.4g}, "source": {}{}{}}})",
      JsonString(event.name), NameOf(event.kind), NameOf(event.phase), event.weight, event.fraction,
      JsonString(event.source), event.payload.empty() ? "" : R"(, "payload": )", event.payload);
}

// Returns the optional JSON members of a tick's line, each preceded by a comma: "clip" for a rig without joints, and
// "explain" if `explains` is set.
absl::StatusOr<std::string> OptionalMembers(const TickResult& result, const Simulation& simulation, bool explains) {
  std::string members;
  if (result.clip)
    members =
        fmt::format(R"(, "clip": {{"name": {}, "time": {:.7g}}})", JsonString(result.clip->clip), result.clip->time);
  if (!explains) return members;
  POSECAST_ASSIGN(const CharacterState state, simulation.Get());
  POSECAST_ASSIGN(const Explanation explanation, simulation.Explain());
  return members + R"(, "explain": )" +
         ExplanationJson(state, explanation).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

// Prints one tick as a line of JSON: the character's states, placement and events, and the joints, sockets and morph
// targets that the script asks for.
void PrintTick(int64_t tick, const TickResult& result, const Script& script, const std::string& optional_members) {
  const auto state = [](const ActiveState& active) {
    return JsonString(active.machine) + ": " + JsonString(active.state);
  };
  const auto socket_json = [&](const Socket& socket) {
    return JsonMember(socket.name, Decompose(result.joints[socket.joint] * ToMatrix(socket.offset)));
  };
  const auto morph_json = [&](const auto& morph) {
    return fmt::format("{}: {:.5g}", JsonString(morph.first), result.morph_weights[morph.second]);
  };
  const std::string morphs = script.morphs.empty() ? "" : R"(, "morphs": {)" + Joined(script.morphs, morph_json) + "}";
  fmt::print(R"({{"tick": {}, "states": {{{}}}, {}, "events": [{}], "joints": {{{}}}, "sockets": {{{}}}{}}})"
             "\n",
             tick, Joined(result.states, state), JsonMembers(result.placement), Joined(result.events, EventJson),
             Joined(script.joints, socket_json), Joined(script.sockets, socket_json), morphs + optional_members);
}

// Runs the script, sending each tick's commands and printing a line for each tick. Returns the exit status.
int RunScript(const Script& script, Simulation& simulation, bool explains) {
  auto next = script.commands.begin();
  for (int64_t tick = 0; tick <= script.ticks; ++tick) {
    for (; next != script.commands.end() && next->first == tick; ++next) {
      const absl::Status status = simulation.Send(next->second.command);
      if (status.ok()) continue;
      Diagnostics diagnostics;
      diagnostics.Error(next->second.source, fmt::format("on tick {}, {}", tick, std::string(status.message())));
      return PrintDiagnostics(diagnostics);
    }
    const absl::StatusOr<TickResult> result = simulation.Step();
    if (!result.ok()) return PrintFailure(result.status());
    const absl::StatusOr<std::string> optional_members = OptionalMembers(*result, simulation, explains);
    if (!optional_members.ok()) return PrintFailure(optional_members.status());
    PrintTick(tick, *result, script, *optional_members);
  }
  return 0;
}

}  // namespace

int Simulate(const std::string& graph, const std::string& script, std::optional<Encoding> via,
             StreamTransport transport, bool explains) {
  Diagnostics diagnostics = MakeProgressDiagnostics();
  const std::optional<Script> loaded = LoadScript(graph, script, diagnostics);
  if (PrintDiagnostics(diagnostics) != 0 || !loaded) return 1;
  const absl::StatusOr<std::unique_ptr<Simulation>> simulation =
      via ? MakeStreamedSimulation(*loaded, *via, transport) : MakeLocalSimulation(*loaded);
  return simulation.ok() ? RunScript(*loaded, **simulation, explains) : PrintFailure(simulation.status());
}

}  // namespace posecast::cli
