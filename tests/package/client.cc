// client ADDRESS: uses the installed client library to spawn a character on a server, and counts its joints in the
// stream.
#include <iostream>

#include "posecast/builder/graph.h"
#include "posecast/client/control.h"
#include "posecast/client/stream.h"
#include "posecast/client/tick_stream.h"

int main(int /*argc*/, char** argv) {
  const posecast::ControlClient control(argv[1]);
  control.DeleteWorld("arena").IgnoreError();
  if (!control.CreateWorld("arena").ok() || !control.Spawn("arena", {.graph = "mannequin"}).ok()) return 1;
  auto stream = posecast::Subscribe(argv[1], {.world = "arena"});
  if (!stream.ok()) return 1;
  const auto scene = stream->WaitForTick(30);
  if (!scene.ok() || (*scene)->characters().empty()) return 1;
  std::cout << (*scene)->characters()[0].joint_matrices().size() << " joints\n";
}
