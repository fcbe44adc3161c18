// Writes the generated mannequin as a glTF file.
#pragma once

#include <ostream>

#include "posecast/demo/mannequin/mannequin.h"

namespace posecast::mannequin {

// Writes the mannequin to `out` as binary glTF 2.0, in which joint i is node i. A failure sets the stream's error
// state.
void WriteGlb(const Mannequin& mannequin, std::ostream& out);

}  // namespace posecast::mannequin
