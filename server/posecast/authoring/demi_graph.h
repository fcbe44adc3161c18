#pragma once

#include <filesystem>
#include <optional>

#include "posecast/authoring/drafts.h"
#include "posecast/diagnostics/diagnostics.h"

namespace posecast::authoring {

// A graph and a rig for each DemiEngine state machine in the file, as files of `folder`. Without a `model`, their clips
// are only names with durations. What cannot carry over is a warning. Nothing after errors.
std::optional<Drafts> ConvertDemi(const std::filesystem::path& file, const std::filesystem::path& model,
                                  const std::filesystem::path& folder, Diagnostics& diagnostics);

}  // namespace posecast::authoring
