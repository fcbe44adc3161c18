#pragma once

#include <map>
#include <memory>
#include <string>

#include <google/protobuf/struct.pb.h>

#include "posecast/studio/checker.h"
#include "posecast/studio/shot.h"
#include "posecast/world/world.h"

namespace posecast::studio {

// One character in a world of its own. All that it is told is kept, so that an earlier moment, or the same one of an
// edited graph, is found by running it again from the start.
class Preview {
 public:
  static constexpr double kMaxTicks = 36'000;

  struct Settings {
    double tick_rate = 30;
    std::string variation;

    bool operator==(const Settings&) const = default;
  };

  // After errors, it goes on with the last graph of that file that had none.
  void Show(const Checked& checked);
  absl::Status Use(const Settings& settings);
  // Sets parameters on that tick, and forgets all that was set after it. Each is written as in a script, and counts
  // whenever the graph has a parameter that it suits.
  void Set(uint64_t tick, const google::protobuf::Struct& values);
  // Forgets all that was set.
  void Restart();

  // It may be between two.
  absl::StatusOr<Shot> At(double tick);
  Shot Sample(const std::string& clip, double time) const;
  std::shared_ptr<const Rig> FindRig(uint64_t id) const;

 private:
  absl::Status Start();
  void Tick(bool poses);

  Checked playing_;
  std::shared_ptr<const Rig> newest_rig_;
  Settings settings_;
  std::map<uint64_t, std::map<std::string, google::protobuf::Value>> inputs_;

  std::unique_ptr<World> world_;  // Null when it must start again.
  const graph::Program* program_ = nullptr;
  CharacterId id_ = 0;
  uint64_t ticks_run_ = 0;  // The graph starts on tick 0, which is one of them.
  Shot shot_;
  Placement placement_before_;
  std::vector<Transform> pose_before_;
  std::vector<Transform> pose_;
};

}  // namespace posecast::studio
