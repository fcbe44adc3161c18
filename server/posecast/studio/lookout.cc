#include "posecast/studio/lookout.h"

#include <algorithm>

#include "posecast/base/status_macros.h"
#include "posecast/rig/references.h"

namespace posecast::studio {
namespace {

absl::Status NobodyWatched() { return absl::FailedPreconditionError("no character has been picked"); }

}  // namespace

absl::StatusOr<Stream> Lookout::Open(const std::string& world, const Interest& interest) const {
  return Subscribe(address_, {.world = world, .interest = interest, .name = "studio", .credentials = credentials_});
}

absl::StatusOr<std::vector<Lookout::Listed>> Lookout::ListCharacters(const std::string& world) const {
  POSECAST_ASSIGN(Stream stream, Open(world, {.radius = kMaxDistance, .nearest = kMostListed}));
  POSECAST_ASSIGN(const Scene* scene, stream.WaitForTick(0));
  std::vector<Listed> listed;
  std::ranges::transform(scene->characters(), std::back_inserter(listed),
                         [](const Character& character) { return Listed{character.id(), character.facts()}; });
  return listed;
}

absl::Status Lookout::Watch(const std::string& world, CharacterId character) {
  POSECAST_TRY(control_.GetCharacter(world, character).status());
  POSECAST_ASSIGN(const std::vector<WorldInfo> worlds, control_.RoutedBy(world).ListWorlds());
  POSECAST_ASSIGN(stream_, Open(world, {.characters = std::vector{character}}));
  world_ = world;
  character_ = character;
  shot_ = {};
  if (const auto info = std::ranges::find(worlds, world, &WorldInfo::name); info != worlds.end())
    shot_.tick_rate = info->tick_rate;
  return absl::OkStatus();
}

absl::StatusOr<Shot> Lookout::Look() {
  if (!stream_) return NobodyWatched();
  POSECAST_ASSIGN(const Scene* scene, stream_->WaitForTick(0));
  for (const Event& event : scene->events()) shot_.AddEvent(event);
  POSECAST_TRY(stream_->status());
  POSECAST_ASSIGN(CharacterState state, control_.GetCharacter(world_, character_));
  POSECAST_ASSIGN(Explanation explanation, control_.Explain(world_, character_));
  shot_.tick = static_cast<double>(state.tick);
  shot_.logic = {std::move(state), std::move(explanation)};

  // The game server's rule for subscribers may hide its pose.
  if (const Character* character = scene->Find(character_)) {
    if (rig_.id != character->rig().id) rig_ = character->rig();
    shot_.rig = rig_.id;
    shot_.placement = character->placement();
    shot_.joints.assign(character->joint_matrices().begin(), character->joint_matrices().end());
    shot_.AddToTrail(shot_.placement.position);
  }
  return shot_;
}

absl::StatusOr<Mesh> Lookout::FetchMesh() const { return stream_ ? stream_->FetchMesh(rig_) : NobodyWatched(); }

}  // namespace posecast::studio
