#include "posecast/world/blackboards.h"

#include <algorithm>

#include <fmt/format.h>

#include "posecast/base/status_macros.h"
#include "posecast/diagnostics/names.h"
#include "posecast/graph/values.h"

namespace posecast {
namespace {

constexpr size_t kMaxNameBytes = 256;

absl::Status CheckNameLength(std::string_view what, const std::string& name) {
  if (!name.empty() && name.size() <= kMaxNameBytes) return absl::OkStatus();
  return absl::InvalidArgumentError(fmt::format("{} needs a name of 1 to {} bytes", what, kMaxNameBytes));
}

// An int may stand for a float, and a vector for a target.
ParameterType WidestTypeOf(const Value& value) {
  const ParameterType type = graph::TypeOf(value);
  if (type == ParameterType::kInt) return ParameterType::kFloat;
  return type == ParameterType::kVector ? ParameterType::kTarget : type;
}

}  // namespace

absl::Status Blackboards::Board::Check(const SetParameter& set) const {
  POSECAST_TRY(CheckNameLength("a blackboard's value", set.name));
  const auto held = values.find(set.name);
  if (held == values.end() && values.size() >= kMaxBlackboardValues) {
    return absl::ResourceExhaustedError(
        fmt::format("the blackboard is at its limit of {} values", kMaxBlackboardValues));
  }
  // Whether there is such a joint is for each character to say.
  Value value = set.value;
  if (auto* target = std::get_if<Target>(&value)) target->space = Target::Space::kCharacter;
  const absl::Status status =
      graph::ToCells(WidestTypeOf(held != values.end() ? held->second : value), value, Skeleton()).status();
  return status.ok()
             ? status
             : absl::Status(status.code(), fmt::format("value {} {}", Quoted(set.name), std::string(status.message())));
}

absl::Status Blackboards::Create(const std::string& name) {
  POSECAST_TRY(CheckNameLength("a blackboard", name));
  if (boards_.size() >= kMaxBlackboards) {
    return absl::ResourceExhaustedError(fmt::format("the world is at its limit of {} blackboards", kMaxBlackboards));
  }
  boards_.try_emplace(name);
  return absl::OkStatus();
}

absl::Status Blackboards::Delete(const std::string& name) {
  POSECAST_ASSIGN(const Board* board, Find(name));
  for (const CharacterId id : board->characters) {
    std::erase(bindings_[id], name);
    if (bindings_[id].empty()) bindings_.erase(id);
  }
  boards_.erase(name);
  return absl::OkStatus();
}

absl::StatusOr<const Blackboards::Board*> Blackboards::Find(const std::string& name) const {
  const auto found = boards_.find(name);
  if (found == boards_.end()) return absl::NotFoundError(fmt::format("there is no blackboard {}", Quoted(name)));
  return &found->second;
}

std::span<const std::string> Blackboards::Of(CharacterId id) const {
  const auto found = bindings_.find(id);
  return found != bindings_.end() ? std::span(found->second) : std::span<const std::string>();
}

void Blackboards::SetBindings(CharacterId id, std::vector<std::string> names) {
  for (const std::string& name : Of(id)) boards_.at(name).characters.erase(id);
  for (const std::string& name : names) boards_.at(name).characters.insert(id);
  if (names.empty()) {
    bindings_.erase(id);
  } else {
    bindings_[id] = std::move(names);
  }
}

absl::StatusOr<std::vector<std::string>> Blackboards::With(std::span<const std::string> bindings,
                                                           const std::string& name) const {
  POSECAST_TRY(Find(name).status());
  std::vector<std::string> names(bindings.begin(), bindings.end());
  if (std::ranges::find(names, name) == names.end()) names.push_back(name);
  if (names.size() <= kMaxBindings) return names;
  return absl::ResourceExhaustedError(fmt::format("a character can be bound to at most {} blackboards", kMaxBindings));
}

}  // namespace posecast
