// Renames, cuts and turns a model's clips, as its rig file says.
#pragma once

#include <string>
#include <vector>

#include "posecast/diagnostics/diagnostics.h"
#include "posecast/import/model/model.h"

namespace posecast {

namespace v1 {
class Rig;
}

// Returns the rig's clips: first those of the model that remain, and then those that are made from others, in order of
// name.
std::vector<ModelClip> EditClips(const Model& model, const v1::Rig& message, const Source& source,
                                 Diagnostics& diagnostics);

// Returns the frame rate of the clip's file; or else a usual rate whose frames all its keys are on; or else 30.
double LikelyFrameRate(const ModelClip& clip);

// Returns the time of a frame in seconds, and reports an error if the clip has no such frame. A `frame_rate` of 0 means
// that the rate is not known, which is an error too.
double TimeOfFrame(double frame, double frame_rate, const std::string& clip, double duration, const Source& source,
                   Diagnostics& diagnostics);

}  // namespace posecast
