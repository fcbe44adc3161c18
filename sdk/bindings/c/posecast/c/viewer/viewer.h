// The C calls that are the same for a player and for a stream.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "posecast/c/internal/calls.h"
#include "posecast/c/viewer/bound_skeletons.h"
#include "posecast/c/viewer/scene_view.h"
#include "posecast/player/player.h"

namespace posecast {
class Prediction;
}

namespace posecast::c {

// The base class of `posecast_player` and `posecast_stream`. It validates and converts the arguments of the calls that
// they share, and owns the results that those calls return pointers to. Only one thread at a time may use it.
class Viewer {
 public:
  virtual ~Viewer() = default;

  // These are the bodies of the C functions that player.h describes. Any pointer may be null, even `self`.
  static posecast_code Advance(Viewer* self, double seconds, const posecast_scene** scene);
  static posecast_code Status(Viewer* self);
  static posecast_code Statistics(Viewer* self, const posecast_statistics** statistics);
  static posecast_code SetInterest(Viewer* self, const posecast_interest* interest);
  static posecast_code SetToken(Viewer* self, const char* token);
  static posecast_code Reconnect(Viewer* self);
  static posecast_code GetRig(Viewer* self, uint64_t character, const posecast_rig** rig);
  static posecast_code GetPose(Viewer* self, uint64_t character, const posecast_pose** pose);
  static posecast_code GetFacts(Viewer* self, uint64_t character, const posecast_facts** facts);
  static posecast_code GetSocket(Viewer* self, uint64_t character, const char* name, posecast_placement* placement);
  static posecast_code GetMesh(Viewer* self, uint64_t character, const posecast_mesh** mesh);
  static posecast_code BindSkeleton(Viewer* self, uint64_t character, const posecast_engine_skeleton* skeleton,
                                    const posecast_skeleton_binding** binding);
  static posecast_code PoseSkeleton(Viewer* self, uint64_t binding, uint64_t character, posecast_transform* local,
                                    size_t count);
  static posecast_code UnbindSkeleton(Viewer* self, uint64_t binding);

  // Returns the scene's C form, and remembers the scene for the calls that ask about its characters.
  const posecast_scene* Show(const Scene& scene);
  virtual Player& player() = 0;

 protected:
  // `axes` converts from Posecast's axes to the caller's.
  explicit Viewer(const Axes& axes) : axes_(axes) {}

 private:
  // The calls for prediction are apart, so that a library which only watches can leave them out.
  friend class PredictionCalls;

  // A stream replaces these, to wake its thread and to check its token.
  virtual const Scene& OnAdvance(double seconds) { return player().Advance(seconds); }
  virtual void OnSetInterest(const Interest& interest) { player().SetInterest(interest); }
  virtual absl::Status OnSetToken(const std::string& token) { return player().SetToken(token); }
  virtual void OnReconnect() { player().Reconnect(); }

  // Returns the character `id` in the latest scene, or NOT_FOUND.
  absl::StatusOr<const Character*> Find(CharacterId id) const;

  const Axes axes_;
  const Scene* scene_ = nullptr;
  BoundSkeletons skeletons_;
  std::shared_ptr<Prediction> prediction_;  // Null until the caller starts to predict.
  // These hold the last result of each kind of call, which the caller has pointers into.
  SceneView scene_view_;
  std::vector<PoseView> pose_views_;  // Each character has its own, so that a renderer can gather all poses first.
  RigView rig_view_;
  FactsView facts_view_;
  std::map<uint64_t, MeshView> mesh_views_;  // By the id of the rig.
  posecast_statistics statistics_{};
  posecast_prediction_status prediction_status_{};
};

}  // namespace posecast::c

// Defines the shared C functions for `handle`, which is `player` or `stream`.
#define POSECAST_DEFINE_VIEWER_CALLS(handle)                                                                        \
  POSECAST_DEFINE_CALL(handle, advance, Viewer::Advance, (handle, seconds, scene), double seconds,                  \
                       const posecast_scene** scene)                                                                \
  POSECAST_DEFINE_CALL(handle, status, Viewer::Status, (handle))                                                    \
  POSECAST_DEFINE_CALL(handle, statistics, Viewer::Statistics, (handle, statistics),                                \
                       const posecast_statistics** statistics)                                                      \
  POSECAST_DEFINE_CALL(handle, set_interest, Viewer::SetInterest, (handle, interest),                               \
                       const posecast_interest* interest)                                                           \
  POSECAST_DEFINE_CALL(handle, set_token, Viewer::SetToken, (handle, token), const char* token)                     \
  POSECAST_DEFINE_CALL(handle, reconnect, Viewer::Reconnect, (handle))                                              \
  POSECAST_DEFINE_CALL(handle, rig, Viewer::GetRig, (handle, character, rig), uint64_t character,                   \
                       const posecast_rig** rig)                                                                    \
  POSECAST_DEFINE_CALL(handle, pose, Viewer::GetPose, (handle, character, pose), uint64_t character,                \
                       const posecast_pose** pose)                                                                  \
  POSECAST_DEFINE_CALL(handle, facts, Viewer::GetFacts, (handle, character, facts), uint64_t character,             \
                       const posecast_facts** facts)                                                                \
  POSECAST_DEFINE_CALL(handle, socket, Viewer::GetSocket, (handle, character, name, placement), uint64_t character, \
                       const char* name, posecast_placement* placement)                                             \
  POSECAST_DEFINE_CALL(handle, mesh, Viewer::GetMesh, (handle, character, mesh), uint64_t character,                \
                       const posecast_mesh** mesh)                                                                  \
  POSECAST_DEFINE_CALL(handle, bind_skeleton, Viewer::BindSkeleton, (handle, character, skeleton, binding),         \
                       uint64_t character, const posecast_engine_skeleton* skeleton,                                \
                       const posecast_skeleton_binding** binding)                                                   \
  POSECAST_DEFINE_CALL(handle, skeleton_pose, Viewer::PoseSkeleton, (handle, binding, character, local, count),     \
                       uint64_t binding, uint64_t character, posecast_transform* local, size_t count)               \
  POSECAST_DEFINE_CALL(handle, unbind_skeleton, Viewer::UnbindSkeleton, (handle, binding), uint64_t binding)
