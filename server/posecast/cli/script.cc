#include "posecast/cli/script.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include <fmt/core.h>

#include "posecast/diagnostics/names.h"
#include "posecast/folder/graph_folder.h"
#include "posecast/graph/instance/resolved_command.h"
#include "posecast/import/files.h"
#include "posecast/import/json/message_file.h"
#include "posecast/messages/messages.h"
#include "posecast/rig/references.h"
#include "posecast/v1/script.pb.h"
#include "posecast/world/options.h"
#include "posecast/world/world.h"

namespace posecast::cli {
namespace {

class ScriptReader {
 public:
  ScriptReader(const graph::Program& program, graph::Catalog& catalog, Loader& loader, Diagnostics& diagnostics,
               Script& script)
      : program_(&program),
        first_rig_(*program.rig),
        catalog_(catalog),
        loader_(loader),
        diagnostics_(diagnostics),
        script_(script) {}

  void Read(const v1::Script& message, const Source& source) {
    script_.tick_rate = message.tick_rate();
    script_.ticks = message.ticks();
    if (!message.has_tick_rate() || !message.has_ticks())
      diagnostics_.Error(source, "a script needs 'tick_rate' and 'ticks'");
    if (message.has_tick_rate()) Report(CheckTickRate(message.tick_rate()), source["tick_rate"]);
    if (message.ticks() < 0) diagnostics_.Error(source["ticks"], "'ticks' must be 0 or more");
    ReadOutputs(message, source);
    std::vector<int> order(message.commands_size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](int i) { return message.commands(i).tick(); });
    for (const int i : order) ReadCommand(message.commands(i), source["commands"][i]);
  }

 private:
  void Report(const absl::Status& status, const Source& where) {
    if (!status.ok()) diagnostics_.Error(where, std::string(status.message()));
  }

  void ReadOutputs(const v1::Script& message, const Source& source) {
    const RigInfo& rig = program_->rig->info;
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
    if (message.has_change_graph()) ReadChange(tick, message.change_graph(), source["change_graph"]);
    for (const auto* entry : SortedByKey(message.set()))
      ReadSet(tick, entry->first, entry->second, source["set"][entry->first]);
    if (message.has_rate()) Add(tick, SetRate{message.rate()}, source["rate"]);
    v1::Command command;
    const auto add = [&](bool has, const auto& given, auto* part, std::string_view key) {
      *part = given;
      if (has) Add(tick, wire::Read(command).value(), source[key]);
    };
    add(message.has_play(), message.play(), command.mutable_play(), "play");
    add(message.has_detach(), message.detach(), command.mutable_detach(), "detach");
    add(message.has_attach() && LoadGraph(message.attach().graph(), source["attach"]), message.attach(),
        command.mutable_attach(), "attach");
    add(message.has_layer(), message.layer(), command.mutable_layer(), "layer");
    add(message.has_clip(), message.clip(), command.mutable_clip(), "clip");
  }

  // It is named by its path.
  bool LoadGraph(const std::string& path, const Source& source) {
    return catalog_.Has(path) ||
           AddGraphFile(catalog_, path, ResolvePath(source.file(), path), loader_, diagnostics_, source["graph"]);
  }

  void ReadChange(int tick, const v1::ChangeGraph& change, const Source& source) {
    if (!LoadGraph(change.graph(), source)) return;
    Add(tick, ChangeGraph{change.graph(), change.variation(), change.duration()}, source);
    program_ = catalog_.Find(change.graph(), change.variation()).value_or(program_);
    // Joints and sockets were found in the first rig.
    const bool prints_joints = !script_.joints.empty() || !script_.sockets.empty();
    if (prints_joints && !SameSkeleton(program_->rig->skeleton(), first_rig_.skeleton())) {
      diagnostics_.Error(source, "a script that prints joints or sockets cannot change to another skeleton");
    }
  }

  void ReadSet(int tick, const std::string& name, const google::protobuf::Value& json, const Source& source) {
    // An unknown name is left for Add to report.
    const graph::Parameter* parameter = program_->FindParameter(name);
    const absl::StatusOr<Value> value =
        parameter != nullptr ? graph::ValueFromJson(parameter->info.type, json) : Value();
    if (value.ok()) return Add(tick, SetParameter{name, *value}, source);
    diagnostics_.Error(source, fmt::format("parameter {} {}", Quoted(name), std::string(value.status().message())));
  }

  void Add(int tick, Command command, const Source& source) {
    Report(graph::Resolve(command, *program_, catalog_).status(), source);
    script_.steps.emplace(tick, Script::Step{std::move(command), source});
  }

  const graph::Program* program_;  // As of the command being read.
  const Rig& first_rig_;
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
  const std::filesystem::path file = CharacterIn(graph_path, loader, diagnostics);
  if (diagnostics.error_count() > 0) return std::nullopt;
  const bool has_graph = IsGraphFile(file);
  if (has_graph) {
    AddGraphFile(*catalog, name, file, loader, diagnostics);
  } else if (std::shared_ptr<const Rig> rig = loader.LoadRig(file, diagnostics)) {
    catalog->AddRig(name, std::move(rig));
  }
  v1::Script message;
  const std::optional<Source> source = ReadMessageFile(script_path, message, diagnostics);
  if (!source || diagnostics.error_count() > 0) return std::nullopt;

  const absl::StatusOr<const graph::Program*> program =
      has_graph ? catalog->Find(name, message.variation()) : catalog->FindPlayer(name);
  if (!program.ok()) {
    diagnostics.Error((*source)["variation"], std::string(program.status().message()));
    return std::nullopt;
  }
  Script script{.catalog = catalog, .character = {.variation = message.variation()}};
  (has_graph ? script.character.graph : script.character.rig) = name;
  if (message.has_seed()) script.character.seed = message.seed();
  ScriptReader(**program, *catalog, loader, diagnostics, script).Read(message, *source);
  if (diagnostics.error_count() > 0) return std::nullopt;
  return script;
}

}  // namespace posecast::cli
