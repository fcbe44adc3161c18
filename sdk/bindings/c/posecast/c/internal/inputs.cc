#include "posecast/c/internal/inputs.h"

#include <algorithm>
#include <cmath>

#include <glm/gtc/type_ptr.hpp>

#include "posecast/base/status_macros.h"
#include "posecast/c/internal/calls.h"
#include "posecast/json/message_reader.h"
#include "posecast/messages/converters.h"
#include "posecast/v1/command.pb.h"

namespace posecast::c {
namespace {

// Returns whether the caller gave a rotation. All zeros mean that it was left out.
bool HasRotation(const posecast_placement& placement) {
  return std::ranges::any_of(placement.rotation, [](double number) { return number != 0; });
}

// Converts a caller's placement to Posecast's axes. A rotation that was left out becomes the identity.
Placement ReadPlacement(const posecast_placement& placement, const Axes& axes) {
  const auto [x, y, z, w] = placement.rotation;
  return axes(Placement{glm::make_vec3(placement.position), glm::dquat(HasRotation(placement) ? w : 1, x, y, z)});
}

absl::StatusOr<Command> ReadJsonCommand(const std::string& json, const Axes& axes) {
  v1::Command message;
  POSECAST_TRY(ReadApiJson(json, "command", message));
  axes.ConvertMessage(message);
  return wire::Read(message);
}

}  // namespace

absl::StatusOr<WorldOptions> Read(const posecast_world_options* options) {
  POSECAST_ASSIGN(const posecast_world_options given, ReadSized(options));
  WorldOptions read{.stepped = given.stepped != 0};
  if (given.tick_rate != 0) read.tick_rate = given.tick_rate;
  if (given.history_seconds != 0) read.history_seconds = given.history_seconds;
  read.max_moment_ticks = static_cast<uint32_t>(std::min<uint64_t>(given.max_moment_ticks, UINT32_MAX));
  return read;
}

absl::StatusOr<NewCharacter> Read(const posecast_new_character* character, const Axes& axes) {
  POSECAST_ASSIGN(const posecast_new_character given, ReadSized(character));
  return NewCharacter{.graph = TextOf(given.graph),
                      .variation = TextOf(given.variation),
                      .placement = ReadPlacement(given.placement, axes),
                      .rig = TextOf(given.rig),
                      .game_id = given.game_id,
                      .groups = given.groups != 0 || given.has_groups != 0 ? given.groups : 1};
}

absl::StatusOr<std::vector<posecast_command>> ReadCommands(const posecast_command* first, size_t count) {
  constexpr size_t kMostCommands = 10'000'000;
  if (count > kMostCommands) return absl::InvalidArgumentError("a call takes at most 10 million commands");
  if (count > 0 && first == nullptr) return absl::InvalidArgumentError("the commands are null");
  std::vector<posecast_command> commands(count);
  for (size_t i = 0; i < count; ++i) {
    POSECAST_TRY(CopySized(reinterpret_cast<const char*>(first) + i * first->size, &commands[i], sizeof commands[i]));
    if (commands[i].size != first->size) return absl::InvalidArgumentError("all commands must have the same 'size'");
  }
  return commands;
}

absl::StatusOr<Command> Read(const posecast_command& command, const Axes& axes) {
  const std::string name = TextOf(command.name);
  const std::string text = TextOf(command.text);
  const double number = command.number;
  const glm::dvec3 position = glm::make_vec3(command.placement.position);
  switch (command.kind) {
    case POSECAST_SET_BOOL:
      return SetParameter{name, number != 0};
    case POSECAST_SET_INT:
      if (!(number >= INT32_MIN && number <= INT32_MAX) || number != std::trunc(number))
        return absl::InvalidArgumentError("an int must be a whole number that fits 32 bits");
      return SetParameter{name, static_cast<int32_t>(number)};
    case POSECAST_SET_FLOAT:
      return SetParameter{name, number};
    case POSECAST_SET_ID:
      return SetParameter{name, text};
    case POSECAST_SET_VECTOR:
      return SetParameter{name, axes.Point(position)};
    case POSECAST_SET_TARGET:
      return SetParameter{name, Target{Target::Space::kWorld, axes.Point(position)}};
    case POSECAST_SET_TRIGGER:
    case POSECAST_RESET_TRIGGER:
      return SetParameter{name, command.kind == POSECAST_SET_TRIGGER};
    case POSECAST_PLACE:
    case POSECAST_TELEPORT:
      return Place{.placement = ReadPlacement(command.placement, axes),
                   .teleport = command.kind == POSECAST_TELEPORT,
                   .keeps_rotation = !HasRotation(command.placement)};
    case POSECAST_SET_ROTATION:
      return Place{
          .placement = ReadPlacement(command.placement, axes), .teleport = number != 0, .keeps_position = true};
    case POSECAST_SET_RATE:
      return SetRate{number};
    case POSECAST_PLAY:
      return Play{name.empty() ? "main" : name, text, number};
    case POSECAST_ATTACH:
      return Attach{.slot = name, .graph = text, .replace = true, .duration = number};
    case POSECAST_DETACH:
      return Detach{name, number};
    case POSECAST_SET_LAYER_WEIGHT:
      return SetLayerWeight{name, number};
    case POSECAST_CHANGE_GRAPH:
      return ChangeGraph{.graph = text, .duration = number};
    case POSECAST_APPLY_ROOT_MOTION:
      return ApplyRootMotion{number != 0};
    case POSECAST_MARK_INPUT:
      return MarkInput{command.tick};
    case POSECAST_JSON:
      return ReadJsonCommand(text, axes);
    default:
      return absl::InvalidArgumentError("there is no kind of command " + std::to_string(command.kind));
  }
}

absl::StatusOr<HitQuery> Read(const posecast_hit_query* query, const Axes& axes) {
  POSECAST_ASSIGN(const posecast_hit_query given, ReadSized(query));
  if (given.shape < POSECAST_RAY || given.shape > POSECAST_OVERLAP)
    return absl::InvalidArgumentError("there is no shape of query " + std::to_string(given.shape));
  const Ray ray{axes.Point(glm::make_vec3(given.origin)), axes.Direction(glm::make_vec3(given.direction)),
                given.length != 0 ? axes.Length(given.length) : Ray().length, axes.Length(given.radius),
                given.shape == POSECAST_PIERCING_RAY};
  HitQuery read{ray, SecondsAgo{given.seconds_ago}};
  if (given.shape == POSECAST_OVERLAP) read.shape = Overlap{ray.origin, ray.radius};
  if (given.moment.to_tick != 0)
    read.when = Moment{given.moment.from_tick, given.moment.to_tick, given.moment.fraction};
  if (given.ignore != 0) read.filter.ignore = {given.ignore};
  if (given.groups != 0 || given.has_groups != 0) read.filter.groups = given.groups;
  return read;
}

}  // namespace posecast::c
