// Adds clips to a model from the other files that its rig file lists under `animations`.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "posecast/diagnostics/diagnostics.h"
#include "posecast/import/formats/model_access.h"
#include "posecast/import/model/model.h"
#include "posecast/import/rig/clip_adapter.h"

namespace posecast {

// The file that a clip was imported from, and its original name.
struct ClipOrigin {
  std::string take;  // The clip's name in its own file, where FBX calls it a "take".
  std::filesystem::path file;
};

// Derives a clip's name from its file's: the stem, or the part of the stem after an "@". It is for clips that have only
// an exporter's default name.
std::string ClipNameFromFile(const std::filesystem::path& file);

// Adds the clips of the rig's `animations` to `model`, through `adapter`. Returns the origin of each of the model's
// clips, old and new.
std::vector<ClipOrigin> AddAnimations(const v1::Rig& message, const Source& source,
                                      const std::filesystem::path& rig_file, Model& model, ClipAdapter& adapter,
                                      const ModelAccess& access, ReadCallback on_read, Diagnostics& diagnostics);

}  // namespace posecast
