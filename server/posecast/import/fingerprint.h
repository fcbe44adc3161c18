// Hashes what asset files say, in a way that their layout and comments do not change. Snapshots name their assets by
// these hashes.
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
