// Adds clips to a model from the other files that its rig file lists under `animations`.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/status/status.h>

#include "posecast/diagnostics/diagnostics.h"
#include "posecast/import/formats/model_access.h"
#include "posecast/import/model/model.h"

namespace posecast {

namespace v1 {
class Rig;
}

// Is told of each file or folder that the clips depend on. It returns an error to forbid the use of that path.
using ReadCallback = absl::FunctionRef<absl::Status(const std::filesystem::path&)>;

// Says where a clip of a model came from.
struct ClipOrigin {
  std::string take;  // The clip's name in its file.
  std::filesystem::path file;
};

// Returns the name for a take that has only a default name: the file's stem, or the part of that after an "@".
std::string ClipNameFromFile(const std::filesystem::path& file);

// Adds the clips of the rig's `animations` to `model`. Returns the origin of each of the model's clips, old and new.
std::vector<ClipOrigin> AddAnimations(const v1::Rig& message, const Source& source,
                                      const std::filesystem::path& rig_file, Model& model, const ModelAccess& access,
                                      ReadCallback on_read, Diagnostics& diagnostics);

}  // namespace posecast
