#include "posecast/rig/references.h"

#include <map>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "posecast/diagnostics/names.h"
#include "posecast/v1/rig.pb.h"

namespace posecast {

std::optional<int> FindJoint(const Skeleton& skeleton, const std::string& name, const Source& where,
                             Diagnostics& diagnostics) {
  const std::optional<int> joint = skeleton.Find(name);
  if (!joint) {
    diagnostics.Error(where, [&] {
      return name.empty() ? "a joint must be named" : NoSuch("joint", name, skeleton.joints(), &Joint::name);
    });
  }
  return joint;
}

std::optional<int> FindJoint(const Rig& rig, const std::string& name, const Source& where, Diagnostics& diagnostics) {
  const std::optional<int> joint = rig.FindJoint(name);
  return joint ? joint : FindJoint(rig.skeleton(), name, where, diagnostics);
}

double ReadClipTime(double time, std::string_view key, const Source& source, const RigClip& clip,
                    Diagnostics& diagnostics) {
  // People round a clip's length when they put an event on its last frame.
  constexpr double kRoundingSeconds = 0.001;
  if (time >= 0 && time <= clip.duration() + kRoundingSeconds) return std::min(time, clip.duration());
  diagnostics.Error(source[key], fmt::format("'{}' is {} s, outside clip {}, which lasts {:.6g} s", key, time,
                                             Quoted(clip.name), clip.duration()));
  return time > 0 ? clip.duration() : 0;
}

Mask ReadMask(const Rig& rig, const v1::Mask& message, const Source& source, Diagnostics& diagnostics) {
  const Skeleton& skeleton = rig.skeleton();
  std::map<int, float> named_morphs;
  constexpr float kInherited = -1;
  std::vector<float> weights(skeleton.size(), kInherited);
  for (const auto* entry : SortedByKey(message.weights())) {
    const auto& [name, weight] = *entry;
    const std::optional<int> morph = skeleton.FindMorph(name);
    const std::optional<int> joint = morph ? rig.FindJoint(name) : FindJoint(rig, name, source[name], diagnostics);
    if (!(weight >= 0 && weight <= 1)) {
      diagnostics.Error(source[name],
                        fmt::format("the weight of {} must be from 0 to 1, not {}", Quoted(name), weight));
      continue;
    }
    if (joint) weights[*joint] = static_cast<float>(weight);
    if (morph) named_morphs[*morph] = static_cast<float>(weight);
  }
  for (int joint = 0; joint < skeleton.size(); ++joint) {
    const int parent = skeleton[joint].parent;
    if (weights[joint] == kInherited) weights[joint] = parent == kNoJoint ? 0 : weights[parent];
  }
  std::vector<float> morph_weights;
  for (const Morph& morph : skeleton.morphs().first(named_morphs.empty() ? 0 : skeleton.morphs().size()))
    morph_weights.push_back(morph.joint == kNoJoint ? 0 : weights[morph.joint]);
  for (const auto& [morph, weight] : named_morphs) morph_weights[morph] = weight;
  return Mask(std::move(weights), std::move(morph_weights));
}

}  // namespace posecast
