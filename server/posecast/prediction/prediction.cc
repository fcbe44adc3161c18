#include "posecast/prediction/prediction.h"

#include <algorithm>
#include <map>
#include <string>

#include "posecast/base/status_macros.h"
#include "posecast/player/internal/client_session.h"
#include "posecast/prediction/predicted_character.h"
#include "posecast/prediction/prediction_clock.h"

namespace posecast {

// Holds the predicted characters, and what they share: the clock, the graphs, and the memory that those run in.
class Prediction::Predictor {
 public:
  Predictor(internal::ClientSession& session, const PredictionOptions& options)
      : session_(session), options_(options), clock_(options.extra_latency_seconds), graphs_(session) {}

  // Runs on each advance of the player's scene.
  void Advance(Playback::Editor& editor, double seconds) {
    if (editor.scene().is_new_world()) {
      characters_.clear();
      clock_ = prediction::PredictionClock(options_.extra_latency_seconds);
    }
    const double shown_before = clock_.tick();
    clock_.Advance(editor, session_.RoundTrip(), seconds);
    graphs_.Update(editor.owned(), seconds);
    runner_.tick_rate = editor.tick_rate();
    runner_.catalog = graphs_.catalog();

    for (const OwnedState& owned : editor.owned())
      characters_.try_emplace(owned.character, owned.character, runner_, options_.smoothing_seconds);
    for (auto entry = characters_.begin(); entry != characters_.end();) {
      const auto owned = std::ranges::find(editor.owned(), entry->first, &OwnedState::character);
      const bool is_owned = owned != editor.owned().end();
      entry->second.Advance(editor, {is_owned ? &*owned : nullptr, graphs_, clock_, shown_before, seconds});
      entry = is_owned || !entry->second.is_settled() ? std::next(entry) : characters_.erase(entry);
    }
  }

  absl::StatusOr<uint64_t> Send(CharacterId id, std::span<const Command> commands) {
    if (!clock_.is_running()) return 0;
    if (const auto found = characters_.find(id); found != characters_.end())
      POSECAST_TRY(
          found->second.Send({clock_.input_tick(), {commands.begin(), commands.end()}, clock_.extra_seconds()}));
    return clock_.input_tick();
  }

  PredictionStatus status(CharacterId id) const {
    if (const auto found = characters_.find(id); found != characters_.end()) return found->second.status();
    return {.error = absl::NotFoundError("this subscriber does not own character " + std::to_string(id))};
  }

 private:
  internal::ClientSession& session_;
  const PredictionOptions options_;
  prediction::PredictionClock clock_;
  prediction::GraphDownloads graphs_;
  prediction::GraphRunner runner_;
  std::map<CharacterId, prediction::PredictedCharacter> characters_;
};

Prediction::Prediction(Player& player, const PredictionOptions& options)
    : predictor_(std::make_shared<Predictor>(player.session(), options)) {
  player.playback().SetOverlay(
      [predictor = predictor_](Playback::Editor& editor, double seconds) { predictor->Advance(editor, seconds); });
}

absl::StatusOr<uint64_t> Prediction::Send(CharacterId character, std::span<const Command> commands) {
  return predictor_->Send(character, commands);
}

PredictionStatus Prediction::status(CharacterId character) const { return predictor_->status(character); }

}  // namespace posecast
