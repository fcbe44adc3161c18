// Plays the graph that is being edited, so that the page can show any tick of it.
#pragma once

#include <map>
#include <memory>
#include <string>

#include <google/protobuf/struct.pb.h>

#include "posecast/studio/checker.h"
#include "posecast/studio/display_frame.h"
#include "posecast/world/world.h"

namespace posecast::studio {

// Runs one character in a world of its own. Every parameter change is recorded, so the preview reaches an earlier tick,
// or the same tick of an edited graph, by running again from the start. Only one thread may use it at a time.
class Preview {
 public:
  static constexpr double kMaxTicks = 36'000;  // The last tick that a preview can show.

  // The playback options that the user chooses in the page.
  struct Settings {
    double tick_rate = 30;
    std::string variation;  // The variation of the graph to play, or empty for the default.

    bool operator==(const Settings&) const = default;
  };

  // Switches the preview to the graph in `checked`. If that graph has errors, the last valid version of the same file
  // keeps playing.
  void Show(const CheckResult& checked);
  // Changes the tick rate or the variation. The recorded parameter changes stay.
  absl::Status Configure(const Settings& settings);
  // Records that the parameters in `values` change on `tick`, and discards the changes of all later ticks. The values
  // have the same JSON form as in a script. One is ignored while the graph has no parameter of its name and type.
  void RecordParameters(uint64_t tick, const google::protobuf::Struct& values);
  // Discards all the recorded parameter changes, so that the next FrameAt runs the graph from the start.
  void Restart();

  // Runs the graph up to `tick`, and returns the frame there. A fractional `tick` is interpolated. Without a graph to
  // play, the frame shows the rig's rest pose.
  absl::StatusOr<DisplayFrame> FrameAt(double tick);
  // Samples the clip named `clip` at `time`, in seconds, without the graph. An unknown clip gives the rest pose.
  DisplayFrame ClipFrame(const std::string& clip, double time) const;
  // Returns the rig whose id is `id` if the preview still uses it, or else null.
  std::shared_ptr<const Rig> FindRig(uint64_t id) const;

 private:
  // Makes a new world, and spawns the character in it.
  absl::Status Start();
  // Runs the next tick, with its recorded parameter changes. The pose is computed only if `needs_pose` is true.
  void Tick(bool needs_pose);

  CheckResult playing_;  // The last check of the open file that had no errors, if there has been one.
  // The last rig that could be read, even if the graph that came with it had errors.
  std::shared_ptr<const Rig> newest_rig_;
  Settings settings_;
  // The recorded parameter changes, by tick and then by name.
  std::map<uint64_t, std::map<std::string, google::protobuf::Value>> inputs_;

  std::unique_ptr<World> world_;  // The character's world, or null if it must be run again from the start.
  const graph::Program* program_ = nullptr;
  CharacterId id_ = 0;
  uint64_t ticks_run_ = 0;              // How many ticks have run, counting tick 0, on which the graph starts.
  DisplayFrame frame_;                  // The placement, events and path as of the last tick that ran.
  Placement placement_before_;          // The placement one tick earlier.
  std::vector<Transform> pose_before_;  // The local pose one tick earlier.
  std::vector<Transform> pose_;         // The local pose of the last tick that was posed.
  std::vector<float> morph_weights_before_;
  std::vector<float> morph_weights_;
};

}  // namespace posecast::studio
