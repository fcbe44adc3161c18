// Renaming, cutting and turning a model's clips, as its rig file says.
#pragma once

#include <string>
#include <vector>

#include "posecast/diagnostics/diagnostics.h"
#include "posecast/import/model/model.h"

namespace posecast {

namespace v1 {
class Rig;
}

// The rig's clips: those of the model that remain, and then by name those that are made from others.
std::vector<ModelClip> EditClips(const Model& model, const v1::Rig& message, const Source& source,
                                 Diagnostics& diagnostics);

// That of its file, or else a usual one that all its keys are on, or else 30.
double LikelyFrameRate(const ModelClip& clip);

// Checks that the clip has that frame. A `frame_rate` of 0 is one that is not known.
double TimeOfFrame(double frame, double frame_rate, const std::string& clip, double duration, const Source& source,
                   Diagnostics& diagnostics);

}  // namespace posecast
