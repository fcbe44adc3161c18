#include "posecast/graph/nodes/machine.h"

#include <algorithm>

#include "posecast/graph/nodes/kinds.h"

namespace posecast::graph {
namespace {

void Fire(const Context& context, const Branch& branch, const State& state, std::span<const uint32_t> events) {
  for (const uint32_t event : events) {
    context.events().Point(branch, context.Key(state.origins.first, event), *context.program().event_types[event]);
  }
}

// Samples the state's tags, and the timed events in (from, to].
void SampleStateEvents(const Context& context, const Branch& branch, const State& state, double from, double to) {
  for (const uint32_t tag : state.tags) {
    context.events().Window(branch, context.Key(state.origins.first, tag), *context.program().event_types[tag]);
  }
  for (const auto& [time, event] : state.timed) {
    if (time > from + kTimeTolerance && time <= to + kTimeTolerance) Fire(context, branch, state, {&event, 1});
  }
}

}  // namespace

Machine::Machine(const v1::MachineNode& message, const NodeCompiler& compiler)
    : definition_(message, compiler),
      fade_count_(compiler.AddField<uint8_t>("fade_count")),
      finished_(compiler.AddField<bool>("finished")),
      fades_(compiler.AddField<Fade>("fades", kMaxFades)) {
  static_assert(sizeof(Fade) == 16);
}

// The oldest state has all that the newer ones leave, however far its own fade had come.
void Machine::Weigh(std::span<const Fade> fades, FadeWeights& weights) {
  double left = 1;
  for (size_t i = fades.size() - 1; i > 0; --i) {
    weights[i] = left * fades[i].share();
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

void Machine::OnStart(Context& context, const Branch& branch, double offset) const {
  std::ranges::fill(fades(context), Fade{});
  context[fade_count_] = 0;
  Enter(context, branch, ChooseFirstState(context), 0, offset);
}

uint16_t Machine::ChooseFirstState(const Context& context) const {
  for (const auto& [to, when] : definition_.entries) {
    if (Holds(when, context)) return to;
  }
  return definition_.initial;
}

void Machine::Switch(Context& context, const Branch& branch, uint16_t state, double duration, double offset) const {
  Leave(context, branch);
  if (duration < kTimeTolerance) {
    Drop(context, 0, context[fade_count_]);
  } else {
    MakeRoomFor(context, branch, state);
  }
  Enter(context, branch, state, duration, offset);
}

void Machine::Leave(Context& context, const Branch& branch) const {
  VisitRunning(*this, context, branch, [](const Node& node, Context& inner, const Branch& inner_branch) {
    if (const Machine* machine = node.AsMachine()) {
      const State& state = machine->active_state(inner);
      Fire(inner, inner_branch, state, state.on_exit);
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
    workspace.recipe.clear();
    const double presence =
        definition_.states[state].pose->Describe(context, {workspace.recipe, context.library(), branch.in_layer});
    if (const std::optional<uint16_t> id = workspace.frozen.Add(workspace.recipe, presence)) {
      context.events().Drop(context.Range(definition_.states[state].origins));
      earlier->frozen = *id;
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
  const std::span<Fade> stack = fades(context);
  for (const Fade& fade : stack.subspan(first, count)) {
    if (fade.frozen == 0) context.events().Drop(context.Range(definition_.states[fade.state].origins));
  }
  std::ranges::copy(stack.subspan(first + count), stack.subspan(first).begin());
  std::ranges::fill(stack.last(count), Fade{});
  context[fade_count_] -= count;
}

void Machine::Enter(Context& context, const Branch& branch, uint16_t state, double duration, double offset) const {
  const bool is_alone = context[fade_count_] == 0;
  context[fades_[context[fade_count_]++]] = {0, static_cast<float>(std::min(duration, kMaxSeconds)), state, 0};
  context[finished_] = false;

  const State& entered = definition_.states[state];
  const Branch inner = StateBranch(branch, is_alone ? 1 : 0, true);
  Fire(context, inner, entered, entered.on_enter);
  if (is_alone) Fire(context, inner, entered, entered.on_settle);
  SampleStateEvents(context, inner, entered, -1, 0);
  entered.pose->Start(context, inner, offset);

  const SourceState source{entered.pose.get(), entered.origins, 0};
  for (const uint32_t way_out : entered.ways_out)
    TakeLatches(definition_.transitions[way_out].latches, context, &source);
}

// Returns whether the active state's fade has just completed.
bool Machine::MoveFades(Context& context, double seconds) const {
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

Advanced Machine::Advance(Context& context, const Branch& branch) const {
  const double seconds_before = fades(context).back().seconds;
  const bool settled = MoveFades(context, branch.seconds);
  const std::span<const Fade> stack = fades(context);
  FadeWeights weights;
  Weigh(stack, weights);

  Advanced sum{.presence = 0};
  for (size_t i = 0; i < stack.size(); ++i) {
    const State& state = definition_.states[stack[i].state];
    const bool is_active = i + 1 == stack.size();
    const Branch inner = StateBranch(branch, weights[i], is_active);
    if (is_active) {
      if (settled) Fire(context, inner, state, state.on_settle);
      SampleStateEvents(context, inner, state, seconds_before, stack[i].seconds);
    }
    const Advanced advanced = stack[i].frozen != 0
                                  ? Advanced{.presence = context.workspace().frozen.Keep(stack[i].frozen)}
                                  : state.pose->Advance(context, inner);
    sum = {sum.motion + advanced.motion * weights[i], sum.presence + advanced.presence * weights[i]};
  }
  if (!branch.outgoing && !context[finished_]) TakeTransition(context, branch);
  return sum;
}

void Machine::TakeTransition(Context& context, const Branch& branch) const {
  const State& state = active_state(context);
  const SourceState source{state.pose.get(), state.origins, fades(context).back().seconds};
  for (const uint32_t way_out : state.ways_out) {
    const Transition& transition = definition_.transitions[way_out];
    if (transition.exit_time > 0) {
      const Timing played = state.pose->timing(context);
      if (played.progress < transition.exit_time - played.tolerance) continue;
    }
    if (!Holds(transition.when, context, &source)) continue;

    for (const int trigger : transition.triggers) context[context.program().triggers[trigger].age] = Trigger::kForever;
    if (transition.to == Transition::kExit && branch.in_state) {
      context[finished_] = true;
      return;
    }
    const double duration = transition.duration_fraction > 0
                                ? transition.duration_fraction * state.pose->timing(context).length
                                : transition.duration;
    const uint16_t to = transition.to == Transition::kExit ? ChooseFirstState(context) : transition.to;
    return Switch(context, branch, to, duration, transition.offset);
  }
}

double Machine::Describe(const Context& context, RecipeWriter recipe) const {
  const std::span<const Fade> stack = fades(context);
  double under = 0;
  for (size_t i = 0; i < stack.size(); ++i) {
    const double share = i == 0 ? 1 : stack[i].share();
    if (share == 0) continue;
    const double presence = stack[i].frozen != 0
                                ? context.workspace().frozen.Describe(stack[i].frozen, recipe.operations())
                                : definition_.states[stack[i].state].pose->Describe(context, recipe);
    if (under == 0 && presence == 0) continue;
    const double total = Present(under * (1 - share) + presence * share);
    if (under > 0 && presence > 0) recipe.Mix(presence * share / total);
    under = total;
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

NodePointer CompileNode(const v1::MachineNode& message, const NodeCompiler& compiler) {
  return std::make_unique<Machine>(message, compiler);
}

}  // namespace posecast::graph
