#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "posecast/graph/catalog.h"

namespace posecast::cli {

// A simulation's script, checked against its graph.
struct Script {
  struct Step {
    Command command;
    Source source;
  };

  std::shared_ptr<const graph::Catalog> catalog;  // The graph, and those that the script attaches.
  NewCharacter character;
  double tick_rate = 0;
  int ticks = 0;
  std::vector<Socket> joints;  // To print, each as a socket with no offset.
  std::vector<Socket> sockets;
  std::multimap<int, Step> steps;  // By tick, and then in order.
};

// Nothing after errors.
std::optional<Script> LoadScript(const std::string& graph_path, const std::string& script_path,
                                 Diagnostics& diagnostics);

}  // namespace posecast::cli
