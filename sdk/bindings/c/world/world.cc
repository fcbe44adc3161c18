// The functions of world.h, which run a world in the caller's own process.

#include "posecast/c/world.h"

#include <algorithm>
#include <chrono>
#include <memory>
#include <optional>

#include "posecast/base/status_macros.h"
#include "posecast/c/authority/authority.h"
#include "posecast/c/authority/relay_table.h"
#include "posecast/c/authority/requests.h"
#include "posecast/c/internal/calls.h"
#include "posecast/folder/graph_folder.h"
#include "posecast/import/files.h"
#include "posecast/queries/queries.h"
#include "posecast/ragdoll/physics.h"
#include "posecast/stream/relay.h"
#include "posecast/world/world.h"
#include "posecast/world/world_internals.h"

namespace posecast::c {

// A world in this process. Unlike one on a server, it can also give its characters' rigs, meshes and poses.
class LocalWorld : public Authority {
 public:
  LocalWorld(std::shared_ptr<GraphFolder> folder, World world, const Axes& axes)
      : Authority(axes), folder_(std::move(folder)), world_(std::move(world)) {}

  absl::Status GetRig(CharacterId id, const posecast_rig*& rig) {
    POSECAST_TRY(CheckExists(id));
    rig = rig_view_.Update(world_.rig(id).info, axes());
    return absl::OkStatus();
  }

  absl::Status GetMesh(CharacterId id, const posecast_mesh*& mesh) {
    POSECAST_TRY(CheckExists(id));
    mesh = mesh_view_.Update(world_.rig(id).mesh, axes());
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

  // Returns the broadcast, which is made at its first use so that a world that nobody watches does not pay for one.
  Broadcast& broadcast() { return broadcast_ ? *broadcast_ : broadcast_.emplace(world_, clips_); }

  // Runs the second half of the tick, and sends its frames.
  void EndTick() {
    world_.EndTick();
    if (broadcast_) broadcast_->Publish();
  }

  absl::StatusOr<std::vector<GraphInfo>> OnListGraphs() override { return world_.catalog()->List(); }
  absl::StatusOr<std::vector<std::string>> OnAddGraph(const std::string& name, const std::string& json) override {
    return folder_->Add(name, json);
  }

  absl::StatusOr<CharacterId> OnSpawn(const NewCharacter& character) override { return world_.Spawn(character); }
  absl::Status OnDespawn(CharacterId character) override { return world_.Despawn(character); }

  absl::StatusOr<std::vector<absl::Status>> OnSend(std::span<const CharacterCommands> batch) override {
    std::vector<absl::Status> results(batch.size());
    for (size_t i = 0; i < batch.size(); ++i)
      results[i] = world_.Send(batch[i].character, batch[i].commands, batch[i].tick);
    return results;
  }

  absl::Status OnWriteBlackboard(const std::string& name, const std::vector<SetParameter>& values) override {
    return world_.WriteBlackboard(name, values);
  }
  absl::StatusOr<std::vector<SetParameter>> OnReadBlackboard(const std::string& name) override {
    return world_.GetBlackboard(name);
  }
  absl::Status OnDeleteBlackboard(const std::string& name) override { return world_.DeleteBlackboard(name); }
  absl::Status OnSetObstacles(std::span<const Obstacle> set, std::span<const std::string> remove) override {
    return world_.SetObstacles(set, remove);
  }

  absl::StatusOr<TickReport> OnStep(bool holds) override {
    // The world would end the held tick by itself, and its strikes would never be reported.
    if (world_.is_mid_tick())
      return absl::FailedPreconditionError("tick " + std::to_string(world_.tick()) +
                                           " is held, until its step is ended");
    world_.BeginTick();
    if (!holds) EndTick();
    return world_.Report();
  }

  absl::StatusOr<TickReport> OnEndStep(std::span<const Correction> corrections) override {
    if (!world_.is_mid_tick()) return absl::FailedPreconditionError("no tick is held");
    const std::vector<Failure> reported = world_.Report().failures;
    TickReport added{.tick = world_.tick()};
    for (const Correction& correction : corrections) {
      if (absl::Status status = world_.Correct(correction); !status.ok())
        added.failures.push_back({correction.character, std::move(status)});
    }
    EndTick();

    const TickReport& whole = world_.Report();
    added.strikes = whole.strikes;
    added.retracted_strikes = whole.retracted_strikes;
    // The first half's failures keep their order among those of the whole tick.
    auto next = reported.begin();
    for (const Failure& failure : whole.failures) {
      if (next != reported.end() && next->character == failure.character && next->status == failure.status) {
        ++next;
      } else {
        added.failures.push_back(failure);
      }
    }
    return added;
  }

  void OnConfirm(uint64_t tick) override { world_.Confirm(tick); }
  absl::StatusOr<CharacterState> OnGet(CharacterId character) override { return world_.GetCharacter(character); }

  absl::StatusOr<std::vector<absl::StatusOr<std::vector<Hit>>>> OnFindHits(std::span<const HitQuery> queries) override {
    std::vector<absl::StatusOr<std::vector<Hit>>> answers(queries.size());
    std::ranges::transform(queries, answers.begin(), [this](const HitQuery& query) { return world_.FindHits(query); });
    return answers;
  }

  absl::StatusOr<ExplainedHits> OnExplainHits(const HitQuery& query) override { return world_.ExplainHits(query); }

  absl::StatusOr<std::vector<absl::StatusOr<Location>>> OnLocate(std::span<const LocateQuery> queries) override {
    std::vector<absl::StatusOr<Location>> answers(queries.size());
    std::ranges::transform(queries, answers.begin(), [this](const LocateQuery& query) { return world_.Locate(query); });
    return answers;
  }

  absl::Status OnQuery(google::protobuf::Message& request, google::protobuf::Message& response) override {
    QueryBudget budget;
    return AnswerAnyQuery({world_, budget}, request, response);
  }

  absl::StatusOr<std::string> OnSave(CharacterId character) override { return world_.SaveSnapshot(character); }
  absl::Status OnRestore(CharacterId character, const std::string& snapshot) override {
    return world_.LoadSnapshot(snapshot, character);
  }

  absl::Status OnSetView(const std::string& subscriber, const std::optional<ViewRule>& rule) override {
    return broadcast().SetView(subscriber, rule);
  }

  absl::Status OnEject(const std::string& subscriber, const std::string& reason) override {
    const std::chrono::duration<double> now = std::chrono::system_clock::now().time_since_epoch();
    return broadcast().Eject(subscriber, reason, now.count());
  }

  uint64_t OnOpenRelay(const std::string& subscriber, Delivery delivery) override {
    return relays_.Add(Relay(broadcast(), subscriber, delivery));
  }
  absl::Status OnCloseRelay(uint64_t relay) override { return relays_.Remove(relay); }
  absl::Status OnRelayReceive(uint64_t relay, std::string_view message) override {
    return relays_.Receive(relay, message);
  }
  absl::StatusOr<std::string> OnRelayTakeMessage(uint64_t relay) override { return relays_.TakeMessage(relay); }

  std::shared_ptr<GraphFolder> folder_;
  World world_;
  ClipStore clips_;
  std::optional<Broadcast> broadcast_;
  RelayTable<Relay> relays_;  // The relays come after the broadcast, which must outlive them.
  RigView rig_view_;
  MeshView mesh_view_;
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
    POSECAST_ASSIGN(const posecast::WorldOptions own_options, posecast::c::Read(options, own_axes.Inverse()));
    POSECAST_ASSIGN(const auto folder, posecast::GraphFolder::Load(posecast::Utf8Path(assets)));
    POSECAST_ASSIGN(posecast::World made,
                    posecast::World::Create(folder->catalog(), own_options, {.physics = posecast::MakePhysics()}));
    *world = new posecast_world(folder, std::move(made), own_axes);
    return absl::OkStatus();
  });
}

void posecast_world_close(posecast_world* world) { delete world; }

posecast_code posecast_world_rig(posecast_world* world, uint64_t character, const posecast_rig** rig) {
  return Call({world, rig}, [&] { return world->GetRig(character, *rig); });
}

posecast_code posecast_world_mesh(posecast_world* world, uint64_t character, const posecast_mesh** mesh) {
  return Call({world, mesh}, [&] { return world->GetMesh(character, *mesh); });
}

posecast_code posecast_world_pose(posecast_world* world, uint64_t character, const posecast_pose** pose) {
  return Call({world, pose}, [&] { return world->GetPose(character, *pose); });
}

POSECAST_SHARED_CALLS(POSECAST_DEFINE_SHARED_CALL, world)
