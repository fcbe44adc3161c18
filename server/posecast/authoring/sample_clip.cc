#include "posecast/authoring/sample_clip.h"

#include <algorithm>

namespace posecast {

PoseBatch SampleClip(const Skeleton& skeleton, const RigClip& clip, double time) {
  const Library library{.clips = {clip.keys}};
  const Library* libraries = &library;
  const Operation sample{.kind = Operation::Kind::kSample,
                         .index = 0,
                         .value = static_cast<float>(std::clamp(time, 0.0, clip.duration()))};
  const Recipe recipe{{&sample, 1}, {&libraries, 1}};
  PoseBatch batch;
  batch.Run(skeleton, {&recipe, 1});
  batch.ToModelSpace();
  return batch;
}

}  // namespace posecast
