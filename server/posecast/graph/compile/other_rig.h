// Runs a graph on another rig than the one that its files name.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "posecast/rig/sources.h"

namespace posecast::graph {

// Whether a child graph, or an attached one, that names the rig `own` must run on `rig` too, once its parent has been
// moved there from the rig with the hash `replaced`. A graph keeps a rig of its own that has the right skeleton.
bool MustFollowParent(const Rig& own, const Rig& rig, uint64_t replaced);

// Finds graphs through another finder, and gives them a different rig.
class OtherRigFinder final : public GraphFinder {
 public:
  // `main` is the main graph, which is to run on `rig`. It and `finder` must outlive this object.
  OtherRigFinder(GraphFinder& finder, const GraphSource& main, std::shared_ptr<const Rig> rig);

  // Returns the main graph, with the new rig.
  const GraphSource& main() const { return *moved_.at(&main_); }

  bool Exists(const GraphSource& parent, const std::string& path) const override {
    return finder_.Exists(*originals_.at(&parent), path);
  }
  std::shared_ptr<const GraphSource> Find(const GraphSource& parent, const std::string& path,
                                          Diagnostics& diagnostics) override;
  std::shared_ptr<const Rig> FindRig(const GraphSource& /*graph*/, const std::string& /*path*/, const Source& /*where*/,
                                     Diagnostics& /*diagnostics*/) override {
    return rig_;
  }

 private:
  // Returns the copy of `graph` that this finder gives out, which is the same object each time.
  std::shared_ptr<const GraphSource> Move(const GraphSource& graph);

  GraphFinder& finder_;
  const GraphSource& main_;
  std::shared_ptr<const Rig> rig_;
  std::map<const GraphSource*, std::shared_ptr<const GraphSource>> moved_;  // The copies, by their originals.
  std::map<const GraphSource*, const GraphSource*> originals_;              // The originals, by their copies.
};

}  // namespace posecast::graph
