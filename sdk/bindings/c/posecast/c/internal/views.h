// Presents the SDK's results as the structs of the C headers, converted to the caller's axes.
//
// Each view's Update() returns a C struct that points both into the view and into what the view was given. It stays
// valid until the next Update(), which reuses the view's memory.
#pragma once

#include <deque>
#include <span>
#include <string>
#include <vector>

#include "posecast/c/internal/axes.h"
#include "posecast/wire/query.h"
#include "posecast/wire/rig_info.h"

namespace posecast::c {

// Each overload returns the C struct for its argument.
posecast_placement ViewOf(const Placement& placement, const Axes& axes);
// The value must be in the caller's axes already. The strings point into `parameter`.
posecast_parameter ViewOf(const SetParameter& parameter);

// Presents events as a list of posecast_event. It copies the payloads only if their axes must change.
class EventsView {
 public:
  posecast_list Update(std::span<const Event> events, const Axes& axes);

 private:
  std::vector<posecast_event> events_;
  std::vector<std::string> payloads_;
};

// Presents a RigInfo as a posecast_rig.
class RigView {
 public:
  const posecast_rig* Update(const RigInfo& rig, const Axes& axes);

 private:
  posecast_rig view_{};
  std::vector<posecast_joint> joints_;
  std::vector<posecast_socket> sockets_;
  std::vector<posecast_hitbox> hitboxes_;
  std::vector<posecast_skin_binding> bindings_;
  std::vector<posecast_named_number> morphs_;
  std::vector<const char*> parts_;
};

// Presents a Mesh as a posecast_mesh. It owns the mesh that it points into.
class MeshView {
 public:
  const posecast_mesh* Update(Mesh mesh, const Axes& axes);
  const posecast_mesh* view() const { return &view_; }

 private:
  Mesh mesh_;
  posecast_mesh view_{};
  std::vector<posecast_mesh_part> parts_;
  std::deque<std::vector<posecast_morph_shape>> shapes_;  // A list for each part.
  std::vector<posecast_bytes> textures_;
};

// Presents a pose's transforms and matrices as a posecast_pose. It copies the arrays only if their axes must change.
class PoseView {
 public:
  const posecast_pose* Update(std::span<const Transform> local, std::span<const glm::mat4> joints,
                              std::span<const glm::mat4> skinning, const Axes& axes);

 private:
  posecast_pose view_{};
  std::vector<Transform> local_;
  std::vector<glm::mat4> joints_;
  std::vector<glm::mat4> skinning_;
};

// Fills `views` with the result of `view_of` for each of `all`, and returns them as a C list.
template <typename All, typename View, typename ViewOfOne>
posecast_list ListViews(const All& all, std::vector<View>& views, const ViewOfOne& view_of) {
  views.resize(all.size());
  for (size_t i = 0; i < views.size(); ++i) views[i] = view_of(all[i]);
  return {static_cast<const void*>(views.data()), views.size(), sizeof(View)};
}

// Fills `views` from `states`, and returns them as a C list.
inline posecast_list ListStates(const std::vector<ActiveState>& states, std::vector<posecast_active_state>& views) {
  return ListViews(states, views, [](const ActiveState& active) {
    return posecast_active_state{active.machine.c_str(), active.state.c_str()};
  });
}

// Fills `views` from a map of names to numbers, and returns them as a C list.
template <typename Map>
posecast_list ListNumbers(const Map& numbers, std::vector<posecast_named_number>& views) {
  views.clear();
  for (const auto& [name, number] : numbers) views.push_back({name.c_str(), static_cast<double>(number)});
  return {views.data(), views.size(), sizeof(posecast_named_number)};
}

}  // namespace posecast::c
