#include "posecast/graph/compile/other_rig.h"

#include <utility>

namespace posecast::graph {

bool MustFollowParent(const Rig& own, const Rig& rig, uint64_t replaced) {
  return own.assets != rig.assets && (own.assets == replaced || !SameSkeleton(own.skeleton(), rig.skeleton()));
}

OtherRigFinder::OtherRigFinder(GraphFinder& finder, const GraphSource& main, std::shared_ptr<const Rig> rig)
    : finder_(finder), main_(main), rig_(std::move(rig)) {
  Move(main);
}

std::shared_ptr<const GraphSource> OtherRigFinder::Find(const GraphSource& parent, const std::string& path,
                                                        Diagnostics& diagnostics) {
  const std::shared_ptr<const GraphSource> child = finder_.Find(*originals_.at(&parent), path, diagnostics);
  return child != nullptr ? Move(*child) : nullptr;
}

std::shared_ptr<const GraphSource> OtherRigFinder::Move(const GraphSource& graph) {
  std::shared_ptr<const GraphSource>& moved = moved_[&graph];
  if (moved != nullptr) return moved;
  GraphSource copy = graph;
  if (&graph == &main_ || MustFollowParent(*graph.rig, *rig_, main_.rig->assets)) {
    copy.rig = rig_;
    copy.rig_name = rig_->info.name;
    copy.assets = Digest().Add(graph.assets).Add(rig_->assets).value();
  }
  moved = std::make_shared<const GraphSource>(std::move(copy));
  originals_[moved.get()] = &graph;
  return moved;
}

}  // namespace posecast::graph
