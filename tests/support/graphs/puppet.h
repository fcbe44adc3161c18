// The puppet is a test rig from whose pose a test can read which clips are playing, at what times and weights.
//
//   root ┬ a, b, c, d                                      the probe joints, at the origin
//        ├ spine (0, 1, 0) ┬ arm (0.2, 0.4, 0) ─ forearm (0.3, 0, 0) ─ hand (0.3, 0, 0)
//        │                 └ neck (0, 0.5, 0) ─ head (0, 0.1, 0)
//        └ hips (0, 0.9, 0) ─ thigh_l (0.1, 0, 0) ─ shin_l (0, -0.4, 0.1) ─ foot_l (0, -0.4, -0.1), and _r at -0.1
//
// Clips A (1 s), B (2 s), C (0.5 s) and D (1 s) each hold their own probe at (time, 1, 0). So in any mix, a probe's y
// is its clip's weight, and x / y its time. The other clips last 1 s:
//
//   Travel  moves the root 2 m along +Z.
//   Turn    turns the root a quarter to the left.
//   Bend    turns the spine a quarter about +X.
//   Twist   turns the spine a quarter about +Y.
//   Nod     turns the neck a quarter about +X.
#pragma once

#include <memory>
#include <string>

#include "harness/temp_folder.h"
#include "posecast/graph/catalog.h"

namespace posecast::test {

// A temporary folder that holds puppet.glb, puppet.rig.json and main.graph.json.
class PuppetFolder : public TempFolder {
 public:
  // `graph` and `rig` are the JSON members of those two files, other than "rig" and "model".
  explicit PuppetFolder(const std::string& graph, const std::string& rig = "");

  // Writes NAME.graph.json for the puppet, with the JSON `members` besides "rig".
  void AddGraph(const std::string& name, const std::string& members) const;
  // Loads the folder's graphs. Throws if there are errors.
  std::shared_ptr<graph::Catalog> Load() const;
  // Loads the folder, and returns its errors and warnings, one on each line.
  std::string Problems(Diagnostics::Advice advice = Diagnostics::Advice::kLeftOut) const;
};

}  // namespace posecast::test
