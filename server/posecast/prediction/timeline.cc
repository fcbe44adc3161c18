#include "posecast/prediction/timeline.h"

#include <algorithm>
#include <utility>

#include "posecast/base/assert.h"

namespace posecast::prediction {
namespace {

// An input that is this many seconds late is taken to have been lost, or refused by the game server.
constexpr double kLostSeconds = 0.5;
// One late input asks for at most this many more seconds of lead. A single stall of the client, the network or the game
// server would otherwise keep the lead long for a minute. A route that really is longer makes later inputs late too.
constexpr double kLargestGrowthSeconds = 0.1;
// The most inputs that are kept. Only a stream that has stalled comes near this, and it then forgets the oldest.
constexpr size_t kMostInputs = 1024;

}  // namespace

absl::Status Timeline::AddInput(Input input) {
  const uint64_t tick = input.tick;
  if (!inputs_.empty() && inputs_.back().tick == tick) input.number = inputs_.back().number + 1;
  if (inputs_.size() == kMostInputs) inputs_.pop_front();
  inputs_.push_back(std::move(input));
  if (empty()) return absl::OkStatus();
  POSECAST_ASSERT(states_.size() > 1 && states_.back().tick == tick);
  states_.pop_back();
  absl::Status status = RunNext();
  if (!status.ok()) inputs_.pop_back();
  return status;
}

std::optional<double> Timeline::Acknowledge(const OwnedState& owned) {
  // An id that is neither past nor one of ours is left over from another use of MarkInput.
  const bool is_ours = owned.input <= owned.tick || std::ranges::count(inputs_, owned.input, &Input::tick) > 0;
  const auto seconds_since = [&](const Input& input) {
    return (static_cast<double>(owned.tick) - static_cast<double>(input.tick)) / runner_.tick_rate;
  };
  std::optional<double> needed;
  for (; !inputs_.empty(); inputs_.pop_front()) {
    const Input& input = inputs_.front();
    // The inputs of one tick share an id, so only their count tells whether the later ones were in time.
    const bool is_counted = owned.input_count == 0 || input.number <= owned.input_count;
    const bool is_applied = is_ours && (input.tick < owned.input || (input.tick == owned.input && is_counted));
    if (!is_applied && seconds_since(input) <= kLostSeconds) break;
    if (!is_applied || !input.is_late) continue;
    needed = std::max(needed.value_or(0), input.extra_seconds + std::min(seconds_since(input), kLargestGrowthSeconds));
  }
  for (Input& input : inputs_) input.is_late = input.tick <= owned.tick;
  return needed;
}

bool Timeline::Confirm(TickState truth) {
  while (!empty() && confirmed_tick() < truth.tick) states_.pop_front();
  const bool was_predicted = !empty() && confirmed_tick() == truth.tick;
  if (was_predicted && states_.front().IsSameAs(truth)) return false;
  states_.clear();
  states_.push_back(std::move(truth));
  return was_predicted;
}

void Timeline::RunTo(uint64_t tick) {
  while (states_.back().tick < tick) RunNext().IgnoreError();
}

// An input that is late is still on its way, and the server will apply it as soon as it arrives.
absl::Status Timeline::RunNext() {
  const uint64_t tick = states_.back().tick + 1;
  std::vector<const Input*> due;
  for (const Input& input : inputs_) {
    if (std::max(input.tick, confirmed_tick() + 1) == tick) due.push_back(&input);
  }
  absl::Status last_status;
  states_.push_back(runner_.Run(states_.back(), due, last_status));
  return last_status;
}

CharacterFrame Timeline::FrameAt(double tick) {
  const auto frame_of = [this](uint64_t whole) -> const CharacterFrame& {
    TickState& state = states_.at(whole - confirmed_tick());
    if (state.frame == nullptr) state.frame = runner_.MakeFrame(state);
    return *state.frame;
  };
  const auto whole = static_cast<uint64_t>(tick);
  const CharacterFrame& from = frame_of(whole);
  const CharacterFrame& to = frame_of(whole + 1);
  CharacterFrame mixed = from;
  // A character holds still on the way to a teleport, or to another skeleton.
  if (from.teleports != to.teleports || from.rig->content_id != to.rig->content_id) return mixed;
  const double fraction = tick - static_cast<double>(whole);
  mixed.placement = Mix(from.placement, to.placement, fraction);
  MixPoses(from.pose, to.pose, static_cast<float>(fraction), mixed.pose);
  mixed.scale = glm::mix(from.scale, to.scale, fraction);
  for (size_t i = 0; i < mixed.morph_weights.size(); ++i)
    mixed.morph_weights[i] = glm::mix(from.morph_weights[i], to.morph_weights[i], fraction);
  return mixed;
}

std::vector<const Event*> Timeline::Events() const {
  std::vector<const Event*> events;
  for (size_t i = 1; i < states_.size(); ++i) {
    for (const Event& event : states_[i].events) events.push_back(&event);
  }
  return events;
}

}  // namespace posecast::prediction
