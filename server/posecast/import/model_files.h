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

// By its name's suffix. None of the files that it names is read from outside `fence`, if there is one.
absl::StatusOr<Model> ReadModel(const std::filesystem::path& path, ModelParts parts = ModelParts::kAll,
                                const std::filesystem::path& fence = {});

// Hears of a file or folder that is needed, and may refuse it.
using OnRead = absl::FunctionRef<absl::Status(const std::filesystem::path&)>;

// Adds the clips of the rig's `animations`.
void AddAnimations(const v1::Rig& message, const Source& source, const std::filesystem::path& rig_file, Model& model,
                   const std::filesystem::path& fence, OnRead on_read, Diagnostics& diagnostics);

// Whether it is one that exporters give when the artist gave none, such as "Take 001" or "mixamo.com".
bool SaysNothing(std::string_view take);

}  // namespace posecast
