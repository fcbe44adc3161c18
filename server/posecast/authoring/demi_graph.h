// Converts DemiEngine's state machines to rig and graph files, for `posecast convert`.
#pragma once

#include <filesystem>
#include <optional>

#include "posecast/authoring/generated_files.h"
#include "posecast/diagnostics/diagnostics.h"

namespace posecast::authoring {

// Returns a graph and a rig for each DemiEngine state machine in the file, as files to be written to `folder`. If
// `model` is empty, the clips are only names with durations. Whatever cannot be converted gets a warning. Returns
// nothing after errors.
std::optional<GeneratedFiles> ConvertDemi(const std::filesystem::path& file, const std::filesystem::path& model,
                                          const std::filesystem::path& folder, Diagnostics& diagnostics);

}  // namespace posecast::authoring
