// The runtime's types, as page/src/api.ts has them.
#pragma once

#include <nlohmann/json.hpp>

#include "posecast/studio/checker.h"
#include "posecast/studio/shot.h"

namespace posecast::studio {

using Json = nlohmann::ordered_json;

Json FunctionsJson();
Json CheckedJson(const Checked& checked, const Project& project);
Json ModelJson(const RigInfo& rig, const Mesh& mesh);
Json ShotJson(const Shot& shot);

}  // namespace posecast::studio
