// Reading a model, and the files that add clips to it.
#pragma once

#include <filesystem>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include "posecast/diagnostics/diagnostics.h"
#include "posecast/import/model.h"

namespace posecast {

namespace v1 {
class Rig;
}

// By its name's suffix.
absl::StatusOr<Model> ReadModel(const std::filesystem::path& path, ModelParts parts = ModelParts::kAll);

// Adds the clips of the rig's `animations`. It calls `on_read` for each file or folder that they depend on.
void AddAnimations(const v1::Rig& message, const Source& source, const std::filesystem::path& rig_file, Model& model,
                   absl::FunctionRef<void(const std::filesystem::path&)> on_read, Diagnostics& diagnostics);

// Whether it is one that exporters give when the artist gave none, such as "Take 001" or "mixamo.com".
bool SaysNothing(std::string_view take);

}  // namespace posecast
