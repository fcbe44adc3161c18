// Saving and restoring, as bytes.

#include <algorithm>

#include <fmt/core.h>

#include "posecast/base/status_macros.h"
#include "posecast/messages/interest_messages.h"
#include "posecast/messages/messages.h"
#include "posecast/storage/records.h"
#include "posecast/v1/saved.pb.h"
#include "posecast/world/chunks.h"
#include "posecast/world/world.h"

namespace posecast {
namespace {

void WriteRagdoll(const Ragdoll& ragdoll, v1::SavedCharacter::Ragdoll& out) {
  for (const Operation& operation : ragdoll.pose) graph::Write(operation, *out.add_pose());
  out.set_weight(ragdoll.weight);
  out.set_fade_seconds(ragdoll.fade_seconds);
  out.set_moves_character(ragdoll.moves_character);
}

absl::StatusOr<Ragdoll> ReadRagdoll(const v1::SavedCharacter::Ragdoll& message, const Skeleton& skeleton) {
  Ragdoll ragdoll{{}, message.weight(), message.fade_seconds(), message.moves_character()};
  for (const v1::SavedOperation& operation : message.pose()) ragdoll.pose.push_back(graph::Read(operation));
  if (Recipe{ragdoll.pose}.IsWellFormed(skeleton) && ragdoll.weight > 0 && ragdoll.weight <= 1 &&
      ragdoll.fade_seconds >= 0)
    return ragdoll;
  return absl::DataLossError("a ragdoll is malformed");
}

void WriteCharacter(CharacterId id, const SavedCharacter& character, const Blackboards& blackboards,
                    const IdNames& names, graph::Instance::Keys keys, v1::SavedCharacter& out) {
  out.set_id(id);
  character.instance.Write(keys, *out.mutable_instance());
  out.set_game_id(character.traits.game_id);
  out.set_input(character.traits.input);
  out.set_groups(character.traits.groups);
  out.set_applies_root_motion(character.traits.applies_root_motion != 0);
  out.set_full_detail(character.appearance.keeps_full_detail);
  for (const auto& [name, value] : character.appearance.body_groups)
    wire::Write({{SetParameter{name, value}}}, *out.mutable_body_groups());
  if (character.follow) wire::Write(*character.follow, *out.mutable_follow());
  out.set_parent_teleports(character.parent_teleports);
  for (const auto& [wield, struck, checked_for, had_window] : character.weapons) {
    v1::SavedCharacter::Weapon& weapon = *out.add_weapons();
    wire::Write(*wield, *weapon.mutable_wield());
    weapon.mutable_struck()->Add(struck.begin(), struck.end());
  }
  if (character.ragdoll) WriteRagdoll(*character.ragdoll, *out.mutable_ragdoll());
  for (const std::string& name : blackboards.Of(id)) out.add_blackboards(name);
  for (const graph::Parameter& parameter : character.instance.program().parameters) {
    character.instance.Get(parameter, [&](uint64_t hash) { return *out.add_id_names() = NameOfId(hash, names); });
  }
}

void WriteWorld(const SavedWorld& world, const IdNames& names, v1::SavedWorld& out) {
  out.set_tick(world.tick);
  out.set_next_id(world.next_id);
  out.set_timeline(world.timeline);
  for (size_t index = 0; index < world.ids.size(); ++index) {
    WriteCharacter(world.ids[index], world.characters[index], world.blackboards, names, graph::Instance::Keys::kNames,
                   *out.add_characters());
  }
  for (const auto& [name, board] : world.blackboards.boards()) {
    v1::SavedBlackboard& saved = *out.add_blackboards();
    saved.set_name(name);
    for (const auto& [key, value] : board.values) wire::Write({{SetParameter{key, value}}}, *saved.mutable_values());
  }
  world.scheduled.Visit([&](const CharacterCommands& entry) { wire::Write(entry, *out.add_scheduled()); });
  for (const auto& [name, obstacle] : world.obstacles) wire::Write(*obstacle, *out.add_obstacles());
}

}  // namespace

void World::Write(size_t index, graph::Instance::Keys keys, v1::SavedCharacter& out) const {
  WriteCharacter(ids_[index], characters_[index], blackboards_, id_names_, keys, out);
}

absl::StatusOr<SavedCharacter> World::Read(const v1::SavedCharacter& message) {
  POSECAST_ASSIGN(graph::Instance instance, graph::Instance::Read(message.instance(), *catalog_, ThreadWorkspace()));
  POSECAST_TRY(graph::Resolve(instance.placement()).status());
  SavedCharacter character{
      std::move(instance),
      {message.game_id(), message.input(), message.groups(), message.applies_root_motion() ? 1u : 0u}};
  character.appearance.keeps_full_detail = message.full_detail();
  for (const v1::SetParameter& group : message.body_groups())
    character.appearance.body_groups[group.name()] = group.value().int_value();
  if (message.has_follow()) {
    character.follow = std::make_shared<const Follow>(wire::Read(message.follow()));
    POSECAST_TRY(graph::Resolve(character.follow->offset).status());
  }
  character.parent_teleports = message.parent_teleports();
  if (std::cmp_greater(message.weapons_size(), kMaxWeapons))
    return absl::DataLossError("a character has too many weapons");
  for (const v1::SavedCharacter::Weapon& weapon : message.weapons()) {
    const auto wield = std::make_shared<const Wield>(wire::Read(weapon.wield()));
    POSECAST_TRY(CheckBlade(*wield));
    character.weapons.push_back({wield, {weapon.struck().begin(), weapon.struck().end()}});
  }
  if (message.has_ragdoll()) {
    if (character.rig().ragdoll.empty()) return absl::DataLossError("a ragdoll's rig has no bodies");
    POSECAST_ASSIGN(character.ragdoll, ReadRagdoll(message.ragdoll(), character.rig().skeleton()));
  }
  for (const std::string& name : message.id_names()) RememberName(name);
  return character;
}

std::function<void(v1::SavedWorld&)> World::WriteLater() const {
  const auto saved = std::make_shared<SavedWorld>();
  CopyTo(*saved);
  return [saved, names = id_names_, rate = tick_rate()](v1::SavedWorld& out) {
    out.set_tick_rate(rate);
    WriteWorld(*saved, names, out);
  };
}

// Commands leave every character's saved state as it is, but change the rest of a world at once. So a world with
// commands waiting is saved as that rest was before them, with the log's entries of the commands.
struct World::PreparedCheckpoint {
  SavedWorld world;                  // Its characters are copied only when the checkpoint is taken.
  std::vector<std::string> waiting;  // Each is a serialized v1::LogEntry.
  size_t waiting_bytes = 0;
};

void World::PrepareCheckpoint() {
  if (has_waiting_) return;
  prepared_ = std::make_shared<PreparedCheckpoint>();
  CopyAllButCharactersTo(prepared_->world);
}

void World::Accept(absl::FunctionRef<void(v1::LogEntry& entry)> write) {
  has_waiting_ = true;
  pins_.Use(catalog_);
  Log(write);
  if (prepared_ == nullptr) return;

  // A tick with more than this is not worth its checkpoint, and a later tick will get one.
  constexpr size_t kMostWaitingBytes = size_t{64} << 20;
  wire::MessageArena arena;
  auto& entry = arena.Make<v1::LogEntry>();
  write(entry);
  prepared_->waiting_bytes += prepared_->waiting.emplace_back(entry.SerializeAsString()).size() + sizeof(std::string);
  if (prepared_->waiting_bytes > kMostWaitingBytes) prepared_ = nullptr;
}

std::function<void(v1::LogEntry::Start&)> World::CheckpointLater() const {
  const auto copy =
      has_waiting_ ? std::make_shared<PreparedCheckpoint>(*prepared_) : std::make_shared<PreparedCheckpoint>();
  SavedWorld& saved = copy->world;
  if (!has_waiting_) CopyAllButCharactersTo(saved);
  saved.characters.assign(characters_.begin(), characters_.begin() + std::ssize(saved.ids));
  return [copy, names = id_names_, options = options_, catalog = catalog_](v1::LogEntry::Start& out) {
    out.set_edition(catalog->edition());
    wire::Write(options, *out.mutable_options());
    out.mutable_world()->set_tick_rate(options.tick_rate);
    WriteWorld(copy->world, names, *out.mutable_world());
    for (const std::string& entry : copy->waiting) std::ignore = out.add_waiting()->ParseFromString(entry);
  };
}

void World::KeepProgramsForSnapshot(std::span<const Character> characters) const {
  std::set<const graph::Program*> programs;
  for (const Character& character : characters)
    character.instance.VisitPrograms(
        [&](uint8_t /*library*/, const graph::Program& program) { programs.insert(&program); });
  for (const graph::Program* program : programs) catalog_->archive().KeepForSnapshot(*program);
}

absl::Status World::Restore(CharacterId id, const v1::SavedCharacter& message) {
  POSECAST_ASSIGN(const SavedCharacter saved, Read(message));
  return Restore(id, saved);
}

absl::StatusOr<SavedWorld> World::Read(const v1::SavedWorld& message) {
  if (message.tick_rate() != tick_rate())
    return absl::FailedPreconditionError(
        fmt::format("this was saved at {:g} Hz, and the world runs at {:g}", message.tick_rate(), tick_rate()));
  // Ticks and ids also go through doubles, and must have room to count on.
  constexpr uint64_t kLatest = uint64_t{1} << 48;
  if (message.tick() > kLatest || message.next_id() == 0 || message.next_id() > kLatest)
    return absl::DataLossError("the world's tick or its next id is out of range");
  SavedWorld saved{message.tick(), message.next_id(), message.timeline()};
  for (const v1::SavedBlackboard& board : message.blackboards()) {
    POSECAST_TRY(saved.blackboards.Create(board.name()));
    POSECAST_ASSIGN(const std::vector<SetParameter> values, wire::Read(board.values()));
    for (const SetParameter& set : values) {
      POSECAST_TRY(saved.blackboards[board.name()].Check(set));
      saved.blackboards[board.name()].values[set.name] = set.value;
    }
  }
  for (const v1::SavedCharacter& character : message.characters()) {
    if (character.id() <= (saved.ids.empty() ? 0 : saved.ids.back()) || character.id() >= saved.next_id)
      return absl::DataLossError("the characters' ids are out of order");
    POSECAST_ASSIGN(SavedCharacter read, Read(character));
    saved.ids.push_back(character.id());
    saved.characters.push_back(std::move(read));
    std::vector<std::string> bindings;
    for (const std::string& name : character.blackboards()) {
      POSECAST_ASSIGN(bindings, saved.blackboards.With(bindings, name));
    }
    saved.blackboards.SetBindings(character.id(), std::move(bindings));
  }
  for (const v1::CharacterCommands& entry : message.scheduled()) {
    POSECAST_ASSIGN(CharacterCommands read, wire::Read(entry));
    // The first release kept the entries of characters that had left.
    if (std::ranges::binary_search(saved.ids, read.character)) saved.scheduled.Add(std::move(read));
  }
  for (const v1::Obstacle& obstacle : message.obstacles()) {
    POSECAST_ASSIGN(saved.obstacles[obstacle.name()], CheckObstacle(wire::Read(obstacle)));
  }
  return saved;
}

absl::StatusOr<std::string> World::SaveSnapshot(CharacterId id, graph::Instance::Keys keys) const {
  v1::Snapshot message;
  if (id == 0) {
    POSECAST_TRY(CheckCanSave());
    WriteLater()(*message.mutable_world());
    KeepProgramsForSnapshot(characters_);
  } else {
    POSECAST_ASSIGN(const size_t index, Find(id));
    Write(index, keys, *message.mutable_character());
    if (keys == graph::Instance::Keys::kNames) KeepProgramsForSnapshot({&characters_[index], 1});
  }
  if (message.ByteSizeLong() > INT32_MAX)
    return absl::ResourceExhaustedError("the snapshot would be over the limit of 2 GiB");
  return FileOf(FileKind::kSnapshot, message);
}

absl::Status World::LoadSnapshot(std::string_view snapshot, CharacterId id) {
  v1::Snapshot message;
  POSECAST_TRY(ReadOnlyRecord(FileKind::kSnapshot, snapshot, message));
  if (message.has_world() != (id == 0))
    return absl::InvalidArgumentError(id == 0 ? "this is a character's snapshot, not a world's"
                                              : "this is a world's snapshot, not a character's");
  if (id != 0) return Restore(id, message.character());
  POSECAST_ASSIGN(const SavedWorld saved, Read(message.world()));
  return Restore(saved);
}

absl::Status World::Record(const std::filesystem::path& file) {
  if (!can_checkpoint()) return CheckCanSave();
  POSECAST_ASSIGN(recorder_, Recorder::Open(file, *catalog_));
  Log([&](v1::LogEntry& entry) { CheckpointLater()(*entry.mutable_start()); });
  return recorder_->status();
}

}  // namespace posecast
