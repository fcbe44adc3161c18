// What the importer does about glTF extensions, apart from those that compress a file.
#pragma once

#include <absl/status/status.h>
#include <nlohmann/json_fwd.hpp>

#include "posecast/import/formats/gltf/document.h"

namespace posecast::gltf {

// Both functions throw nlohmann::json::exception for JSON of the wrong shape.

// Fails if the file requires an unsupported extension that could affect its poses. Also sets `is_vrm_0` and
// `humanoid_bones` in `document`, and adds a warning if the file has VRM constraints.
absl::Status CheckExtensions(const nlohmann::json& json, Document& document);

// Rewrites each KHR_animation_pointer channel that animates a node's translation, rotation, scale or weights as an
// ordinary channel. It removes the other channels that name no node, with a warning for those that change more than the
// model's looks.
void ResolvePointerChannels(nlohmann::json& json, Document& document);

}  // namespace posecast::gltf
