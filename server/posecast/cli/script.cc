#include "posecast/cli/script.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "posecast/diagnostics/names.h"
#include "posecast/graph/order.h"
#include "posecast/import/files.h"
#include "posecast/import/message_file.h"
#include "posecast/rig/references.h"
#include "posecast/service/graph_folder.h"
#include "posecast/v1/script.pb.h"
#include "posecast/world/world.h"

namespace posecast::cli {
namespace {

class ScriptReader {
 public:
  ScriptReader(const graph::Program& program, graph::Catalog& catalog, Loader& loader, Diagnostics& diagnostics,
               Script& script)
      : program_(program), catalog_(catalog), loader_(loader), diagnostics_(diagnostics), script_(script) {}

  void Read(const v1::Script& message, const Source& source) {
    script_.tick_rate = message.tick_rate();
    script_.ticks = message.ticks();
    if (!message.has_tick_rate() || !message.has_ticks())
      diagnostics_.Error(source, "a script needs 'tick_rate' and 'ticks'");
    if (message.has_tick_rate()) Report(CheckTickRate(message.tick_rate()), source["tick_rate"]);
    if (message.ticks() < 0) diagnostics_.Error(source["ticks"], "'ticks' must be 0 or more");
    ReadOutputs(message, source);
    for (int i = 0; i < message.commands_size(); ++i) ReadCommand(message.commands(i), source["commands"][i]);
  }

 private:
  void Report(const absl::Status& status, const Source& where) {
    if (!status.ok()) diagnostics_.Error(where, std::string(status.message()));
  }

  void ReadOutputs(const v1::Script& message, const Source& source) {
    const RigInfo& rig = program_.rig->info;
    for (int i = 0; i < message.joints_size(); ++i) {
      const std::string& name = message.joints(i);
      script_.joints.push_back({name, FindJoint(rig.skeleton, name, source["joints"][i], diagnostics_).value_or(0)});
    }
    for (int i = 0; i < message.sockets_size(); ++i) {
      const std::string& name = message.sockets(i);
      if (const auto socket = std::ranges::find(rig.sockets, name, &Socket::name); socket != rig.sockets.end()) {
        script_.sockets.push_back(*socket);
      } else {
        diagnostics_.Error(source["sockets"][i], NoSuch("socket", name, rig.sockets, &Socket::name));
      }
    }
  }

  void ReadCommand(const v1::Script::Command& message, const Source& source) {
    const int tick = message.tick();
    if (tick < 1) diagnostics_.Error(source["tick"], "a command needs a 'tick' of 1 or more");
    if (tick > script_.ticks) diagnostics_.Warning(source["tick"], "this command comes after the last tick");
    for (const auto* entry : SortedByKey(message.set()))
      ReadSet(tick, entry->first, entry->second, source["set"][entry->first]);
    if (message.has_rate()) Add(tick, SetRate{message.rate()}, source["rate"]);
    if (const v1::Script::Play& play = message.play(); message.has_play()) {
      Add(tick, Play{play.has_machine() ? play.machine() : Play().machine, play.state(), play.duration()},
          source["play"]);
    }
    if (message.has_detach()) Add(tick, Detach{message.detach()}, source["detach"]);
    if (const v1::Script::Attach& attach = message.attach(); message.has_attach()) {
      const std::filesystem::path path = ResolvePath(source.file(), attach.graph());
      if (catalog_.Find(attach.graph()).ok() ||
          AddGraphFile(catalog_, attach.graph(), path, loader_, diagnostics_, source["attach"]["graph"])) {
        Add(tick, Attach{attach.slot(), attach.graph(), attach.replace()}, source["attach"]);
      }
    }
  }

  void ReadSet(int tick, const std::string& name, const google::protobuf::Value& json, const Source& source) {
    // An unknown name is left for Add to report.
    const graph::Parameter* parameter = program_.FindParameter(name);
    const absl::StatusOr<Value> value =
        parameter != nullptr ? graph::ValueFromJson(parameter->info.type, json) : Value();
    if (value.ok()) return Add(tick, SetParameter{name, *value}, source);
    diagnostics_.Error(source, fmt::format("parameter {} {}", Quoted(name), std::string(value.status().message())));
  }

  void Add(int tick, Command command, const Source& source) {
    Report(graph::Resolve(command, program_, catalog_).status(), source);
    script_.steps.emplace(tick, Script::Step{std::move(command), source});
  }

  const graph::Program& program_;
  graph::Catalog& catalog_;
  Loader& loader_;
  Diagnostics& diagnostics_;
  Script& script_;
};

}  // namespace

std::optional<Script> LoadScript(const std::string& graph_path, const std::string& script_path,
                                 Diagnostics& diagnostics) {
  // Attached graphs are named by their paths, which this cannot be.
  const std::string name = "<simulated>";
  const auto catalog = std::make_shared<graph::Catalog>();
  Loader loader;
  const bool has_graph = AddGraphFile(*catalog, name, graph_path, loader, diagnostics);
  v1::Script message;
  const std::optional<Source> source = ReadMessageFile(script_path, message, diagnostics);
  if (!has_graph || !source) return std::nullopt;

  const absl::StatusOr<const graph::Program*> program = catalog->Find(name, message.variation());
  if (!program.ok()) {
    diagnostics.Error((*source)["variation"], std::string(program.status().message()));
    return std::nullopt;
  }
  Script script{.catalog = catalog, .character = {name, message.variation()}};
  ScriptReader(**program, *catalog, loader, diagnostics, script).Read(message, *source);
  if (diagnostics.error_count() > 0) return std::nullopt;
  return script;
}

}  // namespace posecast::cli
