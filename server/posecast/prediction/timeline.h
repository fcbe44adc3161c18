// One character's predicted ticks, and the inputs that they came from.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "posecast/prediction/graph_runner.h"

namespace posecast::prediction {

// Holds the states from the server's newest tick, which is called *confirmed*, to the tick that is being shown. When
// the server's state differs from the one that was predicted, it runs the later ticks again from the server's.
class Timeline {
 public:
  // `runner` must outlive the timeline.
  explicit Timeline(GraphRunner& runner) : runner_(runner) {}

  // Adds an input for the last tick, and runs that tick again. Fails, and changes nothing, if the server would refuse
  // it.
  absl::Status AddInput(Input input);
  // Drops the inputs that the server has applied by the tick of `owned`, and those that it seems never to have got. If
  // any came late, returns a larger extra to try. See PredictionClock.
  std::optional<double> Acknowledge(const OwnedState& owned);
  // Makes `truth` the confirmed state. Returns true if that undoes a prediction.
  bool Confirm(TickState truth);
  // Runs the ticks up to `tick` that have not been run yet. There must be a confirmed state.
  void RunTo(uint64_t tick);
  // Drops all the states, and keeps the inputs.
  void Clear() { states_.clear(); }

  bool empty() const { return states_.empty(); }
  uint64_t confirmed_tick() const { return states_.front().tick; }
  // Returns the state of a tick that has been run.
  const TickState& At(uint64_t tick) const { return states_.at(tick - confirmed_tick()); }
  // Returns the character at a time between two ticks that have been run.
  CharacterFrame FrameAt(double tick);
  // Returns the events of all the ticks after the confirmed one, in order.
  std::vector<const Event*> Events() const;

 private:
  // Runs one more tick, and returns the result of its last input.
  absl::Status RunNext();

  GraphRunner& runner_;
  std::deque<TickState> states_;  // Consecutive ticks, from the confirmed one on.
  std::deque<Input> inputs_;      // The inputs that the server has not applied yet, in the order of their ticks.
};

}  // namespace posecast::prediction
