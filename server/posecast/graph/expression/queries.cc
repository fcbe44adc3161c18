// The expression language's functions that ask what the graph has sampled on this tick, and how far a state has played.
#include <array>

#include "posecast/graph/expression/builtin.h"
#include "posecast/graph/runtime/node.h"

namespace posecast::graph {
namespace {

using enum ParameterType;

// A set of kinds of event, with a bit for each EventType::Cause and one for the foot events.
using Kinds = uint32_t;
// Returns the set that holds only the events with `cause`.
constexpr Kinds KindsOf(EventType::Cause cause) { return 1u << static_cast<int>(cause); }
constexpr Kinds kIdEvents = KindsOf(EventType::Cause::kNone);  // The ID events that a rig puts on clips.
constexpr Kinds kFootEvents = KindsOf(EventType::Cause::kTag) << 1;
// The events that a graph file declares, whatever their cause.
constexpr Kinds kGraphEvents = kFootEvents - 1 - kIdEvents;

// The *rules*: keywords that a query takes to choose which events it searches.
constexpr std::array<std::string_view, 9> kRules = {"all",    "clip", "graph", "both", "enter",
                                                    "settle", "exit", "timed", "tag"};
// The kinds of event that each of kRules selects. 'all' selects no kind; it widens the search to the whole graph.
constexpr std::array<Kinds, 9> kKindsOfRules = {0,
                                                kIdEvents,
                                                kGraphEvents,
                                                kIdEvents | kGraphEvents,
                                                KindsOf(EventType::Cause::kEnter),
                                                KindsOf(EventType::Cause::kSettle),
                                                KindsOf(EventType::Cause::kExit),
                                                KindsOf(EventType::Cause::kTimed),
                                                KindsOf(EventType::Cause::kTag)};

// Searches the events that were sampled on this tick, on behalf of one query. In a transition's condition it searches
// only the source state's events, unless one of the query's rules is 'all'.
class SampleSearch {
 public:
  // The query's rules are in the cells from `first_rule` on. `usual` is the default, for when they select no kind of
  // event.
  SampleSearch(const double* cells, size_t first_rule, Kinds usual, const Evaluation& evaluation)
      : samples_(evaluation.context.events().samples()),
        origins_(evaluation.source != nullptr ? evaluation.context.Range(evaluation.source->origins) : kEverywhere) {
    for (size_t i = first_rule; i < evaluation.argument_cells; ++i) {
      if (cells[i] == 0) origins_ = kEverywhere;
      kinds_ |= kKindsOfRules[static_cast<size_t>(cells[i])];
    }
    if (kinds_ == 0) kinds_ = usual;
  }

  // Returns the nodes and states whose events are searched.
  OriginRange origins() const { return origins_; }

  // Returns the sample with the highest weight for which `fits` is true, or null. The first wins a tie.
  template <typename Predicate>
  const EventLog::Sample* Heaviest(Predicate fits) const {
    const EventLog::Sample* heaviest = nullptr;
    for (const EventLog::Sample& sample : samples_) {
      const Kinds kind = sample.type->kind == EventKind::kFoot ? kFootEvents : KindsOf(sample.type->cause);
      if (!fits(sample) || (kind & kinds_) == 0 || !origins_.Contains(sample.origin)) continue;
      if (heaviest == nullptr || sample.weight >= heaviest->weight + kWeightTolerance) heaviest = &sample;
    }
    return heaviest;
  }

 private:
  std::span<const EventLog::Sample> samples_;
  OriginRange origins_;
  Kinds kinds_ = 0;
};

// Implements event() and foot(), which say whether the named event has been sampled.
template <Kinds kUsual>
void WasSampled(double* cells, const Evaluation& evaluation) {
  const auto is_named = [id = IdIn(cells[0])](const EventLog::Sample& sample) { return sample.type->id == id; };
  cells[0] = SampleSearch(cells, 1, kUsual, evaluation).Heaviest(is_named) != nullptr ? 1 : 0;
}

// Implements event_progress() and foot_progress(), which give -1 if the window has not been sampled.
template <Kinds kUsual>
void WindowProgress(double* cells, const Evaluation& evaluation) {
  const auto fits = [id = IdIn(cells[0])](const EventLog::Sample& sample) {
    return sample.type->id == id && sample.is_window;
  };
  const EventLog::Sample* heaviest = SampleSearch(cells, 1, kUsual, evaluation).Heaviest(fits);
  cells[0] = heaviest != nullptr ? heaviest->progress : -1;
}

// Implements event_name() and foot_phase(), which return the name of the sampled event with the highest weight. A
// window that the playhead has just left is chosen only if there is no other event.
template <Kinds kUsual>
void SampledName(double* cells, const Evaluation& evaluation) {
  const SampleSearch search(cells, 0, kUsual, evaluation);
  const EventLog::Sample* heaviest =
      search.Heaviest([](const EventLog::Sample& sample) { return sample.progress < 1; });
  if (heaviest == nullptr) heaviest = search.Heaviest([](const EventLog::Sample& /*sample*/) { return true; });
  cells[0] = IdCell(heaviest != nullptr ? heaviest->type->id : 0);
}

// Implements clip_curve(), which adds up the weighted values of a curve.
void CurveSum(double* cells, const Evaluation& evaluation) {
  const OriginRange origins = SampleSearch(cells, 1, 0, evaluation).origins();
  double sum = 0;
  for (const auto& [id, origin, value] : evaluation.context.events().curves()) {
    if (id == IdIn(cells[0]) && origins.Contains(origin)) sum += value;
  }
  cells[0] = sum;
}

// Registers event(), foot(), clip_curve() and their relatives.
void AddEventQueries(FunctionTable& table) {
  using Argument = Function::Argument;
  static constexpr std::array<std::string_view, 5> kFeet = {"left_down", "right_passing", "right_down", "left_passing",
                                                            "none"};
  const Argument event({}, Argument::Names::kEvent);
  const Argument foot(kFeet, Argument::Names::kEvent);
  const Argument rule(kRules);
  const Argument all{std::span(kRules).first(1)};
  Function::Reads reads = Function::Reads::kEvents;
  const auto add = [&](std::string_view name, std::vector<Argument> arguments, ParameterType result, Builtin builtin) {
    table.push_back({name, std::move(arguments), result, builtin, reads, /*repeated=*/1});
  };
  add("event", {event, rule}, kBool, WasSampled < kIdEvents | kGraphEvents >);
  add("event_progress", {event, rule}, kFloat, WindowProgress<kIdEvents>);
  add("event_name", {rule}, kId, SampledName<kIdEvents>);
  add("clip_curve", {event, all}, kFloat, CurveSum);
  reads = Function::Reads::kFeet;
  add("foot", {foot, all}, kBool, WasSampled<kFootEvents>);
  add("foot_progress", {foot, all}, kFloat, WindowProgress<kFootEvents>);
  add("foot_phase", {all}, kId, SampledName<kFootEvents>);
}

// Registers state_time, progress and finished, which describe the state that a transition would leave.
void AddSourceState(FunctionTable& table) {
  const auto add = [&](std::string_view name, ParameterType type, Builtin builtin) {
    table.push_back({name, {}, type, builtin, Function::Reads::kSourceState});
  };
  add("state_time", kFloat, [](double* cells, const Evaluation& at) { cells[0] = at.source->seconds; });
  add("progress", kFloat,
      [](double* cells, const Evaluation& at) { cells[0] = at.source->pose->timing(at.context).progress; });
  add("finished", kBool,
      [](double* cells, const Evaluation& at) { cells[0] = at.source->pose->timing(at.context).finished; });
}

}  // namespace

void AddQueries(FunctionTable& table) {
  AddEventQueries(table);
  AddSourceState(table);
}

}  // namespace posecast::graph
