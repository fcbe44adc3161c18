// Presents a world's answers to a game server as the structs of the C headers, converted to the caller's axes.
//
// Each view owns what its Update() is given. The C result points into the view, and stays valid until the next
// Update().
#pragma once

#include <deque>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "posecast/c/internal/views.h"
#include "posecast/wire/query.h"
#include "posecast/wire/tick.h"

namespace posecast::c {

// Returns the C strings of `names` as a list, which points into `views` and `names`.
posecast_list ListNames(const std::vector<std::string>& names, std::vector<const char*>& views);

// Presents hits as posecast_hit structs, which point into the hits and into this, until the next Clear().
class HitViews {
 public:
  void Clear();
  posecast_hit Add(const Hit& hit, const Axes& axes);
  // Returns a list of posecast_hit.
  posecast_list AddAll(const std::vector<Hit>& hits, const Axes& axes);

 private:
  std::deque<std::vector<posecast_hit>> lists_;
  std::deque<std::vector<const char*>> windows_;
  std::deque<std::vector<posecast_active_state>> states_;
};

// Presents a TickReport as a posecast_report.
class ReportView {
 public:
  const posecast_report* Update(TickReport report, const Axes& axes);

 private:
  TickReport report_;
  posecast_report view_{};
  EventsView events_;
  EventsView retracted_;
  std::vector<posecast_movement> movements_;
  HitViews hits_;
  std::vector<posecast_hit> strikes_;
  std::vector<posecast_hit> retracted_strikes_;
  std::vector<posecast_state_change> state_changes_;
  std::vector<posecast_failure> failures_;
  std::deque<std::string> messages_;
};

// Presents the values of parameters as a list of posecast_parameter.
class ValuesView {
 public:
  posecast_list Update(std::vector<SetParameter> values, const Axes& axes);

 private:
  std::vector<SetParameter> values_;
  std::vector<posecast_parameter> views_;
};

// Presents a CharacterState as a posecast_state.
class StateView {
 public:
  const posecast_state* Update(CharacterState state, const Axes& axes);

 private:
  CharacterState state_;
  posecast_state view_{};
  ValuesView parameters_;
  std::vector<posecast_machine> machines_;
  std::vector<posecast_open_window> windows_;
  std::vector<posecast_named_number> curves_;
  std::vector<posecast_named_number> morphs_;
  std::vector<const char*> blackboards_;
};

// Presents graphs as a list of posecast_graph.
class GraphsView {
 public:
  posecast_list Update(std::vector<GraphInfo> graphs);

 private:
  std::vector<GraphInfo> graphs_;
  std::vector<posecast_graph> views_;
  std::deque<std::vector<posecast_parameter>> parameters_;
  std::deque<std::vector<const char*>> names_;
};

// Presents the answers to hit queries as a list of posecast_hit_answer.
class HitAnswersView {
 public:
  posecast_list Update(std::vector<absl::StatusOr<std::vector<Hit>>> answers, const Axes& axes);

 private:
  std::vector<absl::StatusOr<std::vector<Hit>>> answers_;
  std::vector<posecast_hit_answer> views_;
  HitViews hits_;
  std::deque<std::string> messages_;
};

// Presents ExplainedHits as a posecast_hit_explanation.
class HitExplanationView {
 public:
  const posecast_hit_explanation* Update(ExplainedHits answer, const Axes& axes);

 private:
  ExplainedHits answer_;
  posecast_hit_explanation view_{};
  HitViews hits_;
  posecast_hit subject_{};
};

// Presents the answers to locate queries as a list of posecast_location.
class LocationsView {
 public:
  posecast_list Update(const std::vector<absl::StatusOr<Location>>& answers, const Axes& axes);

 private:
  std::vector<posecast_location> views_;
  std::deque<std::vector<posecast_placement>> placements_;
  std::deque<std::string> messages_;
};

}  // namespace posecast::c
