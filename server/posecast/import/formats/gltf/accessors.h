// Reads the typed arrays of a glTF file, which it calls accessors, with every index and size checked.
#pragma once

#include <vector>

#include "posecast/import/formats/gltf/document.h"

namespace posecast::gltf {

inline constexpr size_t kMaxAccessorElements = size_t{1} << 24;

// Returns the elements of the accessor at `index` as a flat list, with `width` numbers for each element. They are
// normalized if the accessor says so, have its sparse values applied, and are all finite. Doubles hold every component
// type exactly. `owner` names what uses the accessor, for errors.
absl::StatusOr<std::vector<double>> ReadAccessor(const Document& document, std::string_view owner, int index,
                                                 int width);

}  // namespace posecast::gltf
