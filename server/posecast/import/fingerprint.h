// Hashes the content of asset files, ignoring their formatting and comments. Snapshots identify their assets by these
// hashes.
#pragma once

#include <cstdint>

#include "posecast/rig/rig.h"

namespace google::protobuf {
class MessageLite;
}

namespace posecast {

// Hashes the content of a graph file or a rig file.
uint64_t FingerprintOf(const google::protobuf::MessageLite& message);
// Hashes what a rig took from its models: the skeleton, and the clips' keys and root motion.
uint64_t FingerprintOf(const Rig& rig);

}  // namespace posecast
