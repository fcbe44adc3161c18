// What moves a character besides its graph: its ragdoll, or its parent.

#include <algorithm>

#include "posecast/world/world.h"

namespace posecast {
namespace {

// It is good until the next.
const PoseBatch& RunOne(const Skeleton& skeleton, const Recipe& recipe) {
  thread_local PoseBatch batch;
  batch.Run(skeleton, {&recipe, 1});
  return batch;
}

const PoseBatch& RunOne(const SavedCharacter& character) {
  thread_local std::vector<Operation> operations;
  operations.clear();
  character.WriteRecipe(operations);
  return RunOne(character.rig().skeleton(), {operations, character.instance.libraries()});
}

Stance StanceFrom(const PoseBatch& pose, const Placement& placement) {
  Stance stance{placement, std::vector<Transform>(pose.skeleton().size())};
  for (int joint = 0; joint < pose.skeleton().size(); ++joint) stance.pose[joint] = pose.Local(0, joint);
  return stance;
}

Placement PlacementOf(const Socket& socket, const SavedCharacter& character) {
  const PoseBatch& pose = RunOne(character);
  glm::mat4 matrix = ToMatrix(socket.offset);
  for (int joint = socket.joint; joint != kNoJoint; joint = pose.skeleton()[joint].parent)
    matrix = ToMatrix(pose.Local(0, joint)) * matrix;
  return InWorld(character.instance.placement(), matrix);
}

// For its speed. It has taken the shorter of its last two steps, so that one jolt of its placement does not launch it.
Stance TickBefore(const History& history, CharacterId id, const SavedCharacter& character, const Stance& now) {
  const auto trace_of = [&](uint64_t ticks_ago) {
    const std::optional<Trace> trace = history.oldest() + ticks_ago <= history.newest()
                                           ? history[history.newest() - ticks_ago].Find(id)
                                           : std::nullopt;
    return trace && trace->who->rig == &character.rig() && trace->footprint->teleports == character.shown_teleports()
               ? trace
               : std::nullopt;
  };
  const std::optional<Trace> last = trace_of(1);
  if (!last) return now;
  Stance before = StanceFrom(RunOne(character.rig().skeleton(), last->recipe()), last->placement());
  if (const std::optional<Trace> earlier = trace_of(2)) {
    const glm::dvec3 step = last->footprint->position - earlier->footprint->position;
    if (glm::length(step) < glm::distance(now.placement.position, last->footprint->position))
      before.placement.position = now.placement.position - step;
  }
  return before;
}

}  // namespace

Stance World::StanceOf(const SavedCharacter& character) {
  return StanceFrom(RunOne(character), character.instance.placement());
}

// It starts from the end of the last tick, moving as it did in that.
void World::GoLimp(size_t index, const StartRagdoll& start) {
  Character& character = characters_[index];
  const CharacterId id = ids_[index];
  const Skeleton& skeleton = character.rig().skeleton();
  if (character.rig().ragdoll.empty()) {
    report_.failures.push_back({id, absl::FailedPreconditionError(
                                        "the character has changed to a rig that has nothing to make a ragdoll of")});
    return;
  }
  if (!character.is_limp()) {
    const Stance now = StanceOf(character);
    host_.physics->Add(id, character.rig(), TickBefore(history_, id, character, now), now, 1 / tick_rate());
    character.ragdoll = Ragdoll{.pose = RecipeFor(skeleton, now.pose),
                                .placement = now.placement,
                                .teleports = character.instance.teleports(),
                                .physics_rig = character.instance.program().rig};
    character.follow = nullptr;
  }
  if (character.ragdoll) character.ragdoll->moves_character = start.moves_character;
  host_.physics->Push(id, start.impulse, start.point);
}

// After a restore. Physics is not saved, so a ragdoll starts again from its pose, at rest.
void World::Revive(size_t index) {
  Character& character = characters_[index];
  character.revision = ++revision_;
  pins_.Pin(character.instance);
  if (character.follow || !character.weapons.empty() || character.ragdoll) involved_.insert(ids_[index]);
  if (character.follow) ties_.insert({character.follow->parent, ids_[index]});
  if (!character.ragdoll || !character.ragdoll->is_limp()) return;
  const Stance stance = StanceOf(character);
  character.ragdoll->placement = stance.placement;
  character.ragdoll->teleports = character.instance.teleports();
  character.ragdoll->is_asleep = false;
  character.ragdoll->physics_rig = character.instance.program().rig;
  host_.physics->Add(ids_[index], character.rig(), stance, stance, 1 / tick_rate());
}

// Neither the kernels nor the physics promise the same bits everywhere, so what they give is logged like a command.
void World::Derive(size_t index, Place place, std::span<const Correction> logged) {
  const auto found = std::ranges::lower_bound(logged, ids_[index], {}, &Correction::character);
  if (found != logged.end() && found->character == ids_[index]) place = found->place;
  if (!graph::Resolve(place.placement).ok()) return;
  characters_[index].instance.MoveTo(place);
  derived_.push_back({ids_[index], place});
}

void World::MoveRagdolls(std::span<const Correction> logged) {
  if (host_.physics == nullptr) return;
  for (const CharacterId id : involved_) {
    Character& character = characters_[IndexOf(id)];
    if (!character.ragdoll || !character.ragdoll->is_limp()) continue;
    if (std::exchange(character.ragdoll->teleports, character.instance.teleports()) != character.instance.teleports())
      host_.physics->Carry(id, character.ragdoll->placement, character.instance.placement());
  }
  host_.physics->Step(1 / tick_rate(), host_.threads);
  for (const CharacterId id : involved_) {
    const size_t index = IndexOf(id);
    Character& character = characters_[index];
    if (!character.ragdoll) continue;
    Ragdoll& ragdoll = *character.ragdoll;
    if (!ragdoll.is_limp()) {
      ragdoll.weight -= 1 / (tick_rate() * ragdoll.fade_seconds);
      if (ragdoll.weight <= kTimeTolerance) character.ragdoll.reset();
      character.TrackRagdollArcs(1 / tick_rate());
      continue;
    }
    if (ragdoll.moves_character)
      Derive(index, {{host_.physics->Footing(id), character.instance.placement().rotation}}, logged);
    const bool has_slept = std::exchange(ragdoll.is_asleep, host_.physics->IsAsleep(id)) && ragdoll.is_asleep;
    if (has_slept && ragdoll.placement == character.instance.placement()) continue;
    ragdoll.placement = character.instance.placement();
    ragdoll.pose = RecipeFor(character.rig().skeleton(), host_.physics->Pose(id, ragdoll.placement));
  }
}

void World::MoveFollowers(std::span<const Correction> logged) {
  thread_local std::vector<std::pair<int, size_t>> followers;
  followers.clear();
  for (const CharacterId id : involved_) {
    int depth = 0;
    std::optional<size_t> link = PlaceOf(id);
    for (; link && characters_[*link].follow && depth <= kDeepestFollower; ++depth)
      link = PlaceOf(characters_[*link].follow->parent);
    if (depth > 0) followers.emplace_back(depth, IndexOf(id));
  }
  std::ranges::sort(followers);

  for (const auto& [depth, index] : followers) {
    Character& character = characters_[index];
    const std::optional<size_t> place = PlaceOf(character.follow->parent);
    const Socket* socket =
        place && depth <= kDeepestFollower ? characters_[*place].rig().FindSocket(character.follow->socket) : nullptr;
    // Its parent has left, or has no such socket any more.
    if (!place || socket == nullptr) {
      character.follow = nullptr;
      character.revision = revision_;
      continue;
    }
    const Character& parent = characters_[*place];
    const bool jumps =
        std::exchange(character.parent_teleports, parent.instance.teleports()) != parent.instance.teleports();
    Derive(index, {PlacementOf(*socket, parent) * character.follow->offset, jumps}, logged);
  }
}

}  // namespace posecast
