// The entry point of the `posecast` program. It parses the command line, and runs one subcommand.
#include <cstdio>
#include <exception>

#include <CLI/CLI.hpp>
#include <absl/synchronization/mutex.h>

#include "posecast/cli/commands.h"
#include "posecast/cli/flags.h"
#include "posecast/cli/logging.h"
#include "posecast/world/world.h"

namespace posecast::cli {
namespace {

// The flags of the subcommands that this file adds. Only one subcommand runs, so they share members.
struct Arguments {
  std::string path;
  std::vector<std::string> paths;
  bool json = false;
  bool explain = false;
  std::string clip;
  std::vector<double> times;
  std::string script;
  std::string transport = "grpc";
  std::string via;
  std::string viewer;
  std::string screenshot;
  ReplayOptions replay;
  demo::Options demo;
};

// Adds inspect, sample, check and simulate.
void AddFileCommands(CLI::App& app, Arguments& in, int& status) {
  CLI::App* inspect = app.add_subcommand("inspect", "Show a rig's joints, clips and events");
  inspect->add_option("rig", in.path, "A .rig.json file, a bare model, or a pack of one rig")->required();
  inspect->add_flag("--json", in.json, "Print JSON instead of a tree and a table");
  inspect->callback([&] { status = Inspect(in.path, in.json); });

  CLI::App* sample =
      app.add_subcommand("sample", "Print a clip's joints in model space, as a line of JSON for each time");
  sample->add_option("rig", in.path, "A .rig.json file, a bare model, or a pack of one rig")->required();
  sample->add_option("--clip", in.clip, "The clip's name")->required();
  sample->add_option("--time", in.times, "A time in the clip, in seconds; may be repeated")
      ->required()
      ->allow_extra_args(false)
      ->check(FiniteNumber());
  sample->callback([&] { status = Sample(in.path, in.clip, in.times); });

  CLI::App* check = app.add_subcommand("check", "Print every error and warning in graphs, rigs and models");
  check->add_option("files", in.paths, "The graphs, rigs or models to check, or folders of them")->required();
  check->callback([&] { status = Check(in.paths); });

  CLI::App* simulate =
      app.add_subcommand("simulate", "Run one character through a script, and print a line of JSON a tick");
  simulate->add_option("graph", in.path, "A .graph.json file; or a rig, for a character without a graph")->required();
  simulate->add_option("--script", in.script, "A JSON file of the ticks to run and the commands to give")->required();
  CLI::Option* via =
      simulate
          ->add_option("--via", in.via,
                       "Go through a real server, and print what a client decodes from this kind of stream")
          ->check(CLI::IsMember(Encodings()));
  simulate->add_option("--transport", in.transport, "What carries that stream")
      ->check(CLI::IsMember(StreamTransports()))
      ->needs(via)
      ->capture_default_str();
  simulate->add_flag("--explain", in.explain,
                     "Also print state, layer and clip weights, and why each transition is not taken");
  simulate->callback([&] {
    status = Simulate(in.path, in.script, in.via.empty() ? std::nullopt : std::optional(Encodings().at(in.via)),
                      StreamTransports().at(in.transport), in.explain);
  });
}

// Returns the command line of the viewer that the demo opens, or an empty one if there is no viewer.
std::vector<std::string> ViewerCommand(const Arguments& in) {
  if (in.viewer.empty()) return {};
  std::vector<std::string> command = {in.viewer, "--events", "--visible=" + std::to_string(in.demo.visible)};
  if (!in.via.empty()) command.push_back("--via=" + in.via);
  if (in.demo.transport != StreamTransport::kGrpc) command.push_back("--transport=" + in.transport);
  if (!in.screenshot.empty()) command.push_back("--screenshot=" + in.screenshot);
  return command;
}

// Adds replay and demo.
void AddReplayAndDemoCommands(CLI::App& app, Arguments& in, int& status) {
  const CLI::Range ports(0, 65535);
  const CLI::Range characters(1, static_cast<int>(kMaxCharacters) / 10);

  CLI::App* replay = app.add_subcommand("replay", "Run a world's log again, and check each tick's hash");
  replay->add_option("folder", in.replay.folder, "The folder of assets that the server was serving")->required();
  replay->add_option("log", in.replay.log, "The log file that serve --record wrote")->required();
  replay->add_option("--until", in.replay.until, "Stop at this tick");
  replay->add_option("--save", in.replay.snapshot, "Write a snapshot of the last tick to this file");
  CLI::Option* serves =
      replay->add_option("--serve", in.replay.port, "Play the replay to viewers on this port; 0 takes any free port")
          ->check(ports);
  replay->add_option("--seek", in.replay.seek, "Start playing at this tick")->needs(serves);
  replay->add_option("--speed", in.replay.speed, "The playback speed; 1 is real time")
      ->needs(serves)
      ->check(FiniteNumber())
      ->check(CLI::Range(kSlowestReplay, kFastestReplay).description(""));
  replay->add_flag("--paused", in.replay.is_paused, "Start paused, until a viewer or a call moves the replay")
      ->needs(serves);
  replay->add_flag("--list", in.replay.lists, "Print each event, query and strike, and why each miss missed")
      ->excludes(serves);
  replay->callback([&] { status = RunReplay(in.replay); });

  CLI::App* demo = app.add_subcommand("demo", "Serve a crowd, drive it, and follow it with a client");
  demo->add_option("model", in.path, "Your own model, rig or graph, instead of the mannequin");
  demo->add_option("--characters", in.demo.characters, "The number of characters to serve")
      ->check(characters)
      ->capture_default_str();
  demo->add_option("--visible", in.demo.visible, "The number of characters that the client watches")
      ->check(characters)
      ->capture_default_str();
  demo->add_option("--seconds", in.demo.seconds, "End the demo after this many seconds")
      ->check(FiniteNumber())
      ->check(CLI::Range(0.001, 1e6).description(""));
  demo->add_option("--port", in.demo.port, "The server's gRPC port; any free port by default")->check(ports);
  demo->add_option("--websocket", in.demo.websocket_port,
                   "Also serve WebSockets on this port of loopback; 0 takes any free port")
      ->check(ports);
  demo->add_option("--udp", in.demo.udp_port, "Also serve UDP on this port of loopback; 0 takes any free port")
      ->check(ports);
  demo->add_option("--via", in.via, "The encoding of the client's stream; poses by default")
      ->check(CLI::IsMember(Encodings()));
  demo->add_option("--transport", in.transport, "What carries the streams of the client and the viewer")
      ->check(CLI::IsMember(StreamTransports()))
      ->capture_default_str();
  CLI::Option* viewer =
      demo->add_option("--viewer", in.viewer, "Also open this viewer program, and end when it is closed")
          ->check(CLI::ExistingFile);
  demo->add_option("--dwarves", in.demo.dwarves, "The share of the mannequins that have the dwarf's body")
      ->check(CLI::Range(0.0, 1.0))
      ->capture_default_str();
  demo->add_option("--falls", in.demo.falls, "The chance that a character is knocked down as a ragdoll, every 2 s")
      ->check(CLI::Range(0.0, 1.0))
      ->capture_default_str();
  CLI::Option* console = demo->add_flag("--console")->description("Do not open the viewer");
  demo->add_option("--screenshot", in.screenshot, "Have the viewer save a PNG to this file, and end")
      ->needs(viewer)
      ->excludes(console);
  demo->callback([&, console] {
    if (!in.via.empty()) in.demo.encoding = Encodings().at(in.via);
    in.demo.transport = StreamTransports().at(in.transport);
    if (console->empty()) in.demo.viewer = ViewerCommand(in);
    in.demo.needs_viewer = !in.screenshot.empty();
    status = Demo(in.path, in.demo);
  });
}

// Parses the command line and runs the chosen subcommand. Returns the exit status.
int Main(int argc, char** argv) {
  // Debian's Abseil would look for deadlocks each time that gRPC takes a lock, which is slow.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  QuietGrpc();
  CLI::App app("Posecast animates characters on a server, and streams their poses to clients.", "posecast");
  app.set_version_flag("--version", POSECAST_VERSION);
  app.require_subcommand(0, 1);
  Arguments arguments;
  int status = kWrongCommandLine;
  AddAssetCommands(app, status);
  AddReloadCommand(app, status);
  AddStudioCommand(app, status);
  AddServeCommand(app, status);
  AddStatusCommand(app, status);
  AddTokenCommand(app, status);
  AddMoveCommand(app, status);
  AddLoadTestCommands(app, status);
  AddReplayAndDemoCommands(app, arguments, status);
  AddFileCommands(app, arguments, status);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (app.exit(error) == 0) return 0;
    PrintVariablesBehind(app, error);
    return kWrongCommandLine;
  }
  if (app.get_subcommands().empty()) std::fputs(app.help().c_str(), stderr);
  if (std::fflush(stdout) == 0) return status;
  std::perror("error: cannot write the results");
  return 1;
}

}  // namespace
}  // namespace posecast::cli

int main(int argc, char** argv) {
  try {
    return posecast::cli::Main(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}
