#include "posecast/import/rig/mesh_parts.h"

#include <algorithm>
#include <set>

#include "posecast/diagnostics/names.h"
#include "posecast/import/model_search.h"
#include "posecast/v1/rig.pb.h"

namespace posecast {

void AddParts(const v1::Rig& message, const Source& source, Rig& rig, Diagnostics& diagnostics) {
  std::set<std::string> names;
  for (const MeshPart& part : rig.mesh.parts) names.insert(part.name);
  for (const std::string& name : names) rig.info.parts.push_back({name});
  for (int i = 0; i < message.hidden_parts_size(); ++i) {
    const std::string& pattern = message.hidden_parts(i);
    bool has_matched = false;
    for (PartInfo& part : rig.info.parts) {
      if (names.contains(pattern) ? part.name == pattern : MatchesWildcards(part.name, pattern))
        has_matched = part.hidden = true;
    }
    if (!has_matched) diagnostics.Error(source["hidden_parts"][i], [&] { return NoSuch("part", pattern, names); });
  }
}

BodySkin VisibleSkinOf(const Rig& rig) {
  if (std::ranges::none_of(rig.info.parts, &PartInfo::hidden)) return BodySkin::Of(rig.info, rig.mesh);
  Mesh visible;
  std::ranges::copy_if(rig.mesh.parts, std::back_inserter(visible.parts), [&](const MeshPart& part) {
    return std::ranges::count(rig.info.parts, PartInfo{part.name, true}) == 0;
  });
  return BodySkin::Of(rig.info, visible);
}

}  // namespace posecast
