#include <fmt/format.h>

#include "posecast/cli/commands.h"
#include "posecast/cli/output.h"
#include "posecast/cli/stage.h"

namespace posecast::cli {
namespace {

std::string EventJson(const Event& event) {
  return fmt::format(R"({{"name": {}, "kind": "{}", "phase": "{}", "weight": {}{}{}}})", JsonString(event.name),
                     NameOf(event.kind), NameOf(event.phase), event.weight,
                     event.payload.empty() ? "" : R"(, "payload": )", event.payload);
}

void PrintTick(int64_t tick, const Observation& seen, const Script& script) {
  const auto state = [](const ActiveState& active) {
    return JsonString(active.machine) + ": " + JsonString(active.state);
  };
  const auto place = [&](const Socket& socket) {
    return JsonMember(socket.name, Decompose(seen.joints[socket.joint] * ToMatrix(socket.offset)));
  };
  fmt::print(R"({{"tick": {}, "states": {{{}}}, {}, "events": [{}], "joints": {{{}}}, "sockets": {{{}}}}})"
             "\n",
             tick, Joined(seen.states, state), JsonMembers(seen.placement), Joined(seen.events, EventJson),
             Joined(script.joints, place), Joined(script.sockets, place));
}

int RunScript(const Script& script, Stage& stage) {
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
    PrintTick(tick, *seen, script);
  }
  return 0;
}

}  // namespace

int Simulate(const std::string& graph, const std::string& script, bool via_stream) {
  Diagnostics diagnostics;
  const std::optional<Script> loaded = LoadScript(graph, script, diagnostics);
  if (PrintDiagnostics(diagnostics) != 0 || !loaded) return 1;
  const absl::StatusOr<std::unique_ptr<Stage>> stage =
      via_stream ? MakeStreamedStage(*loaded) : MakeLocalStage(*loaded);
  return stage.ok() ? RunScript(*loaded, **stage) : PrintFailure(stage.status());
}

}  // namespace posecast::cli
