// Renames, trims and rotates a model's clips, as its rig file says.
#pragma once

#include <string>
#include <vector>

#include "posecast/diagnostics/diagnostics.h"
#include "posecast/import/model/model.h"

namespace posecast {

namespace v1 {
class Rig;
}

// Applies the rig file's edits to the model's clips. Returns the model's remaining clips, followed by the clips that
// are derived with `from`, in order of name.
std::vector<ModelClip> EditClips(const Model& model, const v1::Rig& message, const Source& source,
                                 Diagnostics& diagnostics);

// Returns the frame rate of the clip's file. If the file has none, guesses a common rate that puts every key on a
// frame, and falls back to 30.
double LikelyFrameRate(const ModelClip& clip);

// Converts a frame number to seconds, and reports an error if it lies outside `duration`. `clip` is the clip's name,
// for errors. A `frame_rate` of 0 means unknown, which is an error too.
double TimeOfFrame(double frame, double frame_rate, const std::string& clip, double duration, const Source& source,
                   Diagnostics& diagnostics);

}  // namespace posecast
