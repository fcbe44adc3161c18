#include "posecast/cli/script.h"

#include <algorithm>
#include <numeric>
#include <span>
#include <utility>

#include <fmt/core.h>

#include "posecast/diagnostics/names.h"
#include "posecast/folder/edition.h"
#include "posecast/folder/graph_folder.h"
#include "posecast/graph/instance/resolved_command.h"
#include "posecast/import/files.h"
#include "posecast/import/loader.h"
#include "posecast/import/message_file.h"
#include "posecast/messages/converters.h"
#include "posecast/rig/references.h"
#include "posecast/v1/script.pb.h"
#include "posecast/world/options.h"

namespace posecast::cli {
namespace {

// Returns the descriptor of the oneof field that is set in `command`. The field's name is the command's key in a
// script.
const google::protobuf::FieldDescriptor& KindOf(const v1::Command& command) {
  return *v1::Command::descriptor()->FindFieldByNumber(command.kind_case());
}

// Returns the commands of one script entry, other than `change_graph` and `set`, in the order in which they apply. They
// all apply after `set`.
std::vector<v1::Command> CommandsAfterSet(const v1::Script::Command& entry) {
  std::vector<v1::Command> commands;
  if (entry.has_rate()) commands.emplace_back().set_rate(entry.rate());
  if (entry.has_play()) *commands.emplace_back().mutable_play() = entry.play();
  if (entry.has_detach()) *commands.emplace_back().mutable_detach() = entry.detach();
  if (entry.has_attach()) *commands.emplace_back().mutable_attach() = entry.attach();
  if (entry.has_layer()) *commands.emplace_back().mutable_layer() = entry.layer();
  if (entry.has_clip()) *commands.emplace_back().mutable_clip() = entry.clip();
  const auto others = commands.insert(commands.end(), entry.others().begin(), entry.others().end());
  std::ranges::sort(others, commands.end(), {}, [](const v1::Command& command) { return KindOf(command).index(); });
  return commands;
}

// Adds the rig that the part of a script at `source` names to the catalog, with its path as its name. Does nothing if
// `path` is empty. The path starts from the file `origin`. Returns false after errors.
bool AddRigFile(const std::string& path, const std::filesystem::path& origin, const Source& source, Loader& loader,
                graph::Catalog& catalog, Diagnostics& diagnostics) {
  if (path.empty()) return true;
  std::shared_ptr<const Rig> rig = loader.LoadRig(ResolvePath(origin, path), diagnostics, source["rig"]);
  if (rig == nullptr) return false;
  catalog.AddRig(path, WithName(std::move(rig), path));
  return true;
}

// Fills in a Script from its protobuf message, and reports every error that can be found without running the script.
class ScriptReader {
 public:
  ScriptReader(const graph::Program& program, graph::Catalog& catalog, Loader& loader, Diagnostics& diagnostics,
               Script& script)
      : program_(&program),
        programs_{&program},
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
    for (int i = 0; i < message.extras_size(); ++i) ReadExtra(message.extras(i), source["extras"][i]);

    std::vector<int> by_tick(message.commands_size());
    std::iota(by_tick.begin(), by_tick.end(), 0);
    std::ranges::stable_sort(by_tick, {}, [&](int i) { return message.commands(i).tick(); });
    for (const int i : by_tick) ReadEntry(message.commands(i), source["commands"][i]);

    // Blackboards are read last, since a value may be meant for an extra, or for a graph that the character changes to.
    for (const auto* board : SortedByKey(message.blackboards())) {
      script_.blackboards[board->first] =
          ReadValues(board->second.fields(), programs_, source["blackboards"][board->first]);
    }
  }

 private:
  // Reports `status` as an error at `where`, unless it is OK.
  void Report(const absl::Status& status, const Source& where) {
    if (!status.ok()) diagnostics_.Error(where, std::string(status.message()));
  }

  // Finds the joints, sockets and morph targets that are to be printed.
  void ReadOutputs(const v1::Script& message, const Source& source) {
    const RigInfo& rig = program_->rig->info;
    for (int i = 0; i < message.joints_size(); ++i) {
      const std::string& name = message.joints(i);
      script_.joints.push_back({name, FindJoint(*program_->rig, name, source["joints"][i], diagnostics_).value_or(0)});
    }
    for (int i = 0; i < message.sockets_size(); ++i) {
      const std::string& name = message.sockets(i);
      if (const auto socket = std::ranges::find(rig.sockets, name, &Socket::name); socket != rig.sockets.end()) {
        script_.sockets.push_back(*socket);
      } else {
        diagnostics_.Error(source["sockets"][i], NoSuch("socket", name, rig.sockets, &Socket::name));
      }
    }
    for (int i = 0; i < message.morphs_size(); ++i) {
      const std::string& name = message.morphs(i);
      if (const std::optional<int> morph = rig.skeleton.FindMorph(name)) {
        script_.morphs.emplace_back(name, *morph);
      } else {
        diagnostics_.Error(source["morphs"][i], NoSuch("morph target", name, rig.skeleton.morphs(), &Morph::name));
      }
    }
  }

  // Reads one of the script's `extras`, the additional characters to spawn, and loads its graph or rig.
  void ReadExtra(const v1::NewCharacter& message, const Source& source) {
    const absl::StatusOr<NewCharacter> extra = wire::Read(message);
    if (!extra.ok()) return Report(extra.status(), source);
    if (extra->graph.empty() && extra->rig.empty())
      return diagnostics_.Error(source, "an extra needs a 'graph' or a 'rig'");
    if (!AddRigFile(extra->rig, source.file(), source, loader_, catalog_, diagnostics_)) return;
    Report(graph::CheckScale(extra->scale).status(), source["scale"]);
    if (!extra->graph.empty()) {
      if (!LoadGraph(extra->graph, source)) return;
      const absl::StatusOr<const graph::Program*> program = catalog_.Find(extra->graph, extra->variation, extra->rig);
      program.ok() ? programs_.push_back(*program) : Report(program.status(), source);
    }
    script_.extras.push_back(*extra);
  }

  // Reads one entry of the script's `commands`, which holds a tick and any number of commands for that tick.
  void ReadEntry(const v1::Script::Command& entry, const Source& source) {
    const int tick = entry.tick();
    if (tick < 1) diagnostics_.Error(source["tick"], "a command needs a 'tick' of 1 or more");
    if (tick > script_.ticks) diagnostics_.Warning(source["tick"], "this command comes after the last tick");
    if (entry.has_change_graph()) ReadChangeGraph(tick, entry.change_graph(), source["change_graph"]);
    for (SetParameter& set : ReadValues(entry.set(), {&program_, 1}, source["set"])) {
      const Source where = source["set"][set.name];
      Add(tick, std::move(set), where);
    }
    for (const v1::Command& message : CommandsAfterSet(entry)) {
      const Source where = source[KindOf(message).name()];
      if (message.has_attach() && !LoadGraph(message.attach().graph(), where)) continue;
      absl::StatusOr<Command> command = wire::Read(message);
      command.ok() ? Add(tick, *std::move(command), where) : Report(command.status(), where);
    }
  }

  // Adds a graph file to the catalog, with its path as its name. Returns false after errors.
  bool LoadGraph(const std::string& path, const Source& source) {
    return catalog_.Has(path) ||
           AddGraphFile(catalog_, path, ResolvePath(source.file(), path), loader_, diagnostics_, source["graph"]);
  }

  // Loads the new graph and schedules the change. Later commands are then checked against the new graph.
  void ReadChangeGraph(int tick, const v1::ChangeGraph& message, const Source& source) {
    const absl::StatusOr<ChangeGraph> read = wire::Read(message);
    if (!read.ok()) return Report(read.status(), source);
    const ChangeGraph& change = *read;
    if (!LoadGraph(change.graph, source) ||
        !AddRigFile(change.rig, source.file(), source, loader_, catalog_, diagnostics_))
      return;
    Add(tick, change, source);
    program_ = catalog_.Find(change, *program_).value_or(program_);
    programs_.push_back(program_);
    // The joints and sockets to print were looked up in the first rig.
    const bool prints_joints = !script_.joints.empty() || !script_.sockets.empty();
    if (prints_joints && !SameSkeleton(program_->rig->skeleton(), first_rig_.skeleton())) {
      diagnostics_.Error(source, "a script that prints joints or sockets cannot change to another skeleton");
    }
    if (!script_.morphs.empty() &&
        !std::ranges::equal(program_->rig->skeleton().morphs(), first_rig_.skeleton().morphs()))
      diagnostics_.Error(source, "a script that prints morph targets cannot change to a rig with others");
  }

  // Converts a JSON object of parameter values to SetParameter commands, sorted by name. Each value is converted to the
  // type of its parameter in the first of `programs` that has one.
  std::vector<SetParameter> ReadValues(const google::protobuf::Map<std::string, google::protobuf::Value>& values,
                                       std::span<const graph::Program* const> programs, const Source& source) {
    std::vector<SetParameter> read;
    for (const auto* entry : SortedByKey(values)) {
      const std::string& name = entry->first;
      const graph::Parameter* parameter = nullptr;
      for (size_t i = 0; i < programs.size() && parameter == nullptr; ++i) parameter = programs[i]->FindParameter(name);
      if (parameter == nullptr) {
        // Resolving any value gives the error that suggests the nearest name.
        Report(graph::Resolve(SetParameter{name}, *programs.front()).status(), source[name]);
      } else if (const absl::StatusOr<Value> value = graph::ValueFromJson(parameter->info.type, entry->second);
                 value.ok()) {
        read.push_back({name, *value});
      } else {
        diagnostics_.Error(source[name],
                           fmt::format("parameter {} {}", Quoted(name), std::string(value.status().message())));
      }
    }
    return read;
  }

  // Schedules `command` for `tick`. A command for the graph is validated now. A command for the world depends on other
  // characters, so it is validated only when it runs.
  void Add(int tick, Command command, const Source& source) {
    const bool is_for_graph =
        std::visit([]<typename Kind>(const Kind&) { return graph::kIsGraphCommand<Kind>; }, command);
    if (is_for_graph) Report(graph::Resolve(command, *program_, catalog_).status(), source);
    script_.commands.emplace(tick, Script::LocatedCommand{std::move(command), source});
  }

  const graph::Program* program_;  // The program that the character has as of the command that is being read.
  // The programs that any of the script's characters has at any time, starting with the main character's first.
  std::vector<const graph::Program*> programs_;
  const Rig& first_rig_;
  graph::Catalog& catalog_;
  Loader& loader_;
  Diagnostics& diagnostics_;
  Script& script_;
};

}  // namespace

std::optional<Script> LoadScript(const std::string& graph_path, const std::string& script_path,
                                 Diagnostics& diagnostics) {
  // The script's other graphs have their paths as their names, so the character's own has a name that is no path.
  const std::string name = "<simulated>";
  const auto catalog = std::make_shared<graph::Catalog>();
  Loader loader;
  const std::filesystem::path file = ResolveCharacterPath(graph_path, loader, diagnostics);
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
  if (!has_graph && !message.rig().empty())
    diagnostics.Error((*source)["rig"], "only a graph can run on another 'rig'");
  // A pack needs no other file, so its rigs are found beside its graph.
  const std::filesystem::path origin = HasSuffix(graph_path, kPackSuffix) ? file : std::filesystem::path(script_path);
  if (!AddRigFile(message.rig(), origin, *source, loader, *catalog, diagnostics)) return std::nullopt;

  const absl::StatusOr<const graph::Program*> program =
      has_graph ? catalog->Find(name, message.variation(), message.rig()) : catalog->FindPlayer(name);
  if (!program.ok()) {
    diagnostics.Error((*source)[absl::IsNotFound(program.status()) ? "variation" : "rig"],
                      std::string(program.status().message()));
    return std::nullopt;
  }
  Script script{.catalog = catalog, .character = {.variation = message.variation(), .rig = message.rig()}};
  (has_graph ? script.character.graph : script.character.rig) = name;
  if (message.has_seed()) script.character.seed = message.seed();
  if (message.has_scale()) script.character.scale = message.scale();
  if (const absl::Status status = graph::CheckScale(script.character.scale).status(); !status.ok())
    diagnostics.Error((*source)["scale"], std::string(status.message()));
  ScriptReader(**program, *catalog, loader, diagnostics, script).Read(message, *source);
  if (diagnostics.error_count() > 0) return std::nullopt;
  return script;
}

}  // namespace posecast::cli
