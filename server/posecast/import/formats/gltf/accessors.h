#pragma once

#include <vector>

#include "posecast/import/formats/gltf/document.h"

namespace posecast::gltf {

inline constexpr size_t kMaxAccessorElements = size_t{1} << 24;

// An accessor's elements of `width` numbers each, one after another: normalized if it says so, with its sparse
// values in place, and all finite. Doubles hold every component type exactly.
absl::StatusOr<std::vector<double>> ReadAccessor(const Document& document, std::string_view owner, int index,
                                                 int width);

}  // namespace posecast::gltf
