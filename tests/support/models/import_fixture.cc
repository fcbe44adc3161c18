#include "support/models/import_fixture.h"

#include <stdexcept>

#include "posecast/import/loader.h"
#include "posecast/pose/batch.h"

namespace posecast::test {

std::string ImportFixture::LoadFile(const std::string& name, const std::string& bytes, bool gives_advice) {
  Diagnostics diagnostics(gives_advice ? Diagnostics::Advice::kGiven : Diagnostics::Advice::kLeftOut);
  rig = Loader().LoadRig(folder.Write(name, bytes), diagnostics);
  return diagnostics.lines().empty() ? "" : folder.Relative(diagnostics.lines().front());
}

glm::mat4 ImportFixture::Matrix(const std::string& joint, double time, const std::string& clip) const {
  const std::optional<int> index = rig != nullptr ? rig->skeleton().Find(joint) : std::nullopt;
  if (!index || (!clip.empty() && rig->FindClip(clip) == nullptr)) throw std::invalid_argument("no such joint or clip");
  Library library;
  Operation operation;
  if (!rig->clips.empty()) {
    library.clips = {clip.empty() ? rig->clips[0].keys : rig->FindClip(clip)->keys};
    operation = {Operation::Kind::kSample, 0, 0, static_cast<float>(time)};
  }
  const Library* libraries = &library;
  PoseBatch batch;
  batch.Run(rig->skeleton(), {{Recipe{{&operation, 1}, {&libraries, 1}}}});
  batch.ToModelSpace();
  return batch.ModelMatrix(0, *index);
}

glm::vec3 ImportFixture::Skinned(const Vertex& vertex, double time) const {
  glm::vec4 sum(0.0f);
  for (int i = 0; i < 4; ++i) {
    const auto& [joint, inverse_bind] = rig->info.bindings.at(vertex.bindings[i]);
    const glm::mat4 model = joint != kNoJoint ? Matrix(rig->skeleton()[joint].name, time) : glm::mat4(1.0f);
    sum += vertex.weights[i] * (model * inverse_bind * glm::vec4(vertex.position, 1));
  }
  return sum;
}

std::vector<std::string> ImportFixture::VisibleJoints() const {
  std::vector<std::string> names;
  for (const Joint& joint : rig->skeleton().joints()) {
    if (!joint.hidden) names.push_back(joint.name);
  }
  return names;
}

std::vector<std::string> ImportFixture::ClipNames() const {
  std::vector<std::string> names(rig->clips.size());
  std::ranges::transform(rig->clips, names.begin(), &RigClip::name);
  return names;
}

}  // namespace posecast::test
