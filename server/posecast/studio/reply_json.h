// Converts the runtime's types to the JSON that the page reads. page/src/api.ts declares the same shapes in TypeScript.
#pragma once

#include <nlohmann/json.hpp>

#include "posecast/studio/checker.h"
#include "posecast/studio/display_frame.h"

namespace posecast::studio {

using Json = nlohmann::ordered_json;

// Lists the functions of the expression language, which the page offers as completions.
Json FunctionsJson();
// Describes a check: its findings, the rig's joints and clips, and the types of the graph's parameters and values.
Json CheckResultJson(const CheckResult& checked, const Project& project);
// Describes all that the page needs to draw a character: its skeleton, mesh, textures, sockets and hitboxes.
Json ModelJson(const RigInfo& rig, const Mesh& mesh);
// Describes one frame for the page to show.
Json FrameJson(const DisplayFrame& frame);

}  // namespace posecast::studio
