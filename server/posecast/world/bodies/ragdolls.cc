#include "posecast/world/bodies/ragdolls.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "posecast/base/assert.h"
#include "posecast/graph/arcs/angles.h"
#include "posecast/rig/references.h"
#include "posecast/world/bodies/derived_placements.h"
#include "posecast/world/bodies/getting_up.h"
#include "posecast/world/bodies/single_pose.h"
#include "posecast/world/characters/character_table.h"
#include "posecast/world/history/history.h"
#include "posecast/world/tick/tick_reporter.h"
#include "posecast/world/tick/world_clock.h"

namespace posecast::world_internal {
namespace {

// Returns a recipe that reproduces the local pose `pose`. Any change of a joint's scale from the rest pose is assumed
// to be uniform.
std::vector<Operation> RecipeForPose(const Skeleton& skeleton, std::span<const Transform> pose) {
  using enum Operation::Kind;
  POSECAST_ASSERT(std::cmp_equal(pose.size(), skeleton.size()));
  std::vector<Operation> operations = {{kRest}};
  for (int joint = 0; joint < skeleton.size(); ++joint) {
    const auto change = [&](Operation::Kind kind, uint16_t mode, std::initializer_list<double> arguments) {
      for (const double argument : arguments) operations.push_back({kArgument, 0, mode, static_cast<float>(argument)});
      operations.push_back({kind, 0, static_cast<uint16_t>(joint), 1});
    };
    const Transform& rest = skeleton[joint].rest;
    const auto& [translation, rotation, scale] = pose[joint];
    if (translation != rest.translation)
      change(kTranslate, Operation::kReplace, {translation.x, translation.y, translation.z});
    if (scale != rest.scale)
      rest.scale.x != 0 ? change(kScale, 0, {scale.x / rest.scale.x}) : change(kScale, Operation::kReplace, {scale.x});
    if (rotation == rest.rotation) continue;
    const glm::dvec3 angles = graph::AnglesOf(glm::dquat(rotation));
    change(kRotate, Operation::kReplace, {angles.x, angles.y, angles.z});
  }
  return operations;
}

// Copies the first pose out of a batch.
PlacedPose CopyPose(const PoseBatch& batch, const Placement& placement) {
  PlacedPose placed{placement, std::vector<Transform>(batch.skeleton().size())};
  for (int joint = 0; joint < batch.skeleton().size(); ++joint) placed.pose[joint] = batch.Local(0, joint);
  return placed;
}

PlacedPose PresentPoseOf(const CharacterData& character) {
  PlacedPose pose = CopyPose(ComputeSinglePose(character), character.instance.placement());
  pose.scale = character.instance.scale();
  return pose;
}

// Returns the character's pose one tick before `now`, from which a new ragdoll gets its velocities. That is `now`
// itself if the character has just appeared, teleported or changed its rig. The position is chosen so that the velocity
// comes from the shorter of the character's last two moves. One sudden jump of its placement then does not launch the
// ragdoll.
PlacedPose PoseATickBefore(const History& history, CharacterId id, const CharacterData& character,
                           const PlacedPose& now) {
  const auto entry_of = [&](uint64_t ticks_ago) {
    const std::optional<HistoryEntry> entry = history.oldest() + ticks_ago <= history.newest()
                                                  ? history[history.newest() - ticks_ago].Find(id)
                                                  : std::nullopt;
    return entry && entry->identity->rig == &character.rig() && entry->root->teleports == character.shown_teleports()
               ? entry
               : std::nullopt;
  };
  const std::optional<HistoryEntry> last = entry_of(1);
  if (!last) return now;
  PlacedPose before = CopyPose(ComputeSinglePose(character.rig().skeleton(), last->recipe()), last->placement());
  if (const std::optional<HistoryEntry> earlier = entry_of(2)) {
    const glm::dvec3 earlier_move = last->root->position - earlier->root->position;
    if (glm::length(earlier_move) < glm::distance(now.placement.position, last->root->position))
      before.placement.position = now.placement.position - earlier_move;
  }
  return before;
}

}  // namespace

bool Ragdolls::IsAsleep(size_t index) const {
  return characters_[index].is_limp() && physics_->IsAsleep(characters_.id_at(index));
}

bool Ragdolls::WillChangeBody(const LiveCharacter& character) {
  const Rig& present = character.rig();
  const Rig& next = *character.next_program().rig;
  if (&next == &present) return false;
  return present.ragdoll.empty() || next.ragdoll.empty() || !SameSkeleton(next.skeleton(), present.skeleton());
}

void Ragdolls::Start(size_t index, const StartRagdoll& start) {
  POSECAST_ASSERT(has_physics());
  LiveCharacter& character = characters_[index];
  const CharacterId id = characters_.id_at(index);
  if (character.rig().ragdoll.empty()) {
    reporter_.AddFailure(
        id, absl::FailedPreconditionError("the character has changed to a rig that has nothing to make a ragdoll of"));
    return;
  }
  if (!character.is_limp()) {
    const PlacedPose now = PresentPoseOf(character);
    physics_->Add(id, character.rig(), PoseATickBefore(history_, id, character, now), now, clock_.tick_seconds());
    character.ragdoll = Ragdoll{.pose = RecipeForPose(character.rig().skeleton(), now.pose),
                                .placement = now.placement,
                                .teleports = character.instance.teleports(),
                                .scale = now.scale,
                                .physics_rig = character.instance.program().rig};
    character.follow = nullptr;
    character.instance.set_posture({.is_limp = true});
  }
  if (character.ragdoll) {
    character.ragdoll->moves_character = start.moves_character;
    character.ragdoll->collides = start.collides;
  }
  physics_->SetCollides(id, start.collides);
  physics_->Push(id, start.impulse, start.point);
}

void Ragdolls::Stop(size_t index, const StopRagdoll& stop) {
  std::optional<Ragdoll>& ragdoll = characters_[index].ragdoll;
  if (!ragdoll || !ragdoll->is_limp()) return;
  RemoveFromPhysics(index);
  // A fade of exactly 0 would mean that the character is still limp.
  ragdoll->fade_seconds = std::max(stop.duration, kTimeTolerance);
  ragdoll->aligns = stop.align;
}

void Ragdolls::Align(size_t index, Ragdoll& ragdoll, DerivedPlacements& placements) {
  const LiveCharacter& character = characters_[index];
  const Rig& rig = character.rig();
  const PlacedPose lying = CopyPose(ComputeSinglePose(rig.skeleton(), {ragdoll.pose}), ragdoll.placement);
  std::vector<Operation> operations;
  character.instance.WriteRecipe(operations, ThreadWorkspace());
  const PlacedPose rising =
      CopyPose(ComputeSinglePose(rig.skeleton(), {operations, character.instance.libraries()}), {});
  // The placement and the pose change by opposite amounts. That counts as a teleport, so that nobody interpolates them.
  placements.Move(index, {.placement = AlignWithRagdoll(rig, lying, rising.pose), .teleport = true});
  ragdoll.pose = RecipeForPose(rig.skeleton(), RagdollPoseAt(character.instance.placement(), rig, lying, rising.pose));
}

std::vector<CharacterId> Ragdolls::ListFaceUp() const {
  std::vector<CharacterId> face_up;
  for (const CharacterId id : characters_.needs_extra_work()) {
    const LiveCharacter& character = characters_.WithId(id);
    if (character.is_limp() && character.instance.posture().is_face_up) face_up.push_back(id);
  }
  return face_up;
}

void Ragdolls::SetFaceUp(std::span<const CharacterId> face_up) {
  for (const CharacterId id : characters_.needs_extra_work()) {
    LiveCharacter& character = characters_.WithId(id);
    if (character.is_limp()) character.instance.set_posture({true, std::ranges::binary_search(face_up, id)});
  }
}

void Ragdolls::Discard(size_t index) {
  RemoveFromPhysics(index);
  characters_[index].ragdoll.reset();
}

void Ragdolls::RemoveFromPhysics(size_t index) {
  if (!characters_[index].ragdoll) return;
  POSECAST_ASSERT(has_physics());
  physics_->Remove(characters_.id_at(index));
  graph::Instance& instance = characters_[index].instance;
  instance.set_posture({.is_face_up = instance.posture().is_face_up});
}

void Ragdolls::RestartRestored(size_t index) {
  LiveCharacter& character = characters_[index];
  if (!character.ragdoll || !character.ragdoll->is_limp()) return;
  POSECAST_ASSERT(has_physics());
  const PlacedPose now = PresentPoseOf(character);
  character.ragdoll->placement = now.placement;
  character.ragdoll->teleports = character.instance.teleports();
  character.ragdoll->is_asleep = false;
  character.ragdoll->scale = now.scale;
  character.ragdoll->physics_rig = character.instance.program().rig;
  physics_->Add(characters_.id_at(index), character.rig(), now, now, clock_.tick_seconds());
  physics_->SetCollides(characters_.id_at(index), character.ragdoll->collides);
  character.instance.set_posture({true, character.instance.posture().is_face_up});
}

void Ragdolls::Move(DerivedPlacements& placements) {
  if (!has_physics()) return;
  for (const CharacterId id : characters_.needs_extra_work()) {
    LiveCharacter& character = characters_.WithId(id);
    if (!character.ragdoll || !character.ragdoll->is_limp()) continue;
    if (const double growth = character.instance.scale() / character.ragdoll->scale; growth != 1) {
      // The bodies cannot change their size, so they are made again.
      character.ragdoll->pose.push_back({.kind = Operation::Kind::kResize, .value = static_cast<float>(growth)});
      physics_->Remove(id);
      RestartRestored(characters_.IndexOf(id));
    }
    if (std::exchange(character.ragdoll->teleports, character.instance.teleports()) != character.instance.teleports())
      physics_->Carry(id, character.ragdoll->placement, character.instance.placement());
  }
  physics_->Step(clock_.tick_seconds(), threads_);
  for (const CharacterId id : characters_.needs_extra_work()) {
    const size_t index = characters_.IndexOf(id);
    LiveCharacter& character = characters_[index];
    if (!character.ragdoll) continue;
    Ragdoll& ragdoll = *character.ragdoll;
    if (!ragdoll.is_limp()) {
      if (std::exchange(ragdoll.aligns, false)) Align(index, ragdoll, placements);
      ragdoll.weight -= 1 / (clock_.tick_rate() * ragdoll.fade_seconds);
      if (ragdoll.weight <= kTimeTolerance) character.ragdoll.reset();
      character.TrackRagdollArcs(clock_.tick_seconds());
      continue;
    }
    if (ragdoll.moves_character)
      placements.Move(index, {{physics_->Footing(id), character.instance.placement().rotation}});
    const bool slept_all_tick = std::exchange(ragdoll.is_asleep, physics_->IsAsleep(id)) && ragdoll.is_asleep;
    if (slept_all_tick && ragdoll.placement == character.instance.placement()) continue;
    ragdoll.placement = character.instance.placement();
    const PlacedPose lying{ragdoll.placement, physics_->Pose(id, ragdoll.placement)};
    ragdoll.pose = RecipeForPose(character.rig().skeleton(), lying.pose);
    character.instance.set_posture({true, LiesFaceUp(character.rig(), lying)});
  }
}

}  // namespace posecast::world_internal
