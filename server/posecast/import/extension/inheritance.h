// Gives a rig what it inherits from its *base*: the rig that it extends.
#pragma once

#include <filesystem>

#include "posecast/import/extension/rig_draft.h"
#include "posecast/import/rig/clip_adapter.h"

namespace posecast {

// Moves `base` onto the model of `rig`, whose files `adapter` adapts. The base's clips are added to that model, and its
// settings are rewritten for the new joints and size. Returns false after errors.
bool MoveOntoModel(RigDraft& base, const std::filesystem::path& base_file, RigDraft& rig, ClipAdapter& adapter,
                   Diagnostics& diagnostics);

// Multiplies the lengths and speeds in `base` to suit `message`, which keeps its model but may give it another scale.
void FitToScale(const v1::Rig& message, v1::Rig& base);

// Replaces the settings of `rig` with those of `base`, changed by its own. Masks, sockets, hitboxes and cues are
// replaced by name, and a clip's settings field by field. A list that `rig` gives as empty stays empty.
void InheritSettings(const RigDraft& base, RigDraft& rig);

}  // namespace posecast
