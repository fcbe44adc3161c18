// What the poses of a graph's nodes can be made of, in the order that the nodes are compiled. A node that mixes asks
// this whether its inputs can be half a turn apart, so that the many which cannot are spared the work in arcs.h.
#pragma once

#include <algorithm>
#include <vector>

#include "posecast/rig/clip_extent.h"

namespace posecast::graph {

class PoseSources {
 public:
  void Add(const ClipExtent& clip) { sources_.push_back(&clip); }
  // For rotations that are known only as the graph runs, such as those of a graph in a slot.
  void AddUnknown() { sources_.push_back(nullptr); }
  size_t size() const { return sources_.size(); }

  // For each joint, whether two poses from the sources that have been added since `first` may be opposed on it.
  std::vector<bool> OpposedJoints(size_t first, const Skeleton& skeleton) const {
    constexpr size_t kMostCompared = 32;
    const std::span sources = std::span(sources_).subspan(first);
    const bool is_unknown = sources.size() > kMostCompared || std::ranges::count(sources, nullptr) > 0;
    std::vector<bool> is_opposed(skeleton.size(), is_unknown);
    if (!is_unknown) MarkOpposedJoints(skeleton, sources, is_opposed);
    return is_opposed;
  }

  bool MayBeOpposed(size_t first, const Skeleton& skeleton) const {
    const std::vector<bool> is_opposed = OpposedJoints(first, skeleton);
    return std::ranges::count(is_opposed, true) > 0;
  }

 private:
  std::vector<const ClipExtent*> sources_;
};

}  // namespace posecast::graph
