#pragma once

#include <string>

namespace posecast::test {

// A quantized triangle with a corner at (2, 0, 0), and a clip that turns it a quarter about Z. View 0 has its keys.
std::string MeshoptGltf();
// The triangle (0, 0, 0), (2, 0, 0), (0, 3, 0), with at most so many bytes of its encoding.
std::string DracoGltf(size_t most_bytes = std::string::npos);

}  // namespace posecast::test
