// Builds the TickReport that tells a game what happened on a tick.
#pragma once

#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <absl/status/status.h>

#include "posecast/wire/tick.h"

namespace posecast::world_internal {

class CharacterTable;
class RollbackEventFilter;
class TickEvents;
class WorldClock;

// Owns the report of the latest tick. Failures and strikes are added as the tick runs. The costly parts (movements,
// events and changes of state) are filled in only if someone asks for the report. It runs on the world's thread.
class TickReporter {
 public:
  TickReporter(const WorldClock& clock, CharacterTable& characters, const TickEvents& events,
               RollbackEventFilter& filter)
      : clock_(clock), characters_(characters), events_(events), filter_(filter) {}

  // Implements World::Report.
  const TickReport& Report();
  std::span<const Strike> strikes() const { return report_.strikes; }
  std::span<const Strike> retracted_strikes() const { return report_.retracted_strikes; }

  // Drops the previous tick's failures and strikes.
  void BeginTick();
  // Adds an error to this tick's report, such as a scheduled command that was refused.
  void AddFailure(CharacterId character, absl::Status status) {
    report_.failures.push_back({character, std::move(status)});
  }
  // Sorts the failures by character, keeping each character's in order.
  void SortFailures();
  // Adds the tick's `strikes` to the report. If the tick has run before, only the new ones are reported.
  void DeliverStrikes(std::span<const Strike> strikes);
  // Empties the report, because the whole world has been restored.
  void Clear();

  // Copies the names in every character's `reported_states`, so that they no longer point into programs. Call it before
  // any program is freed, since the last report may be older than anything else that keeps a program alive.
  void CopyReportedNames();

 private:
  // Reports each machine of the character whose state differs from its state in the last report.
  void ReportStateChanges(size_t index);

  const WorldClock& clock_;
  CharacterTable& characters_;
  const TickEvents& events_;
  RollbackEventFilter& filter_;
  TickReport report_;
  bool is_filled_in_ = false;           // Whether the report has this tick's events and changes of state.
  std::set<std::string> copied_names_;  // The names that CopyReportedNames() has copied.
};

}  // namespace posecast::world_internal
