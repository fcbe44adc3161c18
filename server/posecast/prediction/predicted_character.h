// One character that a client owns, and shows ahead of the server whenever it can.
#pragma once

#include <memory>
#include <optional>

#include "posecast/prediction/event_ledger.h"
#include "posecast/prediction/graph_downloads.h"
#include "posecast/prediction/prediction.h"
#include "posecast/prediction/prediction_clock.h"
#include "posecast/prediction/smoother.h"
#include "posecast/prediction/timeline.h"

namespace posecast::prediction {

// Joins a character's timeline, its events and its smoothing, and puts the result into the scene.
class PredictedCharacter {
 public:
  // What the character needs on one advance of the scene.
  struct Step {
    const OwnedState* owned;  // The server's newest state, or null if the client no longer owns the character.
    const GraphDownloads& graphs;
    PredictionClock& clock;
    double shown_before;  // The clock's tick on the advance before.
    double seconds;       // The time since then.
  };

  PredictedCharacter(CharacterId id, GraphRunner& runner, double smoothing_seconds)
      : id_(id), runner_(runner), timeline_(runner), smoother_(smoothing_seconds) {}

  void Advance(Playback::Editor& editor, const Step& step);
  absl::Status Send(Input input) { return timeline_.AddInput(std::move(input)); }

  const PredictionStatus& status() const { return status_; }
  // Returns whether the stream can show the character and fire its events without further help.
  bool is_settled() const { return timeline_.empty() && ledger_.empty() && smoother_.is_settled(); }

 private:
  // Compares the server's newest state with the timeline, or clears that if the character cannot be predicted. Returns
  // whether the timeline has started afresh.
  bool Reconcile(const Step& step, bool is_in_scene);
  // These two put the character into the scene: from the timeline, or as the stream has it.
  void ShowPredicted(Playback::Editor& editor, const Step& step, bool has_jumped, const Character& streamed);
  void ShowStreamed(Playback::Editor& editor, const Step& step, const Character& streamed);

  const CharacterId id_;
  GraphRunner& runner_;
  Timeline timeline_;
  EventLedger ledger_;
  Smoother smoother_;
  std::optional<uint64_t> acknowledged_tick_;  // The tick of the last owned state whose input has been looked at.
  // What the last advance showed, if that was not simply what the stream had.
  std::shared_ptr<const CharacterFrame> shown_;
  PredictionStatus status_;
};

}  // namespace posecast::prediction
