// Brings one world back from its checkpoints and journals after a restart. docs/restarts.md says what can be lost.
#pragma once

#include <memory>
#include <string>

#include "posecast/host/world/hosted_world.h"

namespace posecast {

// Recovers a world from its files in the context's state folder, and returns it ready to start.
//
// Recovery begins from the newest checkpoint that can be read, and replays the journals from there for as far as they
// are intact. Files that could not be used are moved to the world's `damaged` folder. Returns null if the server
// stopped while the world was being created or deleted. Fails, without changing any file, if no checkpoint is usable.
absl::StatusOr<std::shared_ptr<HostedWorld>> RecoverWorld(const std::string& name,
                                                          const std::shared_ptr<ServerContext>& context);

}  // namespace posecast
