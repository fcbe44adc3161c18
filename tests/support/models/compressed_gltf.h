// Tiny glTF files that use the meshopt and Draco compression extensions.
#pragma once

#include <string>

namespace posecast::test {

// Returns a meshopt-compressed file of a quantized triangle with a corner at (2, 0, 0), and a clip that rotates it 90
// degrees about Z. Buffer view 0 has the clip's keys.
std::string MeshoptGltf();
// Returns a Draco-compressed file of the triangle (0, 0, 0), (2, 0, 0), (0, 3, 0). Its Draco data is truncated to
// `most_bytes`.
std::string DracoGltf(size_t most_bytes = std::string::npos);

}  // namespace posecast::test
