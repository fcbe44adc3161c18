// Plays single clips for a character that has a rig and no graph.
#pragma once

#include <optional>
#include <vector>

#include <absl/status/status.h>

#include "posecast/graph/clips/clip_clock.h"

namespace posecast::graph {

// The only node in the program of a character without a graph. It plays one of the rig's clips at a time, as game code
// says.
class Player final : public Node {
 public:
  // A ControlClip command, with its clip looked up.
  struct Control {
    std::optional<uint16_t> clip;  // An index in the rig's clips.
    std::optional<bool> loop;
    std::optional<bool> reverse;
    std::optional<Transport> transport;  // Play, pause or stop.
    std::optional<double> seek;          // The time to jump to, in seconds.
  };

  // Adds the player's fields, and all the clips of `program.rig`, to the program.
  explicit Player(Program& program);

  // Applies each member of `control` that is set. Fails if the character has no clip yet, and `control` names none.
  absl::Status Apply(const Control& control, Context& context) const;
  // Returns the Control that resumes the current clip, time and settings in the player of `other`, which is a reloaded
  // version of the rig. Returns nothing if no clip is selected, or `other` lacks the clip.
  std::optional<Control> HandOver(const Context& context, const Rig& other) const;

  UpdateResult Advance(Context& context, const Branch& branch) const override;
  double WriteRecipe(const Context& context, RecipeWriter recipe) const override;
  bool IsStateConsistent(const Context& context) const override;
  Playhead playhead(const Context& context) const override;

 private:
  // What game code has asked for, as the character's state holds it.
  struct Settings {
    uint16_t clip;
    Transport transport;  // 0 until there is a clip.
    bool plays_once;

    bool has_clip() const { return transport != Transport{}; }
  };

  void OnStart(Context& /*context*/, const Branch& /*branch*/, const StartOffset& /*offset*/) const override {}
  // Returns the selected clip, in its looping or non-looping form as `settings` says.
  const ClipPlayer& ClipOf(const Settings& settings) const {
    return (settings.plays_once ? clips_ : loops_)[settings.clip];
  }
  ClipLength LengthOf(const Settings& settings) const { return {*ClipOf(settings).clip, !settings.plays_once}; }
  // Turns looping on or off, without moving the playhead.
  void SetLooping(bool loops, Context& context) const;
  // Ends the clip's windows, and goes back to its start.
  void Rewind(Context& context) const;

  std::vector<ClipPlayer> clips_;
  std::vector<ClipPlayer> loops_;  // The same clips, as they loop.
  Field<Settings> settings_;
  Field<ClipClock> clock_;
};

}  // namespace posecast::graph
