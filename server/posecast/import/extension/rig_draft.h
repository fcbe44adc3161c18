// A rig whose files have all been read, and that has yet to be built.
#pragma once

#include "posecast/diagnostics/source.h"
#include "posecast/import/model/model.h"
#include "posecast/v1/rig.pb.h"

namespace posecast {

// The arguments of BuildRig. The message includes all that the rig inherits, and the model has the clips of all its
// files.
struct RigDraft {
  v1::Rig message;
  Source source;
  Model model;
};

}  // namespace posecast
