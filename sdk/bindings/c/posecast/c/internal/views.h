// The SDK's results as C's structs. Each view points into what it was last shown, and reuses its memory.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "posecast/c/internal/axes.h"
#include "posecast/wire/query.h"
#include "posecast/wire/rig_info.h"
#include "posecast/wire/tick.h"

namespace posecast::c {

posecast_placement ViewOf(const Placement& placement, const Axes& axes);
posecast_hit ViewOf(const Hit& hit, const Axes& axes);

// It copies payloads only to change their axes.
class EventsView {
 public:
  posecast_list Show(std::span<const Event> events, const Axes& axes);

 private:
  std::vector<posecast_event> events_;
  std::vector<std::string> payloads_;
};

class ReportView {
 public:
  const posecast_report* Show(const TickReport& report, const Axes& axes);

 private:
  posecast_report view_{};
  EventsView events_;
  std::vector<posecast_movement> movements_;
  std::vector<posecast_hit> strikes_;
  std::vector<posecast_failure> failures_;
  std::vector<std::string> failure_messages_;
};

class StateView {
 public:
  const posecast_state* Show(CharacterState state, const Axes& axes);

 private:
  CharacterState state_;
  posecast_state view_{};
  std::vector<posecast_machine> machines_;
  std::vector<posecast_parameter> parameters_;
};

class RigView {
 public:
  const posecast_rig* Show(const RigInfo& rig, const Axes& axes);

 private:
  posecast_rig view_{};
  std::vector<posecast_joint> joints_;
  std::vector<posecast_socket> sockets_;
};

// It copies only to change the axes.
class PoseView {
 public:
  const posecast_pose* Show(std::span<const Transform> local, std::span<const glm::mat4> joints,
                            std::span<const glm::mat4> skinning, const Axes& axes);

 private:
  posecast_pose view_{};
  std::vector<Transform> local_;
  std::vector<glm::mat4> joints_;
  std::vector<glm::mat4> skinning_;
};

// Fills `views` with `view_of` each.
template <typename All, typename View, typename ViewOfOne>
posecast_list ListViews(const All& all, std::vector<View>& views, const ViewOfOne& view_of) {
  views.resize(all.size());
  for (size_t i = 0; i < views.size(); ++i) views[i] = view_of(all[i]);
  return {views.data(), views.size(), sizeof(View)};
}

}  // namespace posecast::c
