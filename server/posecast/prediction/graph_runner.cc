#include "posecast/prediction/graph_runner.h"

#include <algorithm>
#include <utility>

#include "posecast/base/status_macros.h"
#include "posecast/graph/instance/command_trial.h"
#include "posecast/graph/instance/queries.h"
#include "posecast/graph/instance/snapshot.h"
#include "posecast/storage/records.h"
#include "posecast/v1/saved.pb.h"

namespace posecast::prediction {
namespace {

constexpr size_t kMostIdNames = 4096;  // The table of ids' names is emptied when it reaches this size.

// Returns whether the command names a graph that the catalog lacks.
bool NamesUnknownGraph(const Command& command, const graph::Program& main, const graph::Catalog& catalog) {
  if (const auto* attach = std::get_if<Attach>(&command)) return !catalog.Find(*attach, main).ok();
  const auto* change = std::get_if<ChangeGraph>(&command);
  return change != nullptr && !catalog.Find(*change, main).ok();
}

bool IsGraphCommand(const Command& command) {
  return std::visit([]<typename C>(const C& /*command*/) { return graph::kIsGraphCommand<C>; }, command);
}

}  // namespace

absl::StatusOr<std::optional<TickState>> GraphRunner::Read(const OwnedState& owned) {
  v1::Snapshot snapshot;
  POSECAST_TRY(ReadSingleRecord(FileKind::kSnapshot, owned.snapshot, snapshot));
  const v1::SavedCharacter& saved = snapshot.character();
  if (saved.has_ragdoll() || saved.has_follow()) return std::nullopt;
  POSECAST_ASSIGN(graph::Instance instance, graph::ReadSnapshot(saved.instance(), *catalog, workspace_));
  TickState state{owned.character,
                  owned.tick,
                  std::move(instance),
                  {saved.game_id(), saved.input(), saved.groups(), saved.applies_root_motion() ? 1u : 0u}};
  for (const v1::SetParameter& group : saved.body_groups()) state.body_groups[group.name()] = group.value().int_value();
  for (const std::string& name : saved.id_names()) RememberId(name);
  return state;
}

void GraphRunner::RememberId(const std::string& name) {
  if (id_names_.size() >= kMostIdNames) id_names_.clear();
  id_names_.try_emplace(Hash(name), name);
}

absl::Status GraphRunner::Resolve(const Input& input, const graph::Instance& instance,
                                  graph::ResolvedCommands& resolved, Traits& traits) {
  if (std::ranges::any_of(input.commands, [&](const Command& command) {
        return NamesUnknownGraph(command, instance.program(), *catalog);
      }))
    return absl::OkStatus();
  graph::ResolvedCommands extended = resolved;
  Traits changed = traits;
  changed.input = input.tick;
  bool needs_trial = false;
  for (const Command& command : input.commands) {
    if (const auto* apply = std::get_if<ApplyRootMotion>(&command))
      changed.applies_root_motion = apply->applies ? 1 : 0;
    if (const auto* set = std::get_if<SetGroups>(&command)) changed.groups = set->groups;
    if (!IsGraphCommand(command)) continue;
    const graph::Program& program = extended.next_program != nullptr ? *extended.next_program : instance.program();
    POSECAST_ASSIGN(graph::ResolvedCommand next, graph::Resolve(command, program, *catalog));
    extended.list.push_back(std::move(next));
    if (const auto* change = std::get_if<graph::ChangeProgram>(&extended.list.back()))
      extended.next_program = change->program;
    needs_trial |= graph::DependsOnState(extended.list.back());
    const auto* set = std::get_if<SetParameter>(&command);
    if (const auto* id = set != nullptr ? std::get_if<std::string>(&set->value) : nullptr) RememberId(*id);
  }
  if (needs_trial) POSECAST_TRY(graph::CommandTrial::CheckOnce(instance, extended, 1 / tick_rate, workspace_));
  resolved = std::move(extended);
  traits = changed;
  return absl::OkStatus();
}

TickState GraphRunner::Run(const TickState& before, std::span<const Input* const> inputs, absl::Status& last_status) {
  TickState state{before.character, before.tick + 1, before.instance, before.traits, before.body_groups};
  graph::ResolvedCommands resolved;
  for (const Input* input : inputs) last_status = Resolve(*input, state.instance, resolved, state.traits);

  const Motion motion = state.instance.Advance(resolved, 1 / tick_rate, workspace_);
  if (motion != Motion() && state.traits.applies_root_motion != 0) state.instance.MoveBy(motion);
  for (const auto& [type, slot, phase, weight, fraction] : workspace_.events.delivered()) {
    if (type->is_query_only()) continue;
    state.events.push_back({state.tick, state.character, static_cast<uint32_t>(state.events.size()), type->name,
                            type->kind, phase, weight, type->payload, fraction, graph::SourceOf(*type, slot)});
    if (!type->body_group.empty() && phase != EventPhase::kEnd)
      state.body_groups[type->body_group] = type->body_group_value;
  }
  return state;
}

void GraphRunner::NoteExposed(const Facts& facts) {
  for (const auto& [name, value] : facts.parameters) exposed_parameters_.insert(name);
  for (const auto& [name, value] : facts.curves) exposed_curves_.insert(name);
}

Facts GraphRunner::FactsOf(const TickState& state) {
  const graph::Instance& instance = state.instance;
  Facts facts{.game_id = state.traits.game_id, .body_groups = state.body_groups};
  graph::VisitStates(instance, workspace_,
                     [&](const std::string* slot, const std::string& machine, const std::string& active) {
                       facts.states.push_back({slot != nullptr ? *slot + '/' + machine : machine, active});
                     });
  if (instance.program().rig->skeleton().size() == 0) {
    if (const auto [clip, time] = graph::DominantPlayhead(instance, workspace_); clip != nullptr)
      facts.clip = {clip->name, time};
  }
  const auto name_of_id = [this](uint64_t id) { return id_names_.contains(id) ? id_names_[id] : std::string(); };
  for (const std::string& name : exposed_parameters_) {
    if (const graph::Parameter* parameter = instance.program().FindParameter(name))
      facts.parameters[name] = graph::GetParameter(instance, *parameter, name_of_id);
  }
  if (exposed_curves_.empty()) return facts;
  graph::VisitCurves(instance, workspace_, [&](const FloatCurve& curve, double value) {
    if (exposed_curves_.contains(curve.name)) facts.curves[curve.name] += static_cast<float>(value);
  });
  return facts;
}

std::shared_ptr<const CharacterFrame> GraphRunner::MakeFrame(const TickState& state) {
  const std::shared_ptr<const Rig>& rig = state.instance.program().rig;
  CharacterFrame frame{.id = state.character,
                       .tick = state.tick,
                       .rig = std::shared_ptr<const RigInfo>(rig, &rig->info),
                       .placement = state.instance.placement(),
                       .facts = std::make_shared<const Facts>(FactsOf(state)),
                       .teleports = static_cast<uint32_t>(state.instance.teleports()),
                       .scale = static_cast<float>(state.instance.scale())};
  if (rig->skeleton().size() > 0) {
    std::vector<Operation> operations;
    state.instance.WriteRecipe(operations, workspace_);
    const Recipe recipe{operations, state.instance.libraries()};
    batch_.Run(rig->skeleton(), {&recipe, 1});
    for (int joint = 0; joint < rig->skeleton().size(); ++joint) frame.pose.push_back(batch_.Local(0, joint));
    frame.morph_weights.assign(batch_.MorphWeights(0).begin(), batch_.MorphWeights(0).end());
  }
  return std::make_shared<const CharacterFrame>(std::move(frame));
}

}  // namespace posecast::prediction
