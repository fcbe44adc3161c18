// `posecast sample`: prints the pose of a clip at given times.
#include <fmt/format.h>

#include "posecast/authoring/sample_clip.h"
#include "posecast/cli/commands.h"
#include "posecast/cli/output.h"
#include "posecast/diagnostics/names.h"
#include "posecast/import/files.h"
#include "posecast/import/loader.h"

namespace posecast::cli {
namespace {

// Prints one line of JSON with each joint's model-space transform, `time` seconds into `clip`.
void PrintSample(const Skeleton& skeleton, const RigClip& clip, double time) {
  const PoseBatch batch = SampleClip(skeleton, clip, time);
  std::vector<std::string> joints;
  for (int joint = 0; joint < skeleton.size(); ++joint) {
    if (!skeleton[joint].hidden) joints.push_back(JsonMember(skeleton[joint].name, batch.Model(0, joint)));
  }
  fmt::print("{{\"time\": {}, \"joints\": {{{}}}}}\n", time, fmt::join(joints, ", "));
}

}  // namespace

int Sample(const std::string& rig, const std::string& clip, const std::vector<double>& times) {
  Diagnostics diagnostics = MakeProgressDiagnostics();
  const std::shared_ptr<const Rig> loaded = Loader(Loader::RootMotion::kKeptInPose).LoadRig(rig, diagnostics);
  if (loaded == nullptr) return PrintDiagnostics(diagnostics);
  const RigClip* found = loaded->FindClip(clip);
  if (found == nullptr) {
    diagnostics.Error(Source(rig), NoSuch("clip", clip, loaded->clips, &RigClip::name));
  } else if (HasSuffix(rig, kPackSuffix) && !found->root.empty()) {
    diagnostics.Error(Source(rig),
                      "a pack has this clip without its root motion; sample the rig that it was cooked from");
  } else {
    for (const double time : times) PrintSample(loaded->skeleton(), *found, time);
  }
  return PrintDiagnostics(diagnostics);
}

}  // namespace posecast::cli
