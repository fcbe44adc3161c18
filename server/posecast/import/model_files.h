// Reading a model, and the files that add clips to it.
#pragma once

#include <filesystem>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include "posecast/diagnostics/diagnostics.h"
#include "posecast/import/model.h"
#include "posecast/import/reading.h"

namespace posecast {

namespace v1 {
class Rig;
}

// Reads a model in the format that its name's suffix gives.
absl::StatusOr<Model> ReadModel(const std::filesystem::path& path, ModelParts parts, const ModelAccess& access);

// Hears of a file or folder that is needed, and may refuse it.
using OnRead = absl::FunctionRef<absl::Status(const std::filesystem::path&)>;

// Adds the clips of the rig's `animations`.
void AddAnimations(const v1::Rig& message, const Source& source, const std::filesystem::path& rig_file, Model& model,
                   const ModelAccess& access, OnRead on_read, Diagnostics& diagnostics);

}  // namespace posecast
