#include "posecast/c/viewer/viewer.h"

#include <algorithm>
#include <string>
#include <utility>

#include "posecast/base/status_macros.h"
#include "posecast/c/internal/interest.h"

namespace posecast::c {

const posecast_scene* Viewer::Show(const Scene& scene) {
  scene_ = &scene;
  if (pose_views_.size() < scene.characters().size()) pose_views_.resize(scene.characters().size());
  return scene_view_.Update(scene, axes_);
}

absl::StatusOr<const Character*> Viewer::Find(CharacterId id) const {
  if (const Character* character = scene_ != nullptr ? scene_->Find(id) : nullptr) return character;
  return absl::NotFoundError("the scene has no character " + std::to_string(id));
}

posecast_code Viewer::Advance(Viewer* self, double seconds, const posecast_scene** scene) {
  return Call({self, scene}, [&]() -> absl::Status {
    POSECAST_TRY(CheckSeconds(seconds));
    *scene = self->Show(self->OnAdvance(seconds));
    return absl::OkStatus();
  });
}

posecast_code Viewer::Status(Viewer* self) {
  return Call({self}, [&] { return self->player().status(); });
}

posecast_code Viewer::Statistics(Viewer* self, const posecast_statistics** statistics) {
  return Call({self, statistics}, [&] {
    const StreamStatistics all = self->player().statistics();
    self->statistics_ = {all.frames,
                         all.bytes,
                         all.clip_bytes,
                         all.events,
                         all.dropped_frames,
                         all.reconnections,
                         all.playback.delay_seconds,
                         all.playback.jitter_seconds,
                         all.playback.buffered_seconds,
                         all.is_connected ? 1 : 0,
                         static_cast<int32_t>(all.delivery)};
    *statistics = &self->statistics_;
    return absl::OkStatus();
  });
}

posecast_code Viewer::SetInterest(Viewer* self, const posecast_interest* interest) {
  return Call({self, interest}, [&]() -> absl::Status {
    POSECAST_ASSIGN(const Interest read, Read(interest, self->axes_.Inverse()));
    self->OnSetInterest(read);
    return absl::OkStatus();
  });
}

posecast_code Viewer::SetToken(Viewer* self, const char* token) {
  return Call({self, token}, [&] { return self->OnSetToken(token); });
}

posecast_code Viewer::Reconnect(Viewer* self) {
  return Call({self}, [&] {
    self->OnReconnect();
    return absl::OkStatus();
  });
}

posecast_code Viewer::GetRig(Viewer* self, uint64_t character, const posecast_rig** rig) {
  return Call({self, rig}, [&]() -> absl::Status {
    POSECAST_ASSIGN(const Character* found, self->Find(character));
    *rig = self->rig_view_.Update(found->rig(), self->axes_);
    return absl::OkStatus();
  });
}

posecast_code Viewer::GetPose(Viewer* self, uint64_t character, const posecast_pose** pose) {
  return Call({self, pose}, [&]() -> absl::Status {
    POSECAST_ASSIGN(const Character* found, self->Find(character));
    *pose = self->pose_views_[found - self->scene_->characters().data()].Update(
        found->local_pose(), found->joint_matrices(), found->skinning_matrices(), self->axes_);
    return absl::OkStatus();
  });
}

posecast_code Viewer::GetFacts(Viewer* self, uint64_t character, const posecast_facts** facts) {
  return Call({self, facts}, [&]() -> absl::Status {
    POSECAST_ASSIGN(const Character* found, self->Find(character));
    *facts = self->facts_view_.Update(*found, self->axes_);
    return absl::OkStatus();
  });
}

posecast_code Viewer::GetSocket(Viewer* self, uint64_t character, const char* name, posecast_placement* placement) {
  return Call({self, name, placement}, [&]() -> absl::Status {
    POSECAST_ASSIGN(const Character* found, self->Find(character));
    const std::optional<glm::mat4> socket = found->FindSocket(name);
    if (!socket) return absl::NotFoundError("the character's rig has no socket '" + TextOf(name) + "'");
    *placement = ViewOf(InWorld(found->placement(), *socket), self->axes_);
    return absl::OkStatus();
  });
}

posecast_code Viewer::GetMesh(Viewer* self, uint64_t character, const posecast_mesh** mesh) {
  return Call({self, mesh}, [&]() -> absl::Status {
    POSECAST_ASSIGN(const Character* found, self->Find(character));
    const uint64_t rig = found->rig().id;
    if (const auto kept = self->mesh_views_.find(rig); kept != self->mesh_views_.end()) {
      *mesh = kept->second.view();
      return absl::OkStatus();
    }
    POSECAST_ASSIGN(std::optional<Mesh> fetched, self->player().FetchMesh(found->rig()));
    *mesh = nullptr;
    if (!fetched) return absl::OkStatus();
    std::erase_if(self->mesh_views_, [&](const auto& kept) {
      return std::ranges::none_of(self->scene_->characters(),
                                  [&](const Character& shown) { return shown.rig().id == kept.first; });
    });
    *mesh = self->mesh_views_[rig].Update(*std::move(fetched), self->axes_);
    return absl::OkStatus();
  });
}

posecast_code Viewer::BindSkeleton(Viewer* self, uint64_t character, const posecast_engine_skeleton* skeleton,
                                   const posecast_skeleton_binding** binding) {
  return Call({self, skeleton, binding}, [&]() -> absl::Status {
    POSECAST_ASSIGN(const Character* found, self->Find(character));
    POSECAST_ASSIGN(*binding, self->skeletons_.Bind(skeleton, found->rig(), self->axes_));
    return absl::OkStatus();
  });
}

posecast_code Viewer::PoseSkeleton(Viewer* self, uint64_t binding, uint64_t character, posecast_transform* local,
                                   size_t count) {
  return Call({self, local}, [&]() -> absl::Status {
    POSECAST_ASSIGN(const Character* found, self->Find(character));
    return self->skeletons_.Pose(binding, *found, {local, count});
  });
}

posecast_code Viewer::UnbindSkeleton(Viewer* self, uint64_t binding) {
  return Call({self}, [&] { return self->skeletons_.Unbind(binding); });
}

}  // namespace posecast::c
