#include "posecast/graph/order.h"

#include <algorithm>

#include <fmt/core.h>

#include "posecast/diagnostics/names.h"
#include "posecast/graph/limits.h"
#include "posecast/rig/references.h"
#include "posecast/wire/internal/overloaded.h"
#include "posecast/wire/internal/try.h"

namespace posecast::graph {
namespace {

absl::Status CheckRange(std::string_view what, double value, double highest) {
  if (value >= 0 && value <= highest) return absl::OkStatus();
  return absl::InvalidArgumentError(fmt::format("{} must be from 0 to {:.0f}, not {}", what, highest, value));
}

absl::StatusOr<size_t> FindSlot(const std::string& name, const Program& program) {
  const auto slot = std::ranges::find(program.slots, name, &Slot::name);
  if (slot == program.slots.end()) return absl::NotFoundError(NoSuch("slot", name, program.slots, &Slot::name));
  return slot - program.slots.begin();
}

absl::StatusOr<Order> ResolveAttach(const Attach& attach, const Program& program, const Catalog& catalog) {
  POSECAST_ASSIGN(const size_t slot, FindSlot(attach.slot, program));
  POSECAST_ASSIGN(const Program* attached, catalog.Find(attach.graph));
  if (!SameSkeleton(attached->rig->skeleton(), program.rig->skeleton())) {
    return absl::InvalidArgumentError(fmt::format("graph {} is for another skeleton", Quoted(attach.graph)));
  }
  return FillSlot{slot, attached, attach.replace};
}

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
  if (!(glm::length(at) <= kMaxDistance)) {
    return absl::InvalidArgumentError(fmt::format("a position must be within {:g} m of the origin, not ({}, {}, {})",
                                                  kMaxDistance, at.x, at.y, at.z));
  }
  if (!(std::abs(glm::length(q) - 1) < 0.5)) {
    return absl::InvalidArgumentError(
        fmt::format("a rotation must be a quaternion of length 1, not ({}, {}, {}, {})", q.x, q.y, q.z, q.w));
  }
  return Placement{at, glm::normalize(q)};
}

absl::StatusOr<Order> Resolve(const Command& command, const Program& program, const Catalog& catalog) {
  using Result = absl::StatusOr<Order>;
  return std::visit(Overloaded{[&](const SetParameter& set) -> Result { return Resolve(set, program); },
                               [&](const Place& place) -> Result {
                                 POSECAST_ASSIGN(const Placement placement, Resolve(place.placement));
                                 return Place{placement};
                               },
                               [&](const SetRate& set) -> Result {
                                 POSECAST_TRY(CheckRange("a playback rate", set.rate, kMaxRate));
                                 return set;
                               },
                               [&](const Play& play) -> Result {
                                 POSECAST_TRY(CheckRange("a fade's duration", play.duration, kMaxSeconds));
                                 return play;
                               },
                               [&](const Attach& attach) -> Result { return ResolveAttach(attach, program, catalog); },
                               [&](const Detach& detach) -> Result {
                                 POSECAST_ASSIGN(const size_t slot, FindSlot(detach.slot, program));
                                 return FillSlot{slot, nullptr, true};
                               }},
                    command);
}

}  // namespace posecast::graph
