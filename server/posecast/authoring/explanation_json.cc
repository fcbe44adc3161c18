#include "posecast/authoring/explanation_json.h"

#include <cmath>

#include <nlohmann/json.hpp>

#include "posecast/base/overloaded.h"

namespace posecast {
namespace {

using OrderedJson = nlohmann::ordered_json;

// Rounds to five decimals, since this output is for people to read and not for exact comparison.
double Rounded(double number) { return std::abs(number) < 1e9 ? std::round(number * 1e5) / 1e5 + 0.0 : number; }

OrderedJson VectorJson(const glm::dvec3& vector) { return {Rounded(vector.x), Rounded(vector.y), Rounded(vector.z)}; }

// Describes a transition: which of its clauses hold, which fail, and the values that they read.
OrderedJson WayOutJson(const Explanation::WayOut& way_out) {
  OrderedJson json = {{"machine", way_out.machine},    {"index", way_out.index},
                      {"from", way_out.from},          {"to", way_out.to},
                      {"holds", OrderedJson::array()}, {"fails", OrderedJson::array()},
                      {"reads", OrderedJson::object()}};
  for (const Explanation::Clause& clause : way_out.clauses) {
    json[clause.holds ? "holds" : "fails"].push_back(clause.text);
    for (const auto& [name, value] : clause.reads) json["reads"][name] = ValueJson(value);
  }
  return json;
}

OrderedJson MachineJson(const MachineState& machine) {
  OrderedJson json = {{"state", machine.state},
                      {"seconds", Rounded(machine.seconds)},
                      {"progress", Rounded(machine.progress)},
                      {"normalized_time", Rounded(machine.normalized_time)}};
  if (const auto& fade = machine.transition)
    json["transition"] = {{"from", fade->from}, {"to", fade->to}, {"progress", Rounded(fade->progress)}};
  return json;
}

}  // namespace

OrderedJson ValueJson(const Value& value) {
  const auto target_json = [](const Target& target) -> OrderedJson {
    if (target.space == Target::Space::kUnset) return nullptr;
    if (target.space == Target::Space::kJoint)
      return {{"position", VectorJson(target.position)}, {"joint", target.joint}};
    return {{"position", VectorJson(target.position)},
            {"space", target.space == Target::Space::kWorld ? "world" : "character"}};
  };
  return std::visit(Overloaded{target_json, [](const glm::dvec3& vector) { return VectorJson(vector); },
                               [](double number) { return OrderedJson(Rounded(number)); },
                               [](const auto& plain) { return OrderedJson(plain); }},
                    value);
}

OrderedJson ExplanationJson(const CharacterState& state, const Explanation& explanation) {
  OrderedJson json = {{"weights", OrderedJson::array()},
                      {"transitions", OrderedJson::array()},
                      {"machines", OrderedJson::object()},
                      {"windows", OrderedJson::array()},
                      {"curves", OrderedJson::object()}};
  for (const auto& [kind, name, weight, time] : explanation.weights) {
    json["weights"].push_back({{kind, name}, {"weight", Rounded(weight)}});
    if (time) json["weights"].back()["time"] = Rounded(*time);
  }
  for (const Explanation::WayOut& way_out : explanation.transitions) json["transitions"].push_back(WayOutJson(way_out));
  for (const MachineState& machine : state.machines) json["machines"][machine.machine] = MachineJson(machine);
  for (const OpenWindow& window : state.windows) {
    json["windows"].push_back(
        {{"name", window.name}, {"kind", NameOf(window.kind)}, {"progress", Rounded(window.progress)}});
  }
  for (const auto& [name, value] : state.curves) json["curves"][name] = Rounded(value);
  return json;
}

}  // namespace posecast
