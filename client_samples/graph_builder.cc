// A graph made in code: it is added to a server that has the mannequin's rig, and then runs like any other.
//
//   graph_builder [ADDRESS]

#include <iostream>

#include "posecast/builder/graph.h"
#include "posecast/client/control.h"
#include "usage.h"

namespace {

namespace build = posecast::build;
using posecast::ParameterType;

// Returns the JSON of a graph that idles, walks or runs, according to its parameter `speed`.
std::string Runner() {
  const build::Pose move = build::Blend1d("speed").Point(1.4, "Walk").Point(4.5, "Run").GroundSpeed("speed");
  return build::Graph("mannequin.rig.json")
      .Parameter("speed", ParameterType::kFloat)
      .Pose(build::Machine("idle")
                .State("idle", "Idle")
                .State("move", build::State(move).Tag("moving"))
                .Transition(build::Transition("idle", "move").When("speed > 0.1").Duration(0.2))
                .Transition(build::Transition("move", "idle").When("speed <= 0.1").Duration(0.2)))
      .ToJson();
}

}  // namespace

int main(int argc, char** argv) {
  ExitWithUsageOnFlag(argc, argv, "graph_builder [ADDRESS]");
  const posecast::ControlClient control(argc > 1 ? argv[1] : "127.0.0.1:7420");
  const auto warnings = control.AddGraph("runner", Runner());
  if (!warnings.ok()) {
    std::cerr << warnings.status() << '\n';
    return 1;
  }
  for (const std::string& warning : *warnings) std::cerr << warning << '\n';
  std::cout << "Characters can now be spawned with the graph 'runner'\n";
}
