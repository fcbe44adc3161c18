#pragma once

#include <optional>
#include <vector>

#include <absl/status/status.h>

#include "posecast/graph/clips/clip_clock.h"

namespace posecast::graph {

// The whole program of a character without a graph: one of its rig's clips at a time, as game code says.
class Player final : public Node {
 public:
  // ControlClip, with its clip looked up.
  struct Control {
    std::optional<uint16_t> clip;  // Among the rig's.
    std::optional<bool> loop;
    std::optional<bool> reverse;
    std::optional<Transport> transport;
    std::optional<double> seek;
  };

  explicit Player(Program& program);

  absl::Status Apply(const Control& control, Context& context) const;
  // What has the player of another version of its rig go on from here. Nothing if that lacks its clip.
  std::optional<Control> HandOver(const Context& context, const Rig& other) const;

  Advanced Advance(Context& context, const Branch& branch) const override;
  double WriteRecipe(const Context& context, RecipeWriter recipe) const override;
  bool CanRun(const Context& context) const override;
  Playhead playhead(const Context& context) const override;

 private:
  struct Settings {
    uint16_t clip;
    Transport transport;  // 0 until there is a clip.
    bool plays_once;

    bool has_clip() const { return transport != Transport{}; }
  };

  void OnStart(Context& /*context*/, const Branch& /*branch*/, const Offset& /*offset*/) const override {}
  const ClipPlayer& ClipOf(const Settings& settings) const {
    return (settings.plays_once ? clips_ : loops_)[settings.clip];
  }
  ClipLength LengthOf(const Settings& settings) const { return {*ClipOf(settings).clip, !settings.plays_once}; }
  void SetLooping(bool loops, Context& context) const;
  void Rewind(Context& context) const;

  std::vector<ClipPlayer> clips_;
  std::vector<ClipPlayer> loops_;  // The same clips, as they loop.
  Field<Settings> settings_;
  Field<ClipClock> clock_;
};

}  // namespace posecast::graph
