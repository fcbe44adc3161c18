// Reading a model, and the files that add clips to it.
#pragma once

#include <filesystem>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include "posecast/diagnostics/diagnostics.h"
#include "posecast/import/formats/reading.h"
#include "posecast/import/model/model.h"

namespace posecast {

namespace v1 {
class Rig;
}

// Reads a model in the format that its name's suffix gives.
absl::StatusOr<Model> ReadModel(const std::filesystem::path& path, ModelParts parts, const ModelAccess& access);

// Hears of a file or folder that is needed, and may refuse it.
using OnRead = absl::FunctionRef<absl::Status(const std::filesystem::path&)>;

// Where a clip of a model came from.
struct ClipOrigin {
  std::string take;  // Its name in its file.
  std::filesystem::path file;
};

// Returns the name that a file gives to a take whose own name says nothing.
std::string ClipNameOf(const std::filesystem::path& file);

// Adds the clips of the rig's `animations`. Returns the origin of each of the model's clips, old and new.
std::vector<ClipOrigin> AddAnimations(const v1::Rig& message, const Source& source,
                                      const std::filesystem::path& rig_file, Model& model, const ModelAccess& access,
                                      OnRead on_read, Diagnostics& diagnostics);

}  // namespace posecast
