#include "posecast/graph/nodes/machine/machine.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "posecast/base/assert.h"
#include "posecast/graph/nodes/kinds.h"
#include "posecast/graph/nodes/machine/state_events.h"
#include "posecast/graph/runtime/resumption.h"

namespace posecast::graph {
namespace {

// Returns the index in `state.transitions_out` of the first transition that might be taken now. Fast precompiled tests
// rule out the earlier ones.
size_t FirstCandidate(const State& state, const Context& context) {
  if (!context.workspace().uses_decisions) return 0;
  const bool is_early =
      state.least_awaited_progress > 0 && state.pose->IsShortOf(context, state.least_awaited_progress);
  return static_cast<int>(
      Decide((is_early ? state.first_candidate_while_waiting : state.first_candidate).data(), context.fields()));
}

// Returns the length of the transition's fade, given the timing of the state that it leaves.
double FadeSeconds(const Transition& transition, const Timing& source) {
  return transition.duration_fraction > 0 ? transition.duration_fraction * source.length : transition.duration;
}

// Returns whether `transition` goes to "exit" in a nested machine, which only marks that machine as finished.
bool Finishes(const Transition& transition, const Branch& branch) {
  return transition.to == Transition::kExit && branch.in_state;
}

}  // namespace

Machine::Machine(const v1::MachineNode& message, const NodeCompiler& compiler)
    : pose_sources_before_(compiler.compilation().pose_sources.size()),
      definition_(message, compiler),
      may_flip_(compiler.compilation().pose_sources.MayBeOpposed(pose_sources_before_, compiler.rig().skeleton())),
      fade_count_(compiler.AddField<uint8_t>("fade_count", [](uint8_t count) { return count <= kMaxFades; })),
      finished_(compiler.AddField<bool>("finished", kAnyFlag)),
      fades_(
          compiler.AddField<Fade>("fades", [this](const Fade& fade) { return fade.IsValid(definition_); }, kMaxFades)) {
  static_assert(sizeof(Fade) == 16 && kMaxStates <= 1 << 12);
  compiler.KeepInReload(finished_);
}

// The oldest state has all the weight that the newer ones leave, however far its own fade had come.
void Machine::Weigh(std::span<const Fade> fades, FadeWeights& weights, bool for_motion) {
  POSECAST_ASSERT(!fades.empty());
  double left = 1;
  for (size_t i = fades.size() - 1; i > 0; --i) {
    weights[i] = for_motion && fades[i].takes_motion ? left : left * fades[i].share();
    left -= weights[i];
  }
  weights[0] = left;
}

Branch Machine::StateBranch(const Branch& branch, double weight, bool is_active) {
  Branch inner = branch.Weighted(weight, is_active);
  inner.outgoing |= !is_active;
  inner.in_state = true;
  return inner;
}

void Machine::OnStart(Context& context, const Branch& branch, const StartOffset& offset) const {
  std::ranges::fill(fades(context), Fade{});
  context[fade_count_] = 0;
  if (Resumption* resumption = context.workspace().resumption) {
    if (Resume(context, branch, resumption->FadesOf(definition_.name, context))) return;
    resumption->StartAfresh(context, origins());
  }
  Enter(context, branch, {.state = ChooseFirstState(context), .offset = offset.resumes ? StartOffset() : offset});
}

std::vector<Resumption::Fade> Machine::ListFades(const Context& context) const {
  std::vector<Resumption::Fade> list;
  for (const Fade& fade : fades(context)) {
    const State& state = definition_.states[fade.state];
    list.push_back({state.name, fade.seconds, fade.duration, static_cast<Ease>(fade.ease), fade.takes_motion != 0,
                    fade.frozen, fade.is_muted != 0, fade.frozen == 0 ? state.pose->timing(context).progress : 0});
  }
  return list;
}

bool Machine::Resume(Context& context, const Branch& branch, std::span<const Resumption::Fade> before) const {
  if (before.empty() || !definition_.FindState(before.back().state)) return false;
  context[finished_] = false;
  for (const Resumption::Fade& old : before) {
    const std::optional<uint16_t> state = definition_.FindState(old.state);
    if (!state || (old.frozen != 0 && !context.workspace().frozen.Has(old.frozen))) continue;
    context[fades_[context[fade_count_]++]] = {
        old.seconds, old.duration, *state, static_cast<uint16_t>(old.ease), old.takes_motion, old.frozen, old.is_muted};
    if (old.frozen != 0) continue;
    const bool is_active = &old == &before.back();
    StartState(context, StateBranch(branch, is_active ? 1 : 0, is_active), definition_.states[*state],
               StartOffset::Resuming(old.progress));
  }
  return true;
}

MixSite Machine::SiteOf(const Context& context, const Fade& fade) const {
  return {context.Origin(definition_.states[fade.state].origins.first), uint32_t{MixSite::kState} + fade.frozen};
}

uint16_t Machine::ChooseFirstState(const Context& context) const {
  for (const auto& [to, when] : definition_.entries) {
    if (Holds(when, context)) return to;
  }
  return definition_.initial;
}

void Machine::Switch(Context& context, const Branch& branch, const Entrance& entrance) const {
  POSECAST_ASSERT(entrance.state < definition_.states.size());
  Leave(context, branch);
  if (entrance.duration < kTimeTolerance) {
    Drop(context, 0, context[fade_count_]);
  } else if (!entrance.is_inertial || !Coast(context, branch, entrance)) {
    MakeRoomFor(context, branch, entrance.state);
  }
  Enter(context, branch, entrance);
}

bool Machine::Coast(Context& context, const Branch& branch, const Entrance& entrance) const {
  const std::optional<uint16_t> id = StartCoasting(
      context, branch,
      {std::bind_front(&Machine::WriteRecipe, this), std::bind_front(&Machine::Advance, this), entrance.ending});
  if (!id) return false;
  const uint16_t source = fades(context).back().state;
  Drop(context, 0, context[fade_count_]);
  context[fades_[context[fade_count_]++]] = {.state = source, .frozen = *id};
  return true;
}

void Machine::Leave(Context& context, const Branch& branch) const {
  VisitRunning(*this, context, branch, [](const Node& node, Context& inner, const Branch& inner_branch) {
    if (const Machine* machine = node.AsMachine()) {
      const State& state = machine->active_state(inner);
      Fire(inner, inner_branch, state, state.on_exit, inner.events().now());
    }
  });
  context.events().Leave(context.Range(active_state(context).origins));
}

void Machine::MakeRoomFor(Context& context, const Branch& branch, uint16_t state) const {
  const std::span<Fade> stack = fades(context);
  const auto earlier =
      std::ranges::find_if(stack, [&](const Fade& fade) { return fade.state == state && fade.frozen == 0; });
  if (earlier != stack.end()) {
    Workspace& workspace = context.workspace();
    const double coverage =
        definition_.states[state].pose->WriteRecipe(context, workspace.NewRecipe(context.library(), branch.in_layer));
    if (const std::optional<uint16_t> id = workspace.frozen.Add(workspace.recipe, coverage)) {
      context.events().Drop(context.Range(definition_.states[state].origins));
      const MixSite site = SiteOf(context, *earlier);
      earlier->frozen = *id;
      workspace.arcs.Rename(site, SiteOf(context, *earlier));
    } else {
      Drop(context, earlier - stack.begin(), 1);
    }
  }
  if (context[fade_count_] == kMaxFades) {
    FadeWeights weights;
    Weigh(fades(context), weights);
    Drop(context, std::ranges::min_element(weights) - weights.begin(), 1);
  }
}

void Machine::Drop(Context& context, size_t first, size_t count) const {
  POSECAST_ASSERT(first + count <= context[fade_count_]);
  const std::span<Fade> stack = fades(context);
  for (const Fade& fade : stack.subspan(first, count)) {
    if (fade.frozen == 0) context.events().Drop(context.Range(definition_.states[fade.state].origins));
  }
  std::ranges::copy(stack.subspan(first + count), stack.subspan(first).begin());
  std::ranges::fill(stack.last(count), Fade{});
  context[fade_count_] -= count;
}

void Machine::Enter(Context& context, const Branch& branch, const Entrance& entrance) const {
  POSECAST_ASSERT(context[fade_count_] < kMaxFades);
  context.workspace().has_changed_structure = context.workspace().has_changed_states = true;
  const bool is_alone = context[fade_count_] == 0;
  context[fades_[context[fade_count_]++]] = {
      0,
      static_cast<float>(std::min(entrance.duration, kMaxSeconds)),
      entrance.state,
      static_cast<uint16_t>(entrance.is_inertial ? kInertialEase : entrance.ease),
      entrance.takes_motion,
      0,
      0};
  context[finished_] = false;

  const State& entered = definition_.states[entrance.state];
  const Branch inner = StateBranch(branch, is_alone ? 1 : 0, true);
  SampleEntry(context, inner, entered, is_alone);
  StartState(context, inner, entered, entrance.offset);
}

void Machine::StartState(Context& context, const Branch& branch, const State& state, const StartOffset& offset) const {
  state.pose->Start(context, branch, offset);
  const SourceState source{state.pose.get(), state.origins, 0};
  for (const uint32_t transition_index : state.transitions_out)
    CaptureLatches(definition_.transitions[transition_index].latches, context, &source);
}

bool Machine::AdvanceFades(Context& context, double seconds) const {
  const std::span<Fade> stack = fades(context);
  size_t newest_complete = 0;
  for (size_t i = 0; i < stack.size(); ++i) {
    stack[i].seconds += seconds;
    if (stack[i].seconds >= stack[i].duration - kTimeTolerance) newest_complete = i;
  }
  if (newest_complete == 0) return false;
  Drop(context, 0, newest_complete);
  return context[fade_count_] == 1;
}

UpdateResult Machine::Advance(Context& context, const Branch& branch) const {
  POSECAST_ASSERT(context[fade_count_] > 0);
  Fade& oldest = context[fades_];
  const State& state = definition_.states[oldest.state];
  if (context[fade_count_] > 1 || state.has_early_transition || !state.repeating.empty())
    return AdvanceInFull(context, branch);

  // This is AdvanceInFull for the usual tick, on which one state has all the weight.
  const double before = std::exchange(oldest.seconds, oldest.seconds + branch.seconds);
  const Branch inner = StateBranch(branch, 1, true);
  if (state.samples_while_active) SampleWhileActive(context, inner, state, before, oldest.seconds);
  const UpdateResult result = state.pose->Advance(context, inner);
  const size_t first = FirstCandidate(state, context);
  const Transition* transition =
      first < state.transitions_out.size() ? FindTransition(context, branch, first, false) : nullptr;
  return transition != nullptr ? TakeAfterAdvance(context, branch, *transition, result) : result;
}

UpdateResult Machine::AdvanceInFull(Context& context, const Branch& branch) const {
  const Transition* early =
      active_state(context).has_early_transition ? FindTransition(context, branch, 0, true) : nullptr;
  if (early != nullptr) {
    Take(context, branch, *early, 0);
    Branch inner = branch;
    inner.entered_early = true;
    return AdvanceStates(context, inner);
  }
  const UpdateResult result = AdvanceStates(context, branch);
  const Transition* transition = FindTransition(context, branch, FirstCandidate(active_state(context), context), false);
  return transition != nullptr ? TakeAfterAdvance(context, branch, *transition, result) : result;
}

UpdateResult Machine::TakeAfterAdvance(Context& context, const Branch& branch, const Transition& transition,
                                       UpdateResult result) const {
  EventLog& log = context.events();
  std::optional<double> cut = CutFraction(context, branch, transition);
  if (!cut) {
    Take(context, branch, transition, log.now(), result.motion);
    return result;
  }

  // The target plays what remains of the tick. If it is so short that it ends too, the next state does the same, and so
  // on.
  const double start = log.start();
  const Transition* next = &transition;
  Branch rest = branch;
  rest.entered_early = true;
  double coverage = result.coverage;
  for (int cuts = 0; cut && cuts < kMaxLoopsInTick; ++cuts) {
    rest.seconds *= 1 - *cut;
    const bool has_time_left = rest.seconds >= kTimeTolerance;
    Take(context, rest, *next, has_time_left ? *cut : 1);
    if (!has_time_left) break;
    log.set_start(log.InTick(*cut));
    const UpdateResult more = AdvanceStates(context, rest);
    result.motion = result.motion.Then(more.motion);
    result.coverage += (more.coverage - std::exchange(coverage, more.coverage)) * rest.seconds / branch.seconds;
    next = FindTransition(context, rest, 0, false);
    cut = next != nullptr ? CutFraction(context, rest, *next) : std::nullopt;
  }
  log.set_start(start);
  return result;
}

std::optional<double> Machine::CutFraction(const Context& context, const Branch& branch,
                                           const Transition& transition) const {
  if (Finishes(transition, branch) || (transition.exit_time == 0 && !transition.when.uses.progress))
    return std::nullopt;
  const Timing source = active_state(context).pose->timing(context);
  const std::optional<double> end = context.events().EndOf(source.origin);
  if (!end || source.loops || !source.HasReached(1) || FadeSeconds(transition, source) >= kTimeTolerance)
    return std::nullopt;
  // There is a cut only if the clip's end caused the transition. An exit time that passed on an earlier tick did not.
  const bool is_at_exit_time = (1 - transition.exit_time) * source.length < *end * branch.seconds + kTimeTolerance;
  return transition.when.uses.progress || is_at_exit_time ? end : std::nullopt;
}

UpdateResult Machine::AdvanceStates(Context& context, const Branch& branch) const {
  const Fade before = fades(context).back();
  const bool settled = AdvanceFades(context, branch.seconds);

  const std::span<const Fade> stack = fades(context);
  FadeWeights weights;
  FadeWeights motion_weights;
  Weigh(stack, weights);
  Weigh(stack, motion_weights, true);
  if (may_flip_ && stack.size() > 1) context.workspace().arcs.may_flip = true;
  UpdateResult sum{.coverage = 0};
  for (size_t i = 0; i < stack.size(); ++i) {
    if (stack[i].frozen != 0) {
      FrozenPoses& frozen = context.workspace().frozen;
      context.workspace().arcs.may_flip |= IsCoasting(frozen, stack[i].frozen);
      const UpdateResult result = KeepFrozen(frozen, stack[i].frozen, stack[i].seconds, branch.seconds);
      sum = {sum.motion + result.motion * motion_weights[i], sum.coverage + result.coverage * motion_weights[i]};
      continue;
    }
    const State& state = definition_.states[stack[i].state];
    const bool is_active = i + 1 == stack.size();
    Branch inner = StateBranch(branch, weights[i], is_active);
    inner.muted |= stack[i].is_muted != 0;
    if (is_active) {
      if (settled) Fire(context, inner, state, state.on_settle, (before.duration - before.seconds) / branch.seconds);
      SampleWhileActive(context, inner, state, before.seconds, stack[i].seconds);
    }
    const bool repeats = is_active && !state.repeating.empty();
    const double progress_before = repeats ? state.pose->timing(context).progress : 0;
    const UpdateResult result = state.pose->Advance(context, inner);
    if (repeats) SampleRepeats(context, inner, state, progress_before);
    sum = {sum.motion + result.motion * motion_weights[i], sum.coverage + result.coverage * motion_weights[i]};
  }
  return sum;
}

const Transition* Machine::FindTransition(const Context& context, const Branch& branch, size_t first,
                                          bool is_early) const {
  if (branch.outgoing || context[finished_]) return nullptr;
  if (const auto* report = context.workspace().on_transitions) {
    if (!is_early) (*report)(*this, context);
    return nullptr;
  }

  const SourceState source = source_state(context);
  const auto is_spent = [&](int trigger) {
    return context[context.program().triggers[trigger].age] == Trigger::kForever;
  };
  const auto holds = [&](const Condition::Clause& clause) { return Holds(clause.expression, context, &source); };
  for (const uint32_t transition_index : std::span(active_state(context).transitions_out).subspan(first)) {
    const Transition& transition = definition_.transitions[transition_index];
    if (is_early && !transition.is_early) continue;
    if (branch.entered_early && std::ranges::any_of(transition.when.uses.triggers, is_spent)) continue;
    if (transition.exit_time > 0 && !source.pose->timing(context).HasReached(transition.exit_time)) continue;
    if (std::ranges::all_of(transition.when.clauses, holds)) return &transition;
  }
  return nullptr;
}

void Machine::Take(Context& context, const Branch& branch, const Transition& transition, double fraction,
                   const Motion& motion) const {
  for (const int trigger : transition.when.uses.triggers)
    context[context.program().triggers[trigger].age] = Trigger::kForever;
  if (Finishes(transition, branch)) {
    context[finished_] = true;
    return;
  }

  const Timing source = active_state(context).pose->timing(context);
  if (source.loops) SuppressNextLoopEvents(context, branch, transition, source);
  const double loop = std::floor(source.phase + source.tolerance);
  const double seconds_played = context.events().EndOf(source.origin).value_or(0) * branch.seconds;
  std::optional<CoastingSource::Ending> ending;
  if (seconds_played > 0 && source.length > 0) ending = {source.length, motion * (1 / seconds_played)};
  const double now = context.events().now();
  context.events().set_now(fraction);
  Switch(context, branch,
         {.state = transition.to == Transition::kExit ? ChooseFirstState(context) : transition.to,
          .duration = FadeSeconds(transition, source),
          .offset = transition.syncs ? StartOffset{std::max(source.phase - loop, 0.0), source.position, source.loops}
                                     : StartOffset{transition.offset},
          .ease = transition.ease,
          .takes_motion = transition.takes_motion,
          .is_inertial = transition.is_inertial,
          .ending = ending});
  context.events().set_now(now);
}

void Machine::SuppressNextLoopEvents(Context& context, const Branch& branch, const Transition& transition,
                                     const Timing& source) const {
  const bool is_whole = transition.exit_time >= 1 && transition.exit_time == std::floor(transition.exit_time);
  if (!is_whole && !transition.when.uses.progress) return;
  // A target that takes over the source's phase goes on with the next loop, so that loop's events are its own.
  const State& state = active_state(context);
  if (transition.syncs || (state.has_sync_member && transition.to != Transition::kExit &&
                           definition_.states[transition.to].has_sync_member))
    return;

  // A loop that is shorter than a tick may have gone round several times since the one that it was to end with.
  const bool is_short = branch.seconds > source.length;
  const double last_loop =
      is_short ? std::max(transition.exit_time, 1.0) : std::floor(source.progress + source.tolerance);
  const double seconds_past = (source.progress - last_loop) * source.length;
  const double fraction = is_short ? 1 - (seconds_past + 2 * kTimeTolerance) / branch.seconds : 0;
  context.events().RetractNextLoop(context.Range(state.origins), fraction);
  // Only with weighted delivery would the state's events be delivered as it fades out.
  if (context.events().delivery() == Delivery::kWeighted && last_loop >= 1 && seconds_past < 2 * branch.seconds)
    fades(context).back().is_muted = 1;
}

double Machine::WriteRecipe(const Context& context, RecipeWriter recipe) const {
  if (context[fade_count_] > 1) return WriteFades(context, recipe);
  return definition_.states[context[fades_].state].pose->WriteRecipe(context, recipe);
}

double Machine::WriteFades(const Context& context, RecipeWriter recipe) const {
  const std::span<const Fade> stack = fades(context);
  double under = 0;
  for (size_t i = 0; i < stack.size(); ++i) {
    const double share = i == 0 ? 1 : stack[i].share();
    if (share == 0) continue;
    const double coverage = stack[i].frozen != 0
                                ? WriteFrozen(context.workspace().frozen, stack[i].frozen, stack[i].seconds, recipe)
                                : definition_.states[stack[i].state].pose->WriteRecipe(context, recipe);
    under = recipe.FadeIn(under, coverage, share, context.workspace().arcs, SiteOf(context, stack[i]));
  }
  return under;
}

Timing Machine::timing(const Context& context) const {
  Timing timing = active_state(context).pose->timing(context);
  timing.finished = context[finished_];
  return timing;
}

void Machine::VisitInputs(Context& context, const Branch& branch, InputVisitor visit) const {
  const std::span<const Fade> stack = fades(context);
  FadeWeights weights;
  Weigh(stack, weights);
  for (size_t i = 0; i < stack.size(); ++i) {
    if (stack[i].frozen != 0) continue;
    visit(*definition_.states[stack[i].state].pose, context, StateBranch(branch, weights[i], i + 1 == stack.size()));
  }
}

void Machine::VisitParts(const Context& context, const Branch& branch, PartVisitor visit) const {
  const std::span<const Fade> stack = fades(context);
  FadeWeights weights;
  Weigh(stack, weights);
  for (size_t i = 0; i < stack.size(); ++i) {
    visit("state", definition_.name + '/' + definition_.states[stack[i].state].name, branch.weight * weights[i],
          stack[i].seconds);
  }
}

bool Machine::IsStateConsistent(const Context& context) const {
  const std::span<const Fade> stack = fades(context);
  for (size_t i = 0; i < stack.size(); ++i) {
    const Fade& fade = stack[i];
    const auto is_twin = [&](const Fade& other) { return other.state == fade.state && other.frozen == 0; };
    if (i > 0 && !(fade.seconds < fade.duration)) return false;
    if (fade.frozen != 0 ? !context.workspace().frozen.Has(fade.frozen) : std::ranges::any_of(stack.first(i), is_twin))
      return false;
  }
  return !stack.empty() && stack.back().frozen == 0;
}

MachineState Machine::Report(const Context& context, const std::string& prefix) const {
  const std::span<const Fade> stack = fades(context);
  const Fade& active = stack.back();
  const Timing played = active_state(context).pose->timing(context);
  const double loop = played.loops ? std::floor(played.progress + played.tolerance) : 0;
  MachineState report{prefix + definition_.name, active_state(context).name, active.seconds, played.progress,
                      std::clamp(played.progress - loop, 0.0, 1.0)};
  if (stack.size() > 1)
    report.transition = {definition_.states[stack[stack.size() - 2].state].name, report.state,
                         active.seconds / active.duration};
  return report;
}

NodePointer CompileNode(const v1::MachineNode& message, const NodeCompiler& compiler) {
  return std::make_unique<Machine>(message, compiler);
}

}  // namespace posecast::graph
