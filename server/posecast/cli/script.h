// Reads the script of `posecast simulate`, and loads the graphs that it names.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "posecast/graph/catalog.h"

namespace posecast::cli {

// A parsed and validated script for `posecast simulate`: the characters to spawn, the commands to send on each tick,
// and what to print.
struct Script {
  // A command for the character, and its location in the script, for reporting an error if the world rejects it.
  struct LocatedCommand {
    Command command;
    Source source;
  };

  std::shared_ptr<const graph::Catalog> catalog;  // The character's graph, and every other that the script names.
  NewCharacter character;                         // The character that gets the commands, and is printed.
  std::vector<NewCharacter> extras;               // Other characters, which are spawned after it.
  // The initial values of each blackboard (a named set of parameter values that characters share), by its name.
  std::map<std::string, std::vector<SetParameter>> blackboards;
  double tick_rate = 0;
  int ticks = 0;                                    // The last tick to run.
  std::vector<Socket> joints;                       // The joints to print, each as a socket with no offset.
  std::vector<Socket> sockets;                      // The sockets to print.
  std::vector<std::pair<std::string, int>> morphs;  // The morph targets to print, each with its index.
  std::multimap<int, LocatedCommand> commands;  // The key is the tick. One tick's commands are in the order they apply.
};

// Loads a graph or a rig, and a script for it. Returns nothing after reporting errors.
std::optional<Script> LoadScript(const std::string& graph_path, const std::string& script_path,
                                 Diagnostics& diagnostics);

}  // namespace posecast::cli
