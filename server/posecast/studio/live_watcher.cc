#include "posecast/studio/live_watcher.h"

#include <algorithm>

#include "posecast/base/status_macros.h"
#include "posecast/rig/references.h"

namespace posecast::studio {
namespace {

absl::Status NoCharacterWatched() { return absl::FailedPreconditionError("no character has been picked"); }

}  // namespace

absl::StatusOr<Stream> LiveWatcher::Open(const std::string& world, const Interest& interest) const {
  return Subscribe(address_, {.world = world, .interest = interest, .name = "studio", .credentials = credentials_});
}

absl::StatusOr<std::vector<LiveWatcher::ListedCharacter>> LiveWatcher::ListCharacters(const std::string& world) const {
  POSECAST_ASSIGN(Stream stream, Open(world, {.radius = kMaxDistance, .nearest = kMaxListed}));
  POSECAST_ASSIGN(const Scene* scene, stream.WaitForTick(0));
  std::vector<ListedCharacter> listed;
  std::ranges::transform(scene->characters(), std::back_inserter(listed),
                         [](const Character& character) { return ListedCharacter{character.id(), character.facts()}; });
  return listed;
}

absl::Status LiveWatcher::Watch(const std::string& world, CharacterId character) {
  POSECAST_TRY(control_.GetCharacter(world, character).status());
  POSECAST_ASSIGN(const std::vector<WorldInfo> worlds, control_.RoutedBy(world).ListWorlds());
  POSECAST_ASSIGN(stream_, Open(world, {.characters = std::vector{character}}));
  world_ = world;
  character_ = character;
  frame_ = {};
  if (const auto info = std::ranges::find(worlds, world, &WorldInfo::name); info != worlds.end())
    frame_.tick_rate = info->tick_rate;
  return absl::OkStatus();
}

absl::StatusOr<DisplayFrame> LiveWatcher::ReadFrame() {
  if (!stream_) return NoCharacterWatched();
  POSECAST_ASSIGN(const Scene* scene, stream_->WaitForTick(0));
  for (const Event& event : scene->events()) frame_.AddEvent(event);
  POSECAST_TRY(stream_->status());
  POSECAST_ASSIGN(CharacterState state, control_.GetCharacter(world_, character_));
  POSECAST_ASSIGN(Explanation explanation, control_.Explain(world_, character_));
  frame_.tick = static_cast<double>(state.tick);
  frame_.logic = {std::move(state), std::move(explanation)};

  // The character is missing from the scene if the game's visibility rule hides it from subscribers.
  if (const Character* character = scene->Find(character_)) {
    if (rig_.id != character->rig().id) rig_ = character->rig();
    frame_.rig = rig_.id;
    frame_.placement = character->placement();
    frame_.joints.assign(character->joint_matrices().begin(), character->joint_matrices().end());
    frame_.morph_weights.assign(character->morph_weights().begin(), character->morph_weights().end());
    frame_.hidden_parts.clear();
    for (const PartInfo& part : rig_.parts) {
      if (!character->ShowsPart(part.name)) frame_.hidden_parts.push_back(part.name);
    }
    frame_.AddToRootPath(frame_.placement.position);
  }
  return frame_;
}

absl::StatusOr<Mesh> LiveWatcher::FetchMesh() const {
  return stream_ ? stream_->FetchMesh(rig_) : NoCharacterWatched();
}

}  // namespace posecast::studio
