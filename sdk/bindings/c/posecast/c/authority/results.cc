#include "posecast/c/authority/results.h"

#include <optional>
#include <utility>

#include "posecast/c/internal/calls.h"

namespace posecast::c {
namespace {

static_assert(static_cast<int>(ParameterType::kTrigger) == POSECAST_TRIGGER);
static_assert(static_cast<int>(HitExplanation::Reason::kProp) == POSECAST_REASON_PROP);

posecast_code CodeOf(const absl::Status& status) { return static_cast<posecast_code>(status.code()); }

// Returns a status's message as a C string, which `messages` owns.
const char* KeepMessage(const absl::Status& status, std::deque<std::string>& messages) {
  return status.ok() ? "" : messages.emplace_back(status.message()).c_str();
}

// This and the next three functions each convert one SDK value to its C struct. Strings point into the argument.
posecast_machine MachineView(const MachineState& machine) {
  const std::optional<RunningTransition>& transition = machine.transition;
  return {machine.machine.c_str(),
          machine.state.c_str(),
          machine.seconds,
          machine.normalized_time,
          transition ? transition->from.c_str() : "",
          transition ? transition->progress : 0};
}

posecast_state_change StateChangeView(const StateChange& change) {
  return {change.character, change.machine.c_str(), change.from.c_str(), change.to.c_str()};
}

posecast_open_window OpenWindowView(const OpenWindow& window) {
  return {window.name.c_str(), window.source.c_str(), static_cast<int32_t>(window.kind), window.progress,
          window.weight};
}

posecast_parameter DeclarationView(const ParameterInfo& parameter) {
  return {parameter.name.c_str(), static_cast<int32_t>(parameter.type), 0, ""};
}

}  // namespace

posecast_list ListNames(const std::vector<std::string>& names, std::vector<const char*>& views) {
  return ListViews(names, views, [](const std::string& name) { return name.c_str(); });
}

void HitViews::Clear() {
  lists_.clear();
  windows_.clear();
  states_.clear();
}

posecast_hit HitViews::Add(const Hit& hit, const Axes& axes) {
  const glm::dvec3 point = axes.Point(hit.point);
  const glm::dvec3 normal = axes.Direction(hit.normal);
  return {.character = hit.character,
          .game_id = hit.game_id,
          .joint = hit.joint.c_str(),
          .hitbox = hit.hitbox.c_str(),
          .group = hit.group.c_str(),
          .point = {point.x, point.y, point.z},
          .normal = {normal.x, normal.y, normal.z},
          .distance = axes.Length(hit.distance),
          .weapon = "",
          .parent = hit.parent,
          .parent_game_id = hit.parent_game_id,
          .windows = ListNames(hit.windows, windows_.emplace_back()),
          .states = ListStates(hit.states, states_.emplace_back())};
}

posecast_list HitViews::AddAll(const std::vector<Hit>& hits, const Axes& axes) {
  return ListViews(hits, lists_.emplace_back(), [&](const Hit& hit) { return Add(hit, axes); });
}

const posecast_report* ReportView::Update(TickReport report, const Axes& axes) {
  report_ = std::move(report);
  hits_.Clear();
  messages_.clear();
  const auto movement_view = [&](const Movement& movement) {
    const auto& [translation, turn] = movement.root_motion;
    return posecast_movement{movement.character, movement.game_id, ViewOf(movement.placement, axes),
                             ViewOf(Placement{translation, glm::angleAxis(turn, glm::dvec3(0, 1, 0))}, axes)};
  };
  const auto strike_view = [&](const Strike& strike) {
    posecast_hit hit = hits_.Add(strike.hit, axes);
    hit.attacker = strike.attacker;
    hit.weapon = strike.weapon.c_str();
    hit.fraction = strike.fraction;
    return hit;
  };
  const auto failure_view = [&](const Failure& failure) {
    return posecast_failure{failure.character, KeepMessage(failure.status, messages_), CodeOf(failure.status)};
  };
  view_ = {.tick = report_.tick,
           .events = events_.Update(report_.events, axes),
           .movements = ListViews(report_.movements, movements_, movement_view),
           .strikes = ListViews(report_.strikes, strikes_, strike_view),
           .failures = ListViews(report_.failures, failures_, failure_view),
           .state_changes = ListViews(report_.state_changes, state_changes_, StateChangeView),
           .retracted = retracted_.Update(report_.retracted, axes),
           .retracted_strikes = ListViews(report_.retracted_strikes, retracted_strikes_, strike_view)};
  return &view_;
}

posecast_list ValuesView::Update(std::vector<SetParameter> values, const Axes& axes) {
  values_ = std::move(values);
  for (SetParameter& parameter : values_) parameter.value = axes.ConvertValue(std::move(parameter.value));
  return ListViews(values_, views_, [](const SetParameter& parameter) { return ViewOf(parameter); });
}

const posecast_state* StateView::Update(CharacterState state, const Axes& axes) {
  state_ = std::move(state);
  view_ = {.tick = state_.tick,
           .graph = state_.graph.c_str(),
           .placement = ViewOf(state_.placement, axes),
           .rate = state_.rate,
           .machines = ListViews(state_.machines, machines_, MachineView),
           .parameters = parameters_.Update(std::move(state_.parameters), axes),
           .windows = ListViews(state_.windows, windows_, OpenWindowView),
           .curves = ListNumbers(state_.curves, curves_),
           .clip = state_.clip ? state_.clip->clip.c_str() : "",
           .clip_time = state_.clip ? state_.clip->time : 0,
           .blackboards = ListNames(state_.blackboards, blackboards_),
           .game_id = state_.game_id,
           .parent = state_.parent,
           .is_limp = state_.is_limp ? 1 : 0,
           .is_asleep = state_.is_asleep ? 1 : 0,
           .scale = state_.scale,
           .rig = state_.rig.c_str(),
           .morphs = ListNumbers(state_.morphs, morphs_),
           .is_face_up = state_.is_face_up ? 1 : 0};
  return &view_;
}

posecast_list GraphsView::Update(std::vector<GraphInfo> graphs) {
  graphs_ = std::move(graphs);
  parameters_.clear();
  names_.clear();
  return ListViews(graphs_, views_, [this](const GraphInfo& graph) {
    return posecast_graph{graph.name.c_str(), ListViews(graph.parameters, parameters_.emplace_back(), DeclarationView),
                          ListNames(graph.variations, names_.emplace_back()),
                          ListNames(graph.slots, names_.emplace_back()),
                          ListNames(graph.layers, names_.emplace_back())};
  });
}

posecast_list HitAnswersView::Update(std::vector<absl::StatusOr<std::vector<Hit>>> answers, const Axes& axes) {
  answers_ = std::move(answers);
  hits_.Clear();
  messages_.clear();
  return ListViews(answers_, views_, [&](const absl::StatusOr<std::vector<Hit>>& answer) {
    posecast_hit_answer view{CodeOf(answer.status()), KeepMessage(answer.status(), messages_)};
    if (answer.ok()) view.hits = hits_.AddAll(*answer, axes);
    return view;
  });
}

const posecast_hit_explanation* HitExplanationView::Update(ExplainedHits answer, const Axes& axes) {
  answer_ = std::move(answer);
  hits_.Clear();
  const HitExplanation& explanation = answer_.explanation;
  if (explanation.hit) subject_ = hits_.Add(*explanation.hit, axes);
  const glm::dvec3 point = axes.Point(explanation.point);
  view_ = {.hits = hits_.AddAll(answer_.hits, axes),
           .reason = static_cast<int32_t>(explanation.reason),
           .text = explanation.text.c_str(),
           .hit = explanation.hit ? &subject_ : nullptr,
           .gap = axes.Length(explanation.gap),
           .name = explanation.name.c_str(),
           .point = {point.x, point.y, point.z}};
  return &view_;
}

posecast_list LocationsView::Update(const std::vector<absl::StatusOr<Location>>& answers, const Axes& axes) {
  placements_.clear();
  messages_.clear();
  const auto list = [&](const std::vector<Placement>& placements) {
    return ListViews(placements, placements_.emplace_back(), [&](const Placement& each) { return ViewOf(each, axes); });
  };
  return ListViews(answers, views_, [&](const absl::StatusOr<Location>& answer) {
    if (!answer.ok()) return posecast_location{CodeOf(answer.status()), KeepMessage(answer.status(), messages_)};
    return posecast_location{
        POSECAST_OK,           "", ViewOf(answer->placement, axes), list(answer->joints), list(answer->sockets),
        list(answer->hitboxes)};
  });
}

}  // namespace posecast::c
