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

absl::StatusOr<Command> ReadJsonCommand(const std::string& json, const Axes& axes) {
  v1::Command message;
  POSECAST_TRY(ReadApiJson(json, "command", message));
  axes.ConvertMessage(message);
  return wire::Read(message);
}

}  // namespace

Placement ReadPlacement(const posecast_placement& placement, const Axes& axes) {
  const auto [x, y, z, w] = placement.rotation;
  return axes(Placement{glm::make_vec3(placement.position), glm::dquat(HasRotation(placement) ? w : 1, x, y, z)});
}

absl::StatusOr<std::vector<posecast_command>> ReadCommands(const posecast_command* first, size_t count) {
  return ReadSizedArray(first, count, "commands");
}

absl::StatusOr<Command> Read(const posecast_command& command, const Axes& axes) {
  const std::string name = TextOf(command.name);
  const std::string text = TextOf(command.text);
  const double number = command.number;
  const glm::dvec3 position = glm::make_vec3(command.placement.position);
  const FadeKind fade = command.inertial != 0 ? FadeKind::kInertial : FadeKind::kCross;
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
      return Play{name.empty() ? "main" : name, text, number, fade};
    case POSECAST_ATTACH:
      return Attach{.slot = name, .graph = text, .replace = true, .duration = number, .fade = fade};
    case POSECAST_DETACH:
      return Detach{name, number, fade};
    case POSECAST_SET_LAYER_WEIGHT:
      return SetLayerWeight{name, number};
    case POSECAST_CHANGE_GRAPH:
      return ChangeGraph{.graph = text, .duration = number, .fade = fade};
    case POSECAST_APPLY_ROOT_MOTION:
      return ApplyRootMotion{number != 0};
    case POSECAST_MARK_INPUT:
      return MarkInput{command.tick};
    case POSECAST_BIND:
      return Bind{name};
    case POSECAST_UNBIND:
      return Unbind{name};
    case POSECAST_SET_SCALE:
      return SetScale{number};
    case POSECAST_SHOW_PART:
      return ShowPart{name, number != 0};
    case POSECAST_JSON:
      return ReadJsonCommand(text, axes);
    default:
      return absl::InvalidArgumentError("there is no kind of command " + std::to_string(command.kind));
  }
}

}  // namespace posecast::c
