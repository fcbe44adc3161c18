// Works out, as a graph is compiled, which of its mixes could ever have inputs that are half a turn apart.
#pragma once

#include <algorithm>
#include <vector>

#include "posecast/base/assert.h"
#include "posecast/rig/clip_extent.h"

namespace posecast::graph {

// Lists the clips that nodes' poses can come from, in the order of compilation, to find which mixes can have *opposed*
// inputs: rotations about half a turn apart. A mixing node saves size() before it compiles its inputs, and passes that
// as `first` afterwards. The many mixes that cannot be opposed skip the tracking in arcs.h.
class PoseSources {
 public:
  void Add(const ClipExtent& clip) { sources_.push_back(&clip); }
  // Adds a source whose rotations are known only as the graph runs, such as a graph in a slot.
  void AddUnknown() { sources_.push_back(nullptr); }
  size_t size() const { return sources_.size(); }

  // Returns, for each joint, whether two poses from the sources at index `first` and later may be opposed on it.
  std::vector<bool> OpposedJoints(size_t first, const Skeleton& skeleton) const {
    POSECAST_ASSERT(first <= sources_.size());
    constexpr size_t kMaxCompared = 32;
    const std::span sources = std::span(sources_).subspan(first);
    const bool is_unknown = sources.size() > kMaxCompared || std::ranges::count(sources, nullptr) > 0;
    std::vector<bool> is_opposed(skeleton.size(), is_unknown);
    if (!is_unknown) MarkOpposedJoints(skeleton, sources, is_opposed);
    return is_opposed;
  }

  // Returns whether OpposedJoints finds any joint.
  bool MayBeOpposed(size_t first, const Skeleton& skeleton) const {
    const std::vector<bool> is_opposed = OpposedJoints(first, skeleton);
    return std::ranges::count(is_opposed, true) > 0;
  }

 private:
  std::vector<const ClipExtent*> sources_;  // A null stands for an unknown source.
};

}  // namespace posecast::graph
