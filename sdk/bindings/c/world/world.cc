// The functions of world.h, which run a world in the caller's own process.

#include "posecast/c/world.h"

#include "posecast/base/status_macros.h"
#include "posecast/c/internal/authority.h"
#include "posecast/c/internal/calls.h"
#include "posecast/c/internal/inputs.h"
#include "posecast/folder/graph_folder.h"
#include "posecast/queries/queries.h"
#include "posecast/ragdoll/physics.h"
#include "posecast/world/world.h"
#include "posecast/world/world_internals.h"

namespace posecast::c {

// A world in this process. Unlike one on a server, it can also give its characters' rigs and poses.
class LocalWorld : public Authority {
 public:
  LocalWorld(World world, const Axes& axes) : Authority(axes), world_(std::move(world)) {}

  absl::Status GetRig(CharacterId id, const posecast_rig*& rig) {
    POSECAST_TRY(CheckExists(id));
    rig = rig_view_.Update(world_.rig(id).info, axes());
    return absl::OkStatus();
  }

  absl::Status GetPose(CharacterId id, const posecast_pose*& pose) {
    POSECAST_TRY(CheckExists(id));
    const RigInfo& rig = world_.rig(id).info;
    local_.resize(rig.skeleton.size());
    joints_.resize(local_.size());
    if (!local_.empty()) {
      world_.Pose({&id, 1}, [this](std::span<const uint32_t> /*which*/, const PoseBatch& poses) {
        for (int joint = 0; joint < std::ssize(local_); ++joint) local_[joint] = poses.Local(0, joint);
      });
    }
    ToModelSpace(rig.skeleton, local_, joints_);
    ListViews(rig.bindings, skinning_, [this](const Binding& binding) {
      return binding.joint == kNoJoint ? binding.inverse_bind : joints_[binding.joint] * binding.inverse_bind;
    });
    pose = pose_view_.Update(local_, joints_, skinning_, axes());
    return absl::OkStatus();
  }

 private:
  // Fails with NOT_FOUND unless the character `id` existed at the end of the last tick.
  absl::Status CheckExists(CharacterId id) const {
    if (WorldInternals::Of(world_).view().FindIndex(id)) return absl::OkStatus();
    return absl::NotFoundError("the last tick has no character " + std::to_string(id));
  }

  absl::StatusOr<std::vector<GraphInfo>> OnListGraphs() override { return world_.catalog()->List(); }
  absl::StatusOr<CharacterId> OnSpawn(const NewCharacter& character) override { return world_.Spawn(character); }
  absl::Status OnDespawn(CharacterId character) override { return world_.Despawn(character); }

  absl::StatusOr<std::vector<absl::Status>> OnSend(std::span<const CharacterCommands> batch) override {
    std::vector<absl::Status> results(batch.size());
    for (size_t i = 0; i < batch.size(); ++i)
      results[i] = world_.Send(batch[i].character, batch[i].commands, batch[i].tick);
    return results;
  }

  absl::StatusOr<TickReport> OnStep() override {
    world_.Step();
    return world_.Report();
  }

  absl::StatusOr<CharacterState> OnGet(CharacterId character) override { return world_.GetCharacter(character); }
  absl::StatusOr<std::vector<Hit>> OnFindHits(const HitQuery& query) override { return world_.FindHits(query); }

  absl::Status OnQuery(google::protobuf::Message& request, google::protobuf::Message& response) override {
    QueryBudget budget;
    return AnswerAnyQuery({world_, budget}, request, response);
  }

  absl::StatusOr<std::string> OnSave(CharacterId character) override { return world_.SaveSnapshot(character); }
  absl::Status OnRestore(CharacterId character, const std::string& snapshot) override {
    return world_.LoadSnapshot(snapshot, character);
  }

  World world_;
  RigView rig_view_;
  PoseView pose_view_;
  // These three hold the last pose that was asked for.
  std::vector<Transform> local_;
  std::vector<glm::mat4> joints_;
  std::vector<glm::mat4> skinning_;
};

}  // namespace posecast::c

using posecast::c::Call;

struct posecast_world final : posecast::c::LocalWorld {  // NOLINT(readability-identifier-naming)
  using LocalWorld::LocalWorld;
};

const char* posecast_world_error() { return posecast::c::LastError(); }

posecast_code posecast_world_open(const char* assets, const posecast_world_options* options, posecast_axes axes,
                                  posecast_world** world) {
  return Call({assets, world}, [&]() -> absl::Status {
    POSECAST_ASSIGN(const auto own_axes, posecast::c::Axes::To(axes));
    POSECAST_ASSIGN(const posecast::WorldOptions own_options, posecast::c::Read(options));
    POSECAST_ASSIGN(const auto folder, posecast::GraphFolder::Load(assets));
    POSECAST_ASSIGN(posecast::World made,
                    posecast::World::Create(folder->catalog(), own_options, {.physics = posecast::MakePhysics()}));
    *world = new posecast_world(std::move(made), own_axes);
    return absl::OkStatus();
  });
}

void posecast_world_close(posecast_world* world) { delete world; }

posecast_code posecast_world_rig(posecast_world* world, uint64_t character, const posecast_rig** rig) {
  return Call({world, rig}, [&] { return world->GetRig(character, *rig); });
}

posecast_code posecast_world_pose(posecast_world* world, uint64_t character, const posecast_pose** pose) {
  return Call({world, pose}, [&] { return world->GetPose(character, *pose); });
}

POSECAST_SHARED_CALLS(POSECAST_DEFINE_SHARED_CALL, world)
