// Runs one character's graph on a client, one tick at a time, exactly as a world would.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "posecast/graph/instance/traits.h"
#include "posecast/pose/batch.h"
#include "posecast/wire/frame.h"

namespace posecast::prediction {

// Commands that the player has given, and the tick that they are for.
struct Input {
  uint64_t tick;
  std::vector<Command> commands;
  double extra_seconds;  // The clock's extra when the input was given. See PredictionClock.
  uint32_t number = 1;   // Which of its tick's inputs this is, from 1.
  bool is_late = false;  // Whether the server has run the input's tick without it.
};

// A character's state at the end of one tick.
struct TickState {
  // Returns whether both states would run on in the same way.
  bool IsSameAs(const TickState& other) const {
    return hash() == other.hash() && instance.state().programs.IsSameAs(other.instance.state().programs);
  }
  uint64_t hash() const { return DigestOf(instance, traits).value(); }

  CharacterId character;
  uint64_t tick;
  graph::Instance instance;
  Traits traits;
  std::map<std::string, int32_t, std::less<>> body_groups;
  std::vector<Event> events;                    // What the tick delivered. It is empty in a state from the server.
  std::shared_ptr<const CharacterFrame> frame;  // The character's pose and facts, once they have been needed.
};

// The scratch memory and the assets that all of a client's predicted characters run with.
class GraphRunner {
 public:
  // Reads the server's state of a character. Returns nothing if the character is a ragdoll or follows another, since
  // only the server can move it then.
  absl::StatusOr<std::optional<TickState>> Read(const OwnedState& owned);
  // Runs the tick after `before`. An input that the server would refuse is left out. `last_status` receives the result
  // of the last input.
  TickState Run(const TickState& before, std::span<const Input* const> inputs, absl::Status& last_status);
  // Returns the state's pose and facts.
  std::shared_ptr<const CharacterFrame> MakeFrame(const TickState& state);
  // Notes the parameters and curves among a character's streamed facts, so that predicted facts have them too.
  void NoteExposed(const Facts& facts);

  std::shared_ptr<const graph::Catalog> catalog;
  double tick_rate = 0;

 private:
  // Adds the input's commands to `resolved`, and applies its others to `traits`. Changes neither if it fails.
  absl::Status Resolve(const Input& input, const graph::Instance& instance, graph::ResolvedCommands& resolved,
                       Traits& traits);
  Facts FactsOf(const TickState& state);
  // Remembers the text of an id, since a state holds only its hash.
  void RememberId(const std::string& name);

  graph::Workspace workspace_;
  PoseBatch batch_;
  std::map<uint64_t, std::string> id_names_;
  std::set<std::string> exposed_parameters_;
  std::set<std::string> exposed_curves_;
};

}  // namespace posecast::prediction
