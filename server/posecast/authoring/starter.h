// Generates the first rig, graph and script for a model, for `posecast init`.
#pragma once

#include <filesystem>
#include <optional>
#include <span>

#include "posecast/authoring/generated_files.h"
#include "posecast/diagnostics/diagnostics.h"

namespace posecast::authoring {

// Returns a commented rig and graph for the model, and a `posecast simulate` script that exercises them, as files to be
// written to `folder`. The `clip_files` become the rig's `animations`. Returns nothing after errors.
std::optional<GeneratedFiles> GenerateStarter(const std::filesystem::path& model,
                                              std::span<const std::filesystem::path> clip_files,
                                              const std::filesystem::path& folder, Diagnostics& diagnostics);

}  // namespace posecast::authoring
