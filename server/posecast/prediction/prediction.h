// Runs the local player's own characters ahead of the server, so that they respond at once. docs/prediction.md is its
// manual.
#pragma once

#include <memory>
#include <span>

#include <absl/status/statusor.h>

#include "posecast/player/player.h"
#include "posecast/wire/command.h"

namespace posecast {

struct PredictionOptions {
  // How long a correction takes to fade from view, in seconds. With 0, the character jumps.
  double smoothing_seconds = 0.2;
  // How much longer an input takes to reach the world than a message of the stream does, in seconds. A prediction
  // learns this from the inputs that come late, so setting it only spares the first few corrections.
  double extra_latency_seconds = 0;
};

// How the prediction of one character is going.
struct PredictionStatus {
  // Whether the character is being shown ahead. It is not while its graph downloads, while it is out of view, or while
  // it is a ragdoll or follows another character.
  bool is_active = false;
  uint64_t tick = 0;  // The last whole tick that has been shown.
  uint64_t hash = 0;  // The predicted state's hash at `tick`. World::Hash gives the same if there are no weapons.
  uint64_t corrections = 0;  // How many frames have disagreed with the prediction.
  double lead_seconds = 0;   // How far the character is shown ahead of the newest frame.
  absl::Status error;        // Why the character cannot be predicted, if that is so.
};

// Predicts each character that a player owns (see ViewRule::owned). From then on, the player's scene shows those
// characters ahead of the others, and fires their events as they are predicted. Only the thread that advances the
// player may use it.
class Prediction {
 public:
  // Starts predicting, for as long as the player lives. This object is only a handle, which must not be used after
  // that. A player has one prediction at most.
  explicit Prediction(Player& player, const PredictionOptions& options = {});

  // Runs the commands at once, and returns the tick that they are for. The game must get them to its server, which
  // sends them for that tick with a MarkInput of the same number. Fails, and runs none, if the server would refuse one.
  // While the character is not being predicted, it neither runs nor checks them. Until the round trip is known, the
  // tick is 0, which a server takes for its next.
  //
  // The commands that need the rest of the world, such as Follow and Wield, are left to the server. So is an input that
  // names a graph which the character has not had yet.
  absl::StatusOr<uint64_t> Send(CharacterId character, std::span<const Command> commands);
  absl::StatusOr<uint64_t> Send(CharacterId character, std::initializer_list<Command> commands) {
    return Send(character, std::span(commands));
  }

  // Returns the status of a character as of the last advance. Its error is NOT_FOUND unless the player owns it.
  PredictionStatus status(CharacterId character) const;

 private:
  class Predictor;
  std::shared_ptr<Predictor> predictor_;  // The player's playback shares this.
};

}  // namespace posecast
