#include "posecast/graph/instance/resolved_command.h"

#include <algorithm>

#include <fmt/core.h>

#include "posecast/base/status_macros.h"
#include "posecast/diagnostics/names.h"
#include "posecast/graph/limits.h"
#include "posecast/rig/references.h"

namespace posecast::graph {
namespace {

constexpr size_t kUsualAssignments = 16;

absl::Status CheckRange(std::string_view what, double value, double highest) {
  if (value >= 0 && value <= highest) return absl::OkStatus();
  return absl::InvalidArgumentError(fmt::format("{} must be from 0 to {:.0f}, not {}", what, highest, value));
}

absl::StatusOr<size_t> FindSlot(const std::string& name, const Program& program) {
  const auto slot = std::ranges::find(program.slots, name, &Slot::name);
  if (slot == program.slots.end()) return absl::NotFoundError(NoSuch("slot", name, program.slots, &Slot::name));
  return slot - program.slots.begin();
}

absl::Status CheckFade(double duration) { return CheckRange("a fade's duration", duration, kMaxSeconds); }

bool IsInReach(const glm::dvec3& position) { return glm::dot(position, position) <= kMaxDistance * kMaxDistance; }

// Of a length from a half to one and a half.
bool IsNearUnit(const glm::dquat& rotation) {
  const double square = glm::dot(rotation, rotation);
  return square > 0.25 && square < 2.25;
}

// One call for each kind of command.
struct Resolver {
  using Result = absl::StatusOr<ResolvedCommand>;

  Result operator()(const SetParameter& set) const { return Resolve(set, program); }

  Result operator()(const Place& place) const {
    POSECAST_ASSIGN(const Placement placement, Resolve(place.placement));
    return Place{placement, place.teleport, place.keeps_position, place.keeps_rotation};
  }

  Result operator()(const SetRate& set) const {
    POSECAST_TRY(CheckRange("a playback rate", set.rate, kMaxRate));
    return set;
  }

  Result operator()(const Play& play) const {
    POSECAST_TRY(CheckFade(play.duration));
    return play;
  }

  Result operator()(const Attach& attach) const {
    POSECAST_TRY(CheckFade(attach.duration));
    POSECAST_ASSIGN(const size_t slot, FindSlot(attach.slot, program));
    POSECAST_ASSIGN(const Program* attached, catalog.Find(attach.graph, attach.variation));
    if (!SameSkeleton(attached->rig->skeleton(), program.rig->skeleton())) {
      return absl::InvalidArgumentError(fmt::format("graph {} is for another skeleton", Quoted(attach.graph)));
    }
    return FillSlot{slot, attached, attach.replace, attach.duration};
  }

  Result operator()(const Detach& detach) const {
    POSECAST_TRY(CheckFade(detach.duration));
    POSECAST_ASSIGN(const size_t slot, FindSlot(detach.slot, program));
    return FillSlot{slot, nullptr, true, detach.duration};
  }

  Result operator()(const SetLayerWeight& set) const {
    const auto layer = program.layer_weights.find(set.name);
    POSECAST_TRY(CheckRange("a layer's weight", set.weight.value_or(0), 1));
    if (layer == program.layer_weights.end()) return set;
    return GiveWeight{layer->second, set.weight.value_or(kOwnWeight)};
  }

  Result operator()(const ChangeGraph& change) const {
    POSECAST_TRY(CheckFade(change.duration));
    POSECAST_ASSIGN(const Program* next, catalog.Find(change.graph, change.variation));
    if (change.duration > 0 && !SameSkeleton(next->rig->skeleton(), program.rig->skeleton())) {
      return absl::InvalidArgumentError(
          fmt::format("graph {} is for another skeleton, so there can be no fade to it", Quoted(change.graph)));
    }
    return ChangeProgram{next, change.duration};
  }

  Result operator()(const ControlClip& control) const {
    if (program.player == nullptr)
      return absl::FailedPreconditionError("this character has a graph, which chooses its clips");
    POSECAST_TRY(CheckRange("a time to seek to", control.seek.value_or(0), kMaxSeconds));
    Player::Control resolved{std::nullopt, control.loop, control.reverse, control.transport, control.seek};
    if (!control.name) return resolved;
    const std::vector<RigClip>& clips = program.rig->clips;
    const RigClip* clip = program.rig->FindClip(*control.name);
    if (clip == nullptr) return absl::NotFoundError(NoSuch("clip", *control.name, clips, &RigClip::name));
    resolved.clip = static_cast<uint16_t>(clip - clips.data());
    return resolved;
  }

  Result operator()(const auto& /*command*/) const { return absl::InvalidArgumentError("only a world can do this"); }

  const Program& program;
  const Catalog& catalog;
};

}  // namespace

absl::StatusOr<SetCells> Resolve(const SetParameter& set, const Program& program) {
  const Parameter* parameter = program.FindParameter(set.name);
  if (parameter == nullptr) {
    return absl::NotFoundError(
        NoSuch("parameter", set.name, program.parameters, [](const Parameter& known) { return known.info.name; }));
  }
  const absl::StatusOr<Cells> cells = ToCells(parameter->info.type, set.value, program.rig->skeleton());
  if (cells.ok()) return SetCells{parameter, *cells};
  return absl::Status(cells.status().code(),
                      fmt::format("parameter {} {}", Quoted(set.name), std::string(cells.status().message())));
}

absl::StatusOr<Placement> Resolve(const Placement& placement) {
  const auto& [at, q] = placement;
  if (!IsInReach(at)) {
    return absl::InvalidArgumentError(fmt::format("a position must be within {:g} m of the origin, not ({}, {}, {})",
                                                  kMaxDistance, at.x, at.y, at.z));
  }
  if (!IsNearUnit(q)) {
    return absl::InvalidArgumentError(
        fmt::format("a rotation must be a quaternion of length 1, not ({}, {}, {}, {})", q.x, q.y, q.z, q.w));
  }
  return Placement{at, glm::normalize(q)};
}

bool Input::Take(std::span<const Command> commands, const Program& program) {
  const size_t before = assignments.size();
  const Placement* last_place = nullptr;
  for (const Command& command : commands) {
    const auto* place = std::get_if<Place>(&command);
    if (place != nullptr && !place->teleport && !place->keeps_position && !place->keeps_rotation &&
        IsInReach(place->placement.position) && IsNearUnit(place->placement.rotation)) {
      last_place = &place->placement;
      continue;
    }
    const auto* set = std::get_if<SetParameter>(&command);
    const Parameter* parameter = set != nullptr ? program.FindParameter(set->name) : nullptr;
    const std::optional<double> cell = parameter != nullptr ? ToCell(parameter->info.type, set->value) : std::nullopt;
    if (!cell) {
      assignments.resize(before);
      return false;
    }
    // Room for all that it can set, so that a tick with a trigger does not allocate.
    if (assignments.capacity() == 0) assignments.reserve(std::min(program.parameters.size(), kUsualAssignments));
    Append(assignments, {parameter, *cell});
  }
  if (last_place == nullptr) return true;
  Placement& taken = placement ? *placement : placement.emplace();
  taken.position = last_place->position;
  taken.rotation = glm::normalize(last_place->rotation);
  return true;
}

absl::StatusOr<ResolvedCommand> Resolve(const Command& command, const Program& program, const Catalog& catalog) {
  return std::visit(Resolver{program, catalog}, command);
}

}  // namespace posecast::graph
