// The subcommands of the `posecast` program. Results go to standard output, and messages to standard error. The exit
// status is 0 for success, 1 for bad input or a failed check, and 2 for a wrong command line.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "posecast/demo/demo.h"
#include "posecast/demo/stream_transport.h"
#include "posecast/wire/interest.h"

namespace CLI {
class App;
}  // namespace CLI

namespace posecast::cli {

// Each of these adds its subcommands and their flags to `app`. A subcommand sets `status` to its exit status once it
// has run.
void AddAssetCommands(CLI::App& app, int& status);  // init, convert and cook.
void AddReloadCommand(CLI::App& app, int& status);
void AddServeCommand(CLI::App& app, int& status);
void AddStatusCommand(CLI::App& app, int& status);
void AddStudioCommand(CLI::App& app, int& status);
void AddTokenCommand(CLI::App& app, int& status);
void AddMoveCommand(CLI::App& app, int& status);
void AddLoadTestCommands(CLI::App& app, int& status);  // loadtest and compare.

// The subcommands below get their flags in main.cc. Each returns its exit status.

// Prints a rig's joints, clips, events and shapes.
int Inspect(const std::string& rig, bool as_json);
// Prints a clip's joints in model space, as a line of JSON for each of the times, which are in seconds.
int Sample(const std::string& rig, const std::string& clip, const std::vector<double>& times);
// Loads the assets in the files and folders of `paths`, and prints every error and warning.
int Check(const std::vector<std::string>& paths);
// Runs one character through a script, and prints a line of JSON for each tick. With `via`, the lines show what a
// client decodes from a real server's stream in that encoding. With `explains`, they also show which nodes have weight,
// and why each transition was not taken.
int Simulate(const std::string& graph, const std::string& script, std::optional<Encoding> via,
             StreamTransport transport, bool explains);

// The flags of `posecast replay`.
struct ReplayOptions {
  std::string folder;             // The folder of assets that the server was serving.
  std::string log;                // The path of the log, from `serve --record`.
  uint64_t seek = 0;              // The tick from which viewers see the replay.
  std::optional<uint64_t> until;  // The tick to stop at, instead of the log's last.
  std::optional<int> port;        // If set, the replay is served to viewers on this port.
  double speed = 1;               // The playback rate for viewers. 1 is real time.
  std::string snapshot;           // If not empty, the file to which the last tick is saved.
  bool lists = false;             // Whether to print each event, query and strike.
  bool is_paused = false;         // Whether a served replay starts paused.
};

// The range of a served replay's speed.
inline constexpr double kSlowestReplay = 0.01;
inline constexpr double kFastestReplay = 100;

// Replays a world's log, and checks each tick's state hash against the recorded one.
int RunReplay(const ReplayOptions& options);
// Runs the demo with the user's model, rig or graph, or with the mannequin if `model` is empty.
int Demo(const std::string& model, const demo::Options& options);

}  // namespace posecast::cli
