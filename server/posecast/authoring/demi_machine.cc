#include "posecast/authoring/demi_machine.h"

#include <algorithm>
#include <set>

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include "posecast/diagnostics/names.h"
#include "posecast/import/text.h"
#include "posecast/rig/references.h"

namespace posecast::authoring {
namespace {

// Returns the object's member called `key`, or a JSON null if it has none.
const Json& MemberOf(const Json& object, std::string_view key) {
  static const Json none;
  const auto found = std::ranges::find(object.parts, key, &Json::key);
  return found != object.parts.end() ? *found : none;
}

// Returns the value as a number, or `fallback` if it is null. An invalid value is reported, and also gives `fallback`.
double NumberIn(const Json& json, double fallback, Diagnostics& diagnostics) {
  if (json.type == Json::Type::kNull) return fallback;
  const std::optional<double> number = ParseNumber(json.text);
  if (number && std::abs(*number) <= kMaxDistance) return *number;
  diagnostics.Error(json.source, "this must be a number of at most 1e9");
  return fallback;
}

// Reads the members of a JSON object by name and type. Its destructor warns of each member that was never read.
class ObjectReader {
 public:
  ObjectReader(const Json& object, Diagnostics& diagnostics) : object_(object), diagnostics_(diagnostics) {
    if (object.type != Json::Type::kObject) diagnostics.Error(object.source, "this must be an object");
  }
  ObjectReader(const ObjectReader&) = delete;
  ObjectReader& operator=(const ObjectReader&) = delete;
  ~ObjectReader() {
    for (const Json& member : object_.parts) {
      if (object_.type == Json::Type::kObject && !asked_.contains(member.key))
        diagnostics_.Warning(member.key_source, fmt::format("{} is not carried over", Quoted(member.key)));
    }
  }

  // Returns the member `key`, or a JSON null, and marks it as read. The typed getters below also report a wrong type.
  const Json& Get(const std::string& key) { return MemberOf(object_, *asked_.insert(key).first); }
  double Number(const std::string& key, double fallback = 0) { return NumberIn(Get(key), fallback, diagnostics_); }
  std::string Text(const std::string& key) { return GetOfType(key, Json::Type::kString, "text in double quotes").text; }
  const std::vector<Json>& List(const std::string& key) { return GetOfType(key, Json::Type::kArray, "a list").parts; }
  const std::vector<Json>& Object(const std::string& key) {
    return GetOfType(key, Json::Type::kObject, "an object").parts;
  }

  std::optional<bool> Bool(const std::string& key) {
    const Json& member = Get(key);
    const std::string word = absl::AsciiStrToLower(member.text);
    if (word == "true" || word == "false") return word == "true";
    if (member.type != Json::Type::kNull)
      diagnostics_.Error(member.source, fmt::format("'{}' must be true or false", key));
    return std::nullopt;
  }

 private:
  // Returns the member if it is of `type`, and otherwise a JSON null. `wanted` describes the type, for the error.
  const Json& GetOfType(const std::string& key, Json::Type type, std::string_view wanted) {
    static const Json none;
    const Json& member = Get(key);
    // Lua cannot tell an empty list from an empty object.
    const bool is_empty =
        member.type == Json::Type::kNull || (member.type >= Json::Type::kArray && member.parts.empty());
    if (member.type != type && !is_empty)
      diagnostics_.Error(member.source, fmt::format("'{}' must be {}", key, wanted));
    return member.type == type ? member : none;
  }

  const Json& object_;
  Diagnostics& diagnostics_;
  std::set<std::string> asked_;  // The keys that have been read.
};

// Reads the JSON of one state machine.
class MachineReader {
 public:
  explicit MachineReader(Diagnostics& diagnostics) : diagnostics_(diagnostics) {}

  DemiMachine Read(const Json& json, std::string name) {
    ObjectReader members(json, diagnostics_);
    machine_ = {json.source, std::move(name), members.Text("initial_state"), members.Number("speed", 1),
                members.Bool("root_motion")};
    for (const Json& state : members.Object("states")) machine_.states[state.key] = ReadState(state);
    if (machine_.states.empty())
      diagnostics_.Warning(json.source, "this machine is left out, since it has no 'states'");
    if (!machine_.states.empty() &&
        (machine_.initial.empty() ||
         !CheckState(machine_.initial, json.source["initial_state"], "the first by name starts")))
      machine_.initial = machine_.states.begin()->first;

    for (const Json& value : members.Object("parameters")) {
      const bool is_bool = value.type == Json::Type::kBool;
      machine_.defaults[value.key] = {is_bool ? (value.text == "true" ? 1 : 0) : NumberIn(value, 0, diagnostics_),
                                      is_bool};
    }
    for (const Json& transition : members.Object("transitions")) ReadTransition(transition);
    for (const Json& space : members.Object("blend_spaces")) ReadSpace(space);
    for (const Json& layer : members.Object("layers")) ReadLayer(layer);
    return std::move(machine_);
  }

 private:
  // Returns whether the state exists. If it does not, this warns with `consequence`, which says what is done instead.
  bool CheckState(const std::string& state, const Source& source, std::string_view consequence) const {
    if (machine_.states.contains(state)) return true;
    diagnostics_.Warning(source,
                         fmt::format("{}, since {}", consequence, NoSuch("state", state, machine_.states, kKeyOf)));
    return false;
  }

  // Reads a position that is written as [x, y, z], as [x, y], or as an object with those keys.
  glm::dvec3 ReadPosition(const Json& json) const {
    if (json.type < Json::Type::kArray || json.parts.size() < 2 || json.parts.size() > 3)
      diagnostics_.Error(json.source, "a position is [x, y, z] or [x, y]");
    glm::dvec3 position(0.0);
    for (int axis = 0; axis < 3; ++axis) {
      const bool is_listed = json.type == Json::Type::kArray && axis < std::ssize(json.parts);
      position[axis] =
          NumberIn(is_listed ? json.parts[axis] : MemberOf(json, std::string(1, "xyz"[axis])), 0, diagnostics_);
    }
    return position;
  }

  DemiMachine::State ReadState(const Json& json) const {
    ObjectReader members(json, diagnostics_);
    DemiMachine::State state{json.source, members.Text("model_clip_name")};
    if (const std::string sprite = members.Text("sprite_clip"); state.clip.empty() && !sprite.empty())
      state = {json.source, sprite, true};
    state.duration = std::max(members.Number("duration"), 0.0);
    state.speed = members.Number("speed", 1);
    state.loops = members.Bool("loop").value_or(true);
    for (const Json& event : members.List("events")) {
      ObjectReader marker(event, diagnostics_);
      state.markers.push_back({marker.Number("time"), marker.Text("name")});
    }
    for (const Json& position : members.List("root_motion_track")) state.root_track.push_back(ReadPosition(position));
    return state;
  }

  // ReadTransition, ReadSpace (a blend space) and ReadLayer each add one item to `machine_`, or warn and skip it if it
  // is invalid.
  void ReadTransition(const Json& json) {
    constexpr std::string_view kLeftOut = "this transition is left out";
    ObjectReader members(json, diagnostics_);
    DemiMachine::Transition transition{json.source,
                                       members.Text("from"),
                                       members.Text("to"),
                                       {},
                                       members.Text("parameter"),
                                       members.Number("threshold"),
                                       std::max(members.Number("blend_duration"), 0.0)};
    if (transition.from == "*") transition.from.clear();
    const std::string& condition = transition.condition = absl::AsciiStrToLower(members.Get("condition").text);
    const std::set<std::string> with_parameter = {"false", "greater", "less", "trigger", "true"};
    if (with_parameter.contains(condition) ? transition.parameter.empty()
                                           : !condition.empty() && condition != "always" && condition != "finished") {
      return diagnostics_.Warning(
          json.source["condition"],
          fmt::format("{}, since {} is no condition, or has no 'parameter'", kLeftOut, Quoted(condition)));
    }
    if ((transition.from.empty() || CheckState(transition.from, json.source["from"], kLeftOut)) &&
        CheckState(transition.to, json.source["to"], kLeftOut))
      machine_.transitions[json.key] = std::move(transition);
  }

  void ReadSpace(const Json& json) {
    ObjectReader members(json, diagnostics_);
    DemiMachine::Space space{json.source, members.Text("parameter_x"), members.Text("parameter_y")};
    for (const Json& each : members.List("points")) {
      ObjectReader point(each, diagnostics_);
      DemiMachine::Point read{point.Number("x"), point.Number("y"), point.Text("state")};
      const auto coincides = [&](const DemiMachine::Point& other) {
        return other.x == read.x && (space.y.empty() || other.y == read.y);
      };
      if (std::ranges::any_of(space.points, coincides)) {
        diagnostics_.Warning(each.source, "this point is left out, since an earlier one is at the same place");
      } else if (CheckState(read.state, each.source["state"], "this point is left out")) {
        space.points.push_back(std::move(read));
      }
    }
    if (space.x.empty() || space.points.empty())
      return diagnostics_.Warning(json.source,
                                  "this blend space is left out, since it has no 'parameter_x' or no points");
    if (CheckState(json.key, json.key_source, "this blend space is left out"))
      machine_.spaces[json.key] = std::move(space);
  }

  void ReadLayer(const Json& json) {
    ObjectReader members(json, diagnostics_);
    DemiMachine::Layer layer{json.source, members.Text("state"), members.Number("weight", 1),
                             members.Bool("additive").value_or(false)};
    for (const Json& bone : members.List("mask")) layer.mask.push_back(bone.text);
    if (CheckState(layer.state, json.source["state"], "this layer is left out"))
      machine_.layers[json.key] = std::move(layer);
  }

  Diagnostics& diagnostics_;
  DemiMachine machine_;
};

// Appends the machines of an entity and of all the entities below it.
void ReadEntity(const Json& entity, std::vector<DemiMachine>& machines, Diagnostics& diagnostics) {
  if (const Json& machine = MemberOf(MemberOf(entity, "components"), "AnimationStateMachine");
      machine.type != Json::Type::kNull) {
    const std::string& id = MemberOf(entity, "id").text;
    machines.push_back(MachineReader(diagnostics).Read(machine, id.empty() ? MemberOf(entity, "name").text : id));
  }
  for (const std::string_view list : {"entities", "children"}) {
    for (const Json& child : MemberOf(entity, list).parts) ReadEntity(child, machines, diagnostics);
  }
}

}  // namespace

std::vector<DemiMachine> ReadDemiMachines(const Json& file, Diagnostics& diagnostics) {
  std::vector<DemiMachine> machines;
  if (MemberOf(file, "states").type != Json::Type::kNull) machines.push_back(MachineReader(diagnostics).Read(file, ""));
  ReadEntity(file, machines, diagnostics);
  std::erase_if(machines, [](const DemiMachine& machine) { return machine.states.empty(); });
  if (machines.empty())
    diagnostics.Error(file.source, "this has no 'states', and no entity whose AnimationStateMachine has any");
  return machines;
}

}  // namespace posecast::authoring
