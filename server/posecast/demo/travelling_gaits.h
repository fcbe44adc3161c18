// Makes a character's *gaits*, the clips in which it walks or runs, carry it over the ground. Any graph that plays them
// then moves its character at the speed that the feet show, through every blend and fade.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>

#include "posecast/rig/sources.h"

namespace posecast::demo {

// Returns the rig that `posecast init` would write for a bare model, in which the clips that travel have root motion.
// Returns null if the model cannot be read, or has neither a gait nor a clip that travels.
std::shared_ptr<const Rig> GuessRigWithGaits(const std::filesystem::path& model);

// Gives graphs a copy of their rig in which each gait that plays on the spot has root motion. The gait's speed is its
// `ground_speed`, or else is measured from its feet.
class TravellingGaits final : public GraphFinder {
 public:
  // `files` finds the graphs as they were written, and must outlive this object.
  explicit TravellingGaits(GraphFinder& files) : files_(files) {}

  // Returns `graph` with the changed rig, or null if `graph` is null. Compile it with this object as its finder.
  std::shared_ptr<const GraphSource> Adapt(const std::shared_ptr<const GraphSource>& graph);

  bool Exists(const GraphSource& parent, const std::string& path) const override { return files_.Exists(parent, path); }
  std::shared_ptr<const GraphSource> Find(const GraphSource& parent, const std::string& path,
                                          Diagnostics& diagnostics) override {
    return Adapt(files_.Find(parent, path, diagnostics));
  }
  std::shared_ptr<const Rig> FindRig(const GraphSource& graph, const std::string& path, const Source& where,
                                     Diagnostics& diagnostics) override {
    return Adapt(files_.FindRig(graph, path, where, diagnostics));
  }

 private:
  std::shared_ptr<const Rig> Adapt(const std::shared_ptr<const Rig>& rig);

  GraphFinder& files_;
  // The compiler tells graphs and rigs apart by address, so each is copied only once.
  std::map<std::shared_ptr<const GraphSource>, std::shared_ptr<const GraphSource>> graphs_;
  std::map<std::shared_ptr<const Rig>, std::shared_ptr<const Rig>> rigs_;
};

}  // namespace posecast::demo
