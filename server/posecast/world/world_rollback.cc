// Saving, restoring and hashing, in memory.

#include <algorithm>

#include "posecast/base/hash.h"
#include "posecast/base/status_macros.h"
#include "posecast/messages/messages.h"
#include "posecast/v1/saved.pb.h"
#include "posecast/world/world.h"

namespace posecast {

absl::Status World::CheckCanSave() const {
  if (!is_mid_tick_ && !has_waiting_) return absl::OkStatus();
  return absl::FailedPreconditionError(
      "a world is saved straight after a tick has ended, before any command for the next");
}

absl::Status World::Save(CharacterId id, std::optional<SavedCharacter>& saved) const {
  POSECAST_ASSIGN(const size_t index, Find(id));
  saved = static_cast<const SavedCharacter&>(characters_[index]);
  return absl::OkStatus();
}

void World::CountWindows(size_t index, int sign) {
  const Character& character = characters_[index];
  character.instance.VisitWindows([&](const std::string* slot, const EventType& type, const graph::KeptWindow& window) {
    if (!type.is_for_graph())
      restored_windows_.Count({{&type, slot, EventPhase::kBegin, window.weight, 0}, ids_[index]}, sign);
  });
}

absl::Status World::Restore(CharacterId id, const SavedCharacter& saved) {
  POSECAST_ASSIGN(const size_t index, Find(id));
  if (is_mid_tick_ || index >= appeared_)
    return absl::FailedPreconditionError("a character is restored between ticks, once it has appeared");
  if (saved.ragdoll && host_.physics == nullptr)
    return absl::FailedPreconditionError("this is a ragdoll, and the world was made without physics");
  TakeBackRenewal();
  Character& character = characters_[index];
  if (character.is_limp()) host_.physics->Remove(id);
  const bool has_same_windows = character.instance.HasSameWindows(saved.instance);
  if (!has_same_windows) CountWindows(index, -1);
  const uint32_t teleports = character.shown_teleports() + 1;
  static_cast<SavedCharacter&>(character) = saved;
  is_recorded_ = false;
  may_be_outdated_ = true;
  character.restore_jumps += teleports - character.shown_teleports();
  if (!has_same_windows) CountWindows(index, 1);
  has_waiting_ |= !has_same_windows;
  character.orders.Clear();
  character.chores.clear();
  trials_.erase(id);
  prepared_ = nullptr;
  if (character.follow && !CheckFollow(index, *character.follow).ok()) character.follow = nullptr;
  Revive(index);
  Log([&](v1::LogEntry& entry) { Write(index, graph::Instance::Keys::kNames, *entry.mutable_restore_character()); });
  return absl::OkStatus();
}

absl::Status World::Save(SavedWorld& saved) const {
  POSECAST_TRY(CheckCanSave());
  CopyTo(saved);
  return absl::OkStatus();
}

void World::CopyTo(SavedWorld& saved) const {
  CopyAllButCharactersTo(saved);
  saved.characters.assign(characters_.begin(), characters_.end());
}

void World::CopyAllButCharactersTo(SavedWorld& saved) const {
  saved.tick = tick_;
  saved.next_id = next_id_;
  saved.timeline = deliveries_.TimelineOf(tick_);
  saved.ids = ids_;
  saved.blackboards = blackboards_;
  saved.scheduled = scheduled_;
  saved.obstacles = obstacles_;
}

absl::Status World::Restore(const SavedWorld& saved) {
  return Restore(saved, saved.tick <= tick_ && deliveries_.CanReturnTo(saved.tick) &&
                            deliveries_.TimelineOf(saved.tick) == saved.timeline);
}

absl::Status World::Restore(const SavedWorld& saved, bool is_rollback) {
  const auto is_ragdoll = [](const SavedCharacter& character) { return character.ragdoll.has_value(); };
  if (host_.physics == nullptr && std::ranges::any_of(saved.characters, is_ragdoll))
    return absl::FailedPreconditionError("this has ragdolls, and the world was made without physics");
  if (host_.physics != nullptr) {
    for (const CharacterId id : involved_) host_.physics->Remove(id);
    for (const auto& [name, obstacle] : obstacles_) {
      if (!saved.obstacles.contains(name)) host_.physics->RemoveObstacle(name);
    }
    for (const auto& [name, obstacle] : saved.obstacles) {
      if (obstacles_[name] != obstacle) host_.physics->SetObstacle(*obstacle);
    }
  }

  std::vector<Character> characters;
  characters.reserve(saved.characters.size());
  for (size_t i = 0; i < saved.characters.size(); ++i) {
    Character& character = characters.emplace_back(Character{saved.characters[i]});
    if (const std::optional<size_t> place = is_rollback ? PlaceOf(saved.ids[i]) : std::nullopt)
      character.reported = std::move(characters_[*place].reported);
  }
  characters_ = std::move(characters);
  tick_ = saved.tick;
  next_id_ = saved.next_id;
  ++timeline_;
  ids_ = saved.ids;
  blackboards_ = saved.blackboards;
  scheduled_ = saved.scheduled;
  obstacles_ = saved.obstacles;

  appeared_ = ids_.size();
  is_mid_tick_ = has_waiting_ = has_leavers_ = has_report_ = false;
  may_be_outdated_ = true;
  report_ = {};
  restored_windows_ = {};
  unlogged_renewal_.clear();
  trials_.clear();
  prepared_ = nullptr;
  for (std::vector<WorldEvent>* events : {&events_, &spawn_events_, &retracted_}) events->clear();
  involved_.clear();
  for (size_t index = 0; index < ids_.size(); ++index) Revive(index);
  RecordHistory();
  if (is_rollback) {
    deliveries_.ReturnTo(tick_);
  } else {
    ++epoch_;
    deliveries_.StartAt(tick_, saved.timeline);
    history_.ForgetAllButNewest();
  }
  pins_.NoteRestore(tick_, is_rollback);
  Log([&](v1::LogEntry& entry) {
    WriteLater()(is_rollback ? *entry.mutable_roll_back() : *entry.mutable_restore_world());
  });
  return absl::OkStatus();
}

void World::Confirm(uint64_t tick) {
  deliveries_.Confirm(tick);
  Log([&](v1::LogEntry& entry) { entry.set_confirm(tick); });
}

absl::StatusOr<uint64_t> World::Hash(CharacterId id) const {
  POSECAST_ASSIGN(const size_t index, Find(id));
  return characters_[index].Hash();
}

uint64_t World::HashAsOf(graph::HashScheme scheme) const {
  Digest digest;
  digest.Add(tick_);
  for (size_t index = 0; index < appeared_; ++index) digest.Add(ids_[index]).Add(characters_[index].Hash(scheme));
  return digest.value();
}

uint64_t World::HashOfAssets() const {
  Digest digest;
  for (const Character& character : std::span(characters_).first(appeared_)) {
    character.instance.VisitPrograms(
        [&](uint8_t /*library*/, const graph::Program& program) { digest.Add(program.version); });
  }
  return digest.value();
}

}  // namespace posecast
