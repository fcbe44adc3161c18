#include "posecast/import/formats/morph_building.h"

#include <algorithm>
#include <set>

#include "posecast/base/hash.h"
#include "posecast/import/text.h"

namespace posecast {
namespace {

// Returns a hash of the morph target's weights in all the clips.
uint64_t HashOfWeights(const MeshMorph& morph) {
  Digest digest;
  digest.Add(morph.rest);
  for (const auto& [clip, track] : morph.tracks) {
    for (const float time : track.times) {
      const auto weight = static_cast<float>(track.weight(time, StepSide::kAfter));
      if (weight != morph.rest) digest.Add(clip).Add(time).Add(weight);
    }
  }
  return digest.value();
}

}  // namespace

std::vector<int> AddMorphs(std::span<const MeshMorph> morphs, Model& model) {
  std::vector<int> indices;
  std::map<std::pair<std::string, uint64_t>, int> added;
  std::set<std::string> taken;
  for (const MeshMorph& morph : morphs) {
    const auto [entry, is_new] = added.try_emplace({morph.name, HashOfWeights(morph)}, -1);
    if (is_new && model.morphs.size() < kMaxMorphs) {
      entry->second = static_cast<int>(model.morphs.size());
      const std::string wanted = taken.contains(AsUtf8(morph.name)) ? morph.mesh + '.' + morph.name : morph.name;
      const std::string name = UniqueName(wanted, "morph", model.morphs.size(), taken);
      model.morphs.push_back({name, kNoJoint, morph.rest});
      for (const auto& [clip, track] : morph.tracks) model.clips[clip].morph_tracks.emplace_back(track).morph = name;
    }
    indices.push_back(entry->second);
  }
  if (std::ranges::count(indices, -1) > 0)
    model.warnings.push_back(fmt::format("its morph targets past the limit of {} are left out", kMaxMorphs));
  return indices;
}

void FindMorphJoints(Model& model) {
  std::vector<std::map<int, double>> shares(model.morphs.size());
  for (const MeshPart& part : model.mesh.parts) {
    for (const MorphShape& shape : part.shapes) {
      std::map<int, double>& share = shares[shape.morph];
      // A few hundred vertices are enough to tell.
      for (size_t at = 0; at < shape.offsets.size(); at += 1 + shape.offsets.size() / 256) {
        const Vertex& vertex = part.vertices[shape.offsets[at].vertex];
        for (int i = 0; i < 4; ++i)
          share[model.bindings[vertex.bindings[i]].joint] +=
              vertex.weights[i] * glm::length(shape.offsets[at].position);
      }
    }
  }
  for (size_t morph = 0; morph < shares.size(); ++morph) {
    if (!shares[morph].empty())
      model.morphs[morph].joint =
          std::ranges::max_element(shares[morph], {}, &std::pair<const int, double>::second)->first;
  }
}

}  // namespace posecast
