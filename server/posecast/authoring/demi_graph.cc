#include "posecast/authoring/demi_graph.h"

#include <algorithm>
#include <set>

#include <absl/strings/ascii.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "posecast/authoring/demi_machine.h"
#include "posecast/base/assert.h"
#include "posecast/diagnostics/names.h"
#include "posecast/diagnostics/utf8.h"
#include "posecast/import/files.h"
#include "posecast/import/formats/read_model.h"
#include "posecast/import/message_file.h"
#include "posecast/import/model/model.h"
#include "posecast/import/text.h"

namespace posecast::authoring {
namespace {

using OrderedJson = nlohmann::ordered_json;

// A 2D blend space with up to this many points is weighted by distance, as in DemiEngine. Each point needs an
// expression that compares it with all the others, so the graph's size is quadratic.
constexpr size_t kMaxWeightedPoints = 64;

// Converts one DemiEngine state machine to the JSON of a rig file and a graph file.
class Converter {
 public:
  // `model` is null if there is none. A machine whose states are all sprites ignores it.
  Converter(const DemiMachine& machine, const Model* model, Diagnostics& diagnostics)
      : machine_(machine), model_(model), diagnostics_(diagnostics) {
    if (std::ranges::any_of(machine.states, [](const auto& entry) { return entry.second.is_sprite; }) &&
        std::ranges::all_of(machine.states,
                            [](const auto& entry) { return entry.second.is_sprite || entry.second.clip.empty(); }))
      model_ = nullptr;
    // A Posecast machine reserves these two names.
    std::set<std::string> taken = {"exit", "*"};
    for (const auto& [name, state] : machine.states) state_names_[name] = UniqueName(name, "state", 2, taken);
    for (const auto& [name, renamed] : state_names_) {
      if (name != renamed) Warn(machine.states.at(name).source, "state {} is {} here", Quoted(name), Quoted(renamed));
    }
    for (const auto& [name, state] : machine.states) AddClip(name, state);
    DeclareParameters();
  }

  // Returns the files NAME.rig.json and NAME.graph.json.
  GeneratedFiles Convert(const std::string& name, const std::string& model_path) {
    OrderedJson pose = {{"machine", MachineNode()}};
    OrderedJson layers = OrderedJson::array();
    for (const auto& [key, layer] : machine_.layers) {
      if (still_states_.contains(layer.state) && still_states_.at(layer.state).empty() &&
          !machine_.spaces.contains(layer.state)) {
        Warn(layer.source, "this layer is left out, since the model does not have its clip");
      } else {
        layers.push_back(LayerJson(key, layer));
      }
    }
    if (!layers.empty()) pose = {{"layers", {{"base", std::move(pose)}, {"layers", std::move(layers)}}}};

    OrderedJson rig = {{"$schema", "rig.schema.json"}};
    if (model_ != nullptr) rig["model"] = model_path;
    if (!masks_.empty()) rig["masks"] = masks_;
    if (model_ == nullptr && clips_.empty()) clips_["none"] = {{"duration", 1}};
    if (!clips_.empty()) rig["clips"] = clips_;
    const OrderedJson graph = {{"$schema", "graph.schema.json"},
                               {"rig", name + ".rig.json"},
                               {"parameters", parameters_},
                               {"pose", std::move(pose)}};
    const auto written = [](const OrderedJson& text) {
      return text.dump(2, ' ', false, OrderedJson::error_handler_t::replace) + '\n';
    };
    return {{name + ".rig.json", written(rig)}, {name + ".graph.json", written(graph)}};
  }

 private:
  template <typename... Arguments>
  void Warn(const Source& source, fmt::format_string<Arguments...> format, Arguments&&... arguments) const {
    diagnostics_.Warning(source, fmt::format(format, std::forward<Arguments>(arguments)...));
  }

  // Declares each parameter, with a type that follows from how it is used. In DemiEngine a trigger is separate from a
  // number of the same name, and a bool is a number.
  void DeclareParameters() {
    std::map<std::string, bool> is_bool;
    std::set<std::string> triggers;
    for (const auto& [name, value] : machine_.defaults)
      is_bool[name] = value.is_bool || value.value == 0 || value.value == 1;
    std::set<std::string> tested;
    for (const auto& [key, transition] : machine_.transitions) {
      const std::string& condition = transition.condition;
      if (condition == "trigger") triggers.insert(transition.parameter);
      if (condition == "greater" || condition == "less") is_bool[transition.parameter] = false;
      if (condition == "true" || condition == "false")
        tested.insert(is_bool.try_emplace(transition.parameter, true).first->first);
    }
    for (const auto& [state, space] : machine_.spaces)
      is_bool[space.x] = is_bool[space.y.empty() ? space.x : space.y] = false;

    for (const std::string& name : triggers)
      parameters_[trigger_names_[name] = MakeIdentifier(name)] = {{"type", "trigger"}};
    for (const auto& [name, may_be_bool] : is_bool) {
      const auto declared = machine_.defaults.find(name);
      const DemiMachine::Default value =
          declared != machine_.defaults.end() ? declared->second : DemiMachine::Default();
      if (triggers.contains(name) && may_be_bool && !tested.contains(name)) continue;
      const bool is_flag = may_be_bool && (declared != machine_.defaults.end() ? value.is_bool : tested.contains(name));
      OrderedJson& parameter =
          parameters_[value_names_[name] = MakeIdentifier(name)] = {{"type", is_flag ? "bool" : "float"}};
      if (value.value != 0) parameter["default"] = is_flag ? OrderedJson(true) : OrderedJson(value.value);
    }
  }

  // Returns a unique name for a parameter that an expression can use, and warns if that differs from `name`.
  std::string MakeIdentifier(const std::string& name) {
    std::string plain = name.empty() || absl::ascii_isdigit(name[0]) ? '_' + name : name;
    std::ranges::replace_if(plain, [](char c) { return absl::ascii_isascii(c) && !absl::ascii_isalnum(c); }, '_');
    // The Lua module relies on this rule to find a renamed parameter.
    if (plain != name || taken_names_.contains(plain)) plain += '_';
    plain = UniqueName(plain, "", 2, taken_names_);
    if (plain != name) Warn(machine_.source, "parameter {} is {} here", Quoted(name), Quoted(plain));
    return plain;
  }

  // Chooses the clip that a state plays, and declares it in the rig if that is needed.
  void AddClip(const std::string& name, const DemiMachine::State& state) {
    double seconds = state.duration > 0 ? state.duration : 1;
    std::string clip = state.clip;
    if (model_ != nullptr) {
      auto found = std::ranges::find(model_->clips, clip, &ModelClip::name);
      const bool is_missing = found == model_->clips.end();
      if (is_missing && !machine_.spaces.contains(name))
        Warn(state.source, "this state shows the rest pose, since {}",
             NoSuch("clip", clip, model_->clips, &ModelClip::name));
      if (!is_missing && found->duration == 0) still_states_[name] = clip;
      if (is_missing || found->duration == 0) {
        still_states_.try_emplace(name);
        found = std::ranges::find_if(model_->clips, [](const ModelClip& each) { return each.duration > 0; });
      }
      if (found == model_->clips.end()) {
        if (state.duration > 0) Warn(state.source, "this state takes no time, since no clip of the model does");
        return;
      }
      clip = found->name;
      seconds = found->duration;
    } else {
      if (clip.empty()) clip = name;
      if (state.duration == 0 && !machine_.spaces.contains(name))
        Warn(state.source, "this state has no 'duration', and there is no model to give one, so it lasts 1 s");
      if (!clips_.contains(clip)) clips_[clip] = {{"duration", seconds}};
    }

    if (state.root_track.size() > 1) {
      // The track belongs to the state, so it goes on a copy of the clip. Other states may play the same clip without
      // it.
      OrderedJson own = model_ != nullptr ? OrderedJson{{"from", clip}} : OrderedJson{{"duration", seconds}};
      if (!clips_.contains(clip)) clips_[clip] = OrderedJson::object();
      clip += " in " + name;
      for (size_t i = 0; i < state.root_track.size(); ++i) {
        const glm::dvec3 position = state.root_track[i] - state.root_track[0];
        own["root_track"].push_back(
            {{"time", seconds * static_cast<double>(i) / static_cast<double>(state.root_track.size() - 1)},
             {"position", {position.x, position.y, position.z}}});
      }
      clips_[clip] = std::move(own);
      if (!machine_.applies_root_motion.value_or(false))
        Warn(state.source["root_motion_track"],
             "root motion is on here from the start; spawn with 'applies_root_motion' false to have it off");
    }
    clip_of_[name] = clip;
  }

  // Returns the state's playback speed times the machine's, clamped to at least 0.
  double SpeedOf(const DemiMachine::State& state) const { return std::max(machine_.speed * state.speed, 0.0); }

  // Copies the state's duration and speed to a clip or blend `node`, unless they are the defaults.
  void SetDurationAndSpeed(const DemiMachine::State& state, OrderedJson& node) const {
    if (state.duration > 0) node["duration"] = state.duration;
    if (SpeedOf(state) != 1) node["speed"] = SpeedOf(state);
  }

  // Returns the node that plays a state's clip. If the clip is a point of a blend, `leader` is the blend's state, which
  // then decides the speed and the looping.
  OrderedJson ClipNode(const std::string& name, const DemiMachine::State* leader = nullptr) const {
    const auto still = still_states_.find(name);
    OrderedJson shown = still != still_states_.end() && !still->second.empty()
                            ? OrderedJson(still->second)
                            : OrderedJson{{"rest", OrderedJson::object()}};
    if (!clip_of_.contains(name)) return shown;
    const DemiMachine::State& state = machine_.states.at(name);
    OrderedJson clip = {{"name", clip_of_.at(name)}};
    if (!(leader != nullptr ? *leader : state).loops) clip["loop"] = false;
    if (leader == nullptr) SetDurationAndSpeed(state, clip);
    if (still == still_states_.end()) return {{"clip", std::move(clip)}};
    // A still pose has no time, so any clip plays under it to keep the state's clock running.
    return {{"layers", {{"base", {{"clip", std::move(clip)}}}, {"layers", {{{"pose", std::move(shown)}}}}}}};
  }

  // Returns a tree of blends that mixes the points from `first` up to `end`, weighted by the values PREFIXw0, PREFIXw1
  // and so on.
  OrderedJson WeightedBlendNode(const DemiMachine::Space& space, const DemiMachine::State& leader,
                                const std::string& prefix, size_t first, size_t end) const {
    POSECAST_ASSERT(first < end && end <= space.points.size());
    if (end - first == 1) return ClipNode(space.points[first].state, &leader);
    const auto sum = [&](size_t from) {
      std::string text;
      for (size_t i = from; i < end; ++i) text += fmt::format("{}{}w{}", i > from ? " + " : "", prefix, i);
      return text;
    };
    const size_t middle = (first + end) / 2;
    return {{"blend",
             {{"by", fmt::format("({}) / ({})", sum(middle), sum(first))},
              {"from", WeightedBlendNode(space, leader, prefix, first, middle)},
              {"to", WeightedBlendNode(space, leader, prefix, middle, end)}}}};
  }

  // Returns a node that blends the three nearest points of a 2D space, weighted by inverse distance.
  OrderedJson NearestThreeNode(const DemiMachine::Space& space, const DemiMachine::State& leader) const {
    std::string prefix = "point_";
    while (std::ranges::any_of(taken_names_, [&](const std::string& name) { return name.starts_with(prefix); }))
      prefix += '_';
    OrderedJson values;
    for (size_t i = 0; i < space.points.size(); ++i) {
      std::vector<std::string> nearer;
      for (size_t other = 0; other < space.points.size(); ++other) {
        if (other != i)
          nearer.push_back(fmt::format("({0}d{1} {2} {0}d{3} ? 1 : 0)", prefix, other, other < i ? "<=" : "<", i));
      }
      values[fmt::format("{}d{}", prefix, i)] =
          fmt::format("length(vec({} - ({}), {} - ({}), 0))", value_names_.at(space.x), space.points[i].x,
                      value_names_.at(space.y), space.points[i].y);
      values[fmt::format("{}w{}", prefix, i)] =
          fmt::format("{} < 3 ? 1 / max({}d{}, 1e-9) : 0", fmt::join(nearer, " + "), prefix, i);
    }
    OrderedJson node = {{"values", std::move(values)}};
    node.update(WeightedBlendNode(space, leader, prefix, 0, space.points.size()));
    SetDurationAndSpeed(leader, node["blend"]);
    return node;
  }

  // Returns the node that a state plays: its blend space if it has one, and otherwise its clip.
  OrderedJson PoseNode(const std::string& name) const {
    if (!machine_.spaces.contains(name)) return ClipNode(name);
    const DemiMachine::State& state = machine_.states.at(name);
    const DemiMachine::Space& space = machine_.spaces.at(name);
    if (state.root_track.size() > 1)
      Warn(state.source["root_motion_track"], "a blend moves by the tracks of its points' states, and not by this one");
    const bool is_2d = !space.y.empty() && space.points.size() > 1;
    if (is_2d && space.points.size() <= kMaxWeightedPoints) return NearestThreeNode(space, state);
    if (is_2d)
      Warn(space.source, "with over {} points, this blends within triangles, and not by distance", kMaxWeightedPoints);

    OrderedJson blend = is_2d ? OrderedJson{{"x", value_names_.at(space.x)}, {"y", value_names_.at(space.y)}}
                              : OrderedJson{{"by", value_names_.at(space.x)}};
    SetDurationAndSpeed(state, blend);
    for (const auto& [x, y, point_state] : space.points)
      blend["points"].push_back(
          {{"at", is_2d ? OrderedJson{x, y} : OrderedJson(x)}, {"pose", ClipNode(point_state, &state)}});
    return {{is_2d ? "blend_2d" : "blend_1d", std::move(blend)}};
  }

  // Returns a state's entry in the graph, with its pose and its timed events.
  OrderedJson StateJson(const std::string& name, const DemiMachine::State& state) const {
    // DemiEngine's scripts can play any state, so each is external.
    OrderedJson text = {{"pose", PoseNode(name)}, {"external", true}};
    if (machine_.speed * state.speed < 0)
      Warn(state.source, "a speed below 0 stands still here; use the clip's 'reverse'");
    for (const auto& [time, event] : state.markers) {
      if (event.empty() || time < 0 || (state.duration > 0 && time > state.duration) || SpeedOf(state) == 0) {
        Warn(state.source["events"], "event {} is left out, since it has no name or is never reached", Quoted(event));
      } else {
        text["timed"].push_back(
            {{"time", time / SpeedOf(state)}, {"name", event}, {"repeat", state.loops && clip_of_.contains(name)}});
      }
    }
    return text;
  }

  // Converts `transition`, and appends it to the JSON list `all`.
  void AddTransition(const DemiMachine::Transition& transition, OrderedJson& all) const {
    const auto& [source, from, to, condition, parameter, threshold, fade] = transition;
    OrderedJson text = {{"from", from.empty() ? "*" : state_names_.at(from)}, {"to", state_names_.at(to)}};
    if (from.empty()) text["to_self"] = true;
    if (from.empty() && condition != "trigger" && condition != "finished")
      Warn(source, "as in DemiEngine, this restarts {} on every tick that it holds; take out 'to_self' to stop that",
           Quoted(to));
    if (condition == "trigger") text["when"] = trigger_names_.at(parameter);
    if (condition == "greater" || condition == "less")
      text["when"] = fmt::format("{} {} {}", value_names_.at(parameter), condition == "less" ? '<' : '>', threshold);
    if (condition == "true" || condition == "false") {
      const std::string& name = value_names_.at(parameter);
      const bool is_flag = parameters_.at(name).at("type") == "bool";
      text["when"] = condition == "true" ? name + (is_flag ? "" : " != 0") : (is_flag ? '!' + name : name + " == 0");
    }
    if (condition == "finished") {
      text["exit_time"] = 1;
      for (const auto& [name, state] : machine_.states) {
        if (state.duration == 0 && from.empty()) text["except"].push_back(state_names_.at(name));
      }
      if (!from.empty() && machine_.states.at(from).duration == 0) {
        text["mute"] = true;
        Warn(source, "this is muted, since a state without a 'duration' never finishes in DemiEngine");
      }
    }
    if (fade > 0) text["duration"] = fade;
    all.push_back(std::move(text));
  }

  // Returns the body of the graph's `machine` node, with all its states and transitions.
  OrderedJson MachineNode() const {
    OrderedJson text = {{"initial", state_names_.at(machine_.initial)}};
    for (const auto& [name, state] : machine_.states) text["states"][state_names_.at(name)] = StateJson(name, state);
    for (const auto& [key, transition] : machine_.transitions) AddTransition(transition, text["transitions"]);
    return text;
  }

  // Returns a layer's entry in the graph, and adds the layer's mask to `masks_`.
  OrderedJson LayerJson(const std::string& name, const DemiMachine::Layer& layer) {
    OrderedJson text = {{"name", name}, {"pose", PoseNode(layer.state)}, {"weight", layer.weight}};
    if (!machine_.states.at(layer.state).markers.empty())
      Warn(layer.source, "the events of state {} do not fire on a layer", Quoted(layer.state));
    if (layer.is_additive) {
      const bool has_clip = clip_of_.contains(layer.state) && !still_states_.contains(layer.state);
      text["additive"] =
          has_clip ? OrderedJson{{"clip", clip_of_.at(layer.state)}, {"time", 0}} : OrderedJson::object();
      Warn(layer.source["additive"], "DemiEngine does not say what this is measured against; here it is {}",
           has_clip ? "its first frame" : "the rest pose");
    }
    if (layer.mask.empty()) return text;
    if (model_ == nullptr) {
      Warn(layer.source["mask"], "this mask is left out, since there is no model");
      return text;
    }
    OrderedJson& mask = masks_[name] = OrderedJson::object();
    text["mask"] = name;
    const std::span<const Joint> joints = model_->skeleton.joints();
    for (const std::string& bone : layer.mask) {
      auto joint = std::ranges::find(joints, bone, &Joint::name);
      if (joint == joints.end())
        joint = std::ranges::find(joints, WithoutNamespace(bone),
                                  [](const Joint& each) { return WithoutNamespace(each.name); });
      if (joint != joints.end()) mask[joint->name] = 1;
      if (joint == joints.end())
        Warn(layer.source["mask"], "a bone is left out, since {}", NoSuch("joint", bone, joints, &Joint::name));
    }
    return text;
  }

  const DemiMachine& machine_;
  const Model* model_;
  Diagnostics& diagnostics_;

  // These four are keyed by DemiEngine's names.
  std::map<std::string, std::string> state_names_;    // Each state's name in the graph.
  std::map<std::string, std::string> clip_of_;        // The clip that each state plays.
  std::map<std::string, std::string> value_names_;    // Each number or bool parameter's name in the graph.
  std::map<std::string, std::string> trigger_names_;  // Each trigger's name in the graph.
  // The names that are taken: the expressions' reserved words, and the parameters declared so far.
  std::set<std::string> taken_names_ = {"true", "false", "finished", "progress", "state_time"};
  // Maps each state whose clip is a single frame to that clip, and each state whose clip the model lacks to an empty
  // name.
  std::map<std::string, std::string> still_states_;

  // The graph's "parameters", and the rig's "clips" and "masks", as built so far.
  OrderedJson parameters_ = OrderedJson::object();
  OrderedJson clips_;
  OrderedJson masks_;
};

}  // namespace

std::optional<GeneratedFiles> ConvertDemi(const std::filesystem::path& file, const std::filesystem::path& model,
                                          const std::filesystem::path& folder, Diagnostics& diagnostics) {
  const int errors_before = diagnostics.error_count();
  absl::StatusOr<std::string> bytes = ReadFile(file, kMaxModelBytes);
  if (!bytes.ok()) ReportFileError(file, bytes.status(), {}, diagnostics);
  const std::optional<Json> json =
      bytes.ok() ? ParseJson(DecodeText(*std::move(bytes)), file.string(), diagnostics) : std::nullopt;
  const std::vector<DemiMachine> machines = json ? ReadDemiMachines(*json, diagnostics) : std::vector<DemiMachine>();
  const absl::StatusOr<Model> read =
      model.empty() ? Model() : ReadModel(model, ModelParts::kAnimation, ModelAccess::Around(model));
  if (!read.ok()) ReportFileError(model, read.status(), {}, diagnostics);
  if (diagnostics.error_count() > errors_before) return std::nullopt;

  GeneratedFiles drafts;
  std::set<std::string> taken;
  const std::string stem = file.filename().string().substr(0, file.filename().string().find('.'));
  for (const DemiMachine& machine : machines) {
    if (model.empty() && std::ranges::any_of(machine.states, [](const auto& entry) {
          return !entry.second.is_sprite && !entry.second.clip.empty();
        }))
      diagnostics.Warning(machine.source,
                          "without --model, its clips are only names with durations, and it has no poses");
    const std::string name =
        UniqueName(SafeFileName(machine.name.empty() ? stem : machine.name), "", taken.size() + 1, taken);
    drafts.merge(Converter(machine, model.empty() ? nullptr : &*read, diagnostics)
                     .Convert(name, model.empty() ? "" : RelativePath(folder, model)));
  }
  return drafts;
}

}  // namespace posecast::authoring
