#include "posecast/prediction/predicted_character.h"

#include <algorithm>
#include <utility>

namespace posecast::prediction {
namespace {

// Returns a character of the scene as a frame. It has the count of teleports of `other`, since the two counts cannot be
// compared.
CharacterFrame FrameOf(const Character& character, const CharacterFrame& other) {
  return {.id = character.id(),
          .tick = character.moment().from_tick,
          .rig = character.shared_rig(),
          .placement = character.placement(),
          .pose = {character.local_pose().begin(), character.local_pose().end()},
          .facts = std::make_shared<const Facts>(character.facts()),
          .teleports = other.teleports,
          .tier = character.tier(),
          .scale = character.scale(),
          .morph_weights = {character.morph_weights().begin(), character.morph_weights().end()}};
}

}  // namespace

bool PredictedCharacter::Reconcile(const Step& step, bool is_in_scene) {
  if (step.owned == nullptr || !is_in_scene || !step.clock.is_running()) {
    timeline_.Clear();
    return false;
  }
  if (!timeline_.empty() && timeline_.confirmed_tick() == step.owned->tick) return false;

  const absl::StatusOr<bool> has_graphs = step.graphs.HasGraphsOf(*step.owned);
  absl::StatusOr<std::optional<TickState>> read = std::nullopt;
  if (has_graphs.value_or(false)) read = runner_.Read(*step.owned);
  status_.error = has_graphs.ok() ? read.status() : has_graphs.status();
  std::optional<TickState> truth = std::move(read).value_or(std::nullopt);
  if (!truth) {
    timeline_.Clear();
    return false;
  }
  const bool is_corrected = timeline_.Confirm(*std::move(truth));
  status_.corrections += is_corrected ? 1 : 0;
  return is_corrected;
}

void PredictedCharacter::Advance(Playback::Editor& editor, const Step& step) {
  if (step.owned != nullptr && std::exchange(acknowledged_tick_, step.owned->tick) != step.owned->tick) {
    if (const std::optional<double> needed = timeline_.Acknowledge(*step.owned)) step.clock.NoteLateInput(*needed);
  }
  const Character* streamed = editor.scene().Find(id_);
  const bool has_jumped = Reconcile(step, streamed != nullptr);

  // While the ledger is in use, it fires all the character's events, since it must know which have been fired.
  if (!timeline_.empty() || !ledger_.empty()) {
    const Playback::Editor::TakenEvents taken = editor.TakeEventsOf(id_);
    if (taken.is_interrupted) timeline_.Clear();
    if (!timeline_.empty()) timeline_.RunTo(step.clock.input_tick());
    const double tick = timeline_.empty() ? static_cast<double>(editor.newest_tick()) : step.clock.tick();
    ledger_.Update({taken.events, timeline_.Events(), tick}, editor);
    if (taken.is_interrupted) ledger_.ForgetWindows();
  }

  if (streamed == nullptr) {
    shown_ = nullptr;
    smoother_.Stop();
  } else if (timeline_.empty()) {
    ShowStreamed(editor, step, *streamed);
  } else {
    ShowPredicted(editor, step, has_jumped, *streamed);
  }
  status_.is_active = !timeline_.empty();
}

void PredictedCharacter::ShowPredicted(Playback::Editor& editor, const Step& step, bool has_jumped,
                                       const Character& streamed) {
  runner_.NoteExposed(streamed.facts());
  const double tick = step.clock.tick();
  const auto confirmed = static_cast<double>(timeline_.confirmed_tick());
  CharacterFrame frame = timeline_.FrameAt(tick);
  if (!status_.is_active) {
    smoother_.Absorb(shown_ != nullptr ? *shown_ : FrameOf(streamed, frame), frame);
  } else if (has_jumped && shown_ != nullptr) {
    // The two timelines are compared at the time that was last shown, so that the motion since then is kept.
    smoother_.Absorb(*shown_, timeline_.FrameAt(std::max(step.shown_before, confirmed)));
  }
  smoother_.Apply(step.seconds, frame);

  status_.tick = static_cast<uint64_t>(tick);
  status_.hash = timeline_.At(status_.tick).hash();
  status_.lead_seconds = (tick - confirmed) / editor.tick_rate();
  shown_ = std::make_shared<const CharacterFrame>(std::move(frame));
  editor.Replace(shown_, Moment{status_.tick, status_.tick + 1, tick - static_cast<double>(status_.tick)});
}

void PredictedCharacter::ShowStreamed(Playback::Editor& editor, const Step& step, const Character& streamed) {
  if (shown_ == nullptr) return;
  CharacterFrame frame = FrameOf(streamed, *shown_);
  if (status_.is_active) smoother_.Absorb(*shown_, frame);
  smoother_.Apply(step.seconds, frame);
  shown_ = smoother_.is_settled() ? nullptr : std::make_shared<const CharacterFrame>(std::move(frame));
  if (shown_ != nullptr) editor.Replace(shown_, std::nullopt);
}

}  // namespace posecast::prediction
