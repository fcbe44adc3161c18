// server ASSETS: uses the installed server library to serve a folder, and lists its graphs through a client.
#include "posecast/service/server.h"

#include <iostream>

#include "posecast/client/control.h"
#include "posecast/folder/graph_folder.h"
#include "posecast/stream/broadcast.h"

int main(int /*argc*/, char** argv) {
  posecast::Diagnostics diagnostics;
  const auto folder = posecast::GraphFolder::Load(argv[1], diagnostics);
  if (folder == nullptr) return 1;
  const auto server = posecast::Server::Start(folder->catalog(), 0);
  if (!server.ok()) return 1;
  const auto graphs = posecast::ControlClient((*server)->address()).ListGraphs();
  if (!graphs.ok()) return 1;
  for (const posecast::GraphInfo& graph : *graphs) std::cout << graph.name << '\n';
}
