#pragma once

#include <cstdint>

#include "posecast/rig/rig.h"

namespace google::protobuf {
class MessageLite;
}

namespace posecast {

// Hashes of what files say, which their layout and comments do not change. Snapshots name their assets by them.
uint64_t FingerprintOf(const google::protobuf::MessageLite& message);
uint64_t FingerprintOf(const Rig& rig);

}  // namespace posecast
