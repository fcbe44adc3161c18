// Names the files that a subscriber can download.
#pragma once

#include <compare>
#include <cstdint>

namespace posecast {

// The kinds of file, from the most urgent to the least. The numbers are those of v1::FileChunk::Kind.
enum class DownloadKind : uint8_t { kGraph = 1, kClip, kMesh };

struct DownloadId {
  DownloadKind kind;
  uint64_t id;  // The version of a graph, the hash of a clip's keys, or the id of a mesh's rig.

  auto operator<=>(const DownloadId&) const = default;
};

}  // namespace posecast
