#pragma once

#include <filesystem>
#include <optional>

#include "posecast/authoring/drafts.h"
#include "posecast/diagnostics/diagnostics.h"

namespace posecast::authoring {

// A commented rig and graph for the model, and a script that tries them, as files of `folder`. Nothing after errors.
std::optional<Drafts> DraftStarter(const std::filesystem::path& model, const std::filesystem::path& folder,
                                   Diagnostics& diagnostics);

}  // namespace posecast::authoring
