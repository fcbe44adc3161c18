#pragma once

#include <memory>
#include <string>

#include "posecast/host/hosted_world.h"

namespace posecast {

// Brings a world back from its files in the state folder, and leaves it ready to start.
//
// It begins from the newest checkpoint that can be read, and runs the journals from there for as far as they can be.
// Files that it could not use are set aside. It returns null if the world was being created or deleted, and fails
// without changing a file if no checkpoint will do.
absl::StatusOr<std::shared_ptr<HostedWorld>> RecoverWorld(const std::string& name,
                                                          const std::shared_ptr<Commons>& commons);

}  // namespace posecast
