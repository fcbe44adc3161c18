#include "posecast/authoring/starter.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "posecast/authoring/gaits.h"
#include "posecast/diagnostics/names.h"
#include "posecast/import/conventions.h"
#include "posecast/import/message_file.h"
#include "posecast/import/model_files.h"
#include "posecast/import/rig_builder.h"
#include "posecast/v1/rig.pb.h"

namespace posecast::authoring {
namespace {

// Of a leg's length.
constexpr double kLeastTravel = 0.5;
constexpr size_t kMostOptions = 4096;

std::string VectorText(const glm::vec3& vector, float size) {
  const auto tidy = [&](float number) { return std::abs(number) < 1e-3f * size ? 0 : number; };
  return fmt::format("[{:.4g}, {:.4g}, {:.4g}]", tidy(vector.x), tidy(vector.y), tidy(vector.z));
}

// A list or an object, with a member on each line.
std::string Block(std::string_view brackets, std::span<const std::string> members, int depth) {
  const std::string indent = '\n' + std::string(2 * static_cast<size_t>(depth) + 2, ' ');
  if (members.empty()) return std::string(brackets);
  return fmt::format("{}{}{}\n{:{}}{}", brackets[0], indent, fmt::join(members, ',' + indent), "", 2 * depth,
                     brackets[1]);
}

class Starter {
 public:
  Starter(const Rig& rig, const v1::Rig& settings, int root, std::string name)
      : rig_(rig), settings_(settings), root_(root), name_(std::move(name)), parts_(BodyParts::Of(rig.skeleton())) {
    for (const RigClip& clip : rig.clips) strides_[&clip] = Stride::Of(rig.skeleton(), parts_, *clip.keys);
    // With a root that stays behind, the hips have the travel.
    if (parts_.has_feet() && std::ranges::none_of(rig.clips, [this](const RigClip& clip) { return RootTravels(clip); }))
      root_ = parts_.hips;
    ChooseGaits();
  }

  std::string RigText() const {
    std::string text = fmt::format(
        R"(// What the model cannot say for itself. Much of this is a guess: `posecast demo {0}.graph.json` shows it.
{{
  "$schema": "rig.schema.json",
  "model": {1},
  // More clips for the same skeleton:
  // "animations": ["anims/*.fbx"],
)",
        name_, JsonText(settings_.model()));
    if (settings_.has_scale())
      text += fmt::format("\n  // Metres in one of its units.\n  \"scale\": {:g},\n", settings_.scale());
    if (settings_.has_up())
      text += fmt::format("\n  // Its own axis that points up.\n  \"up\": \"{}\",\n", settings_.up());
    if (settings_.has_forward())
      text += fmt::format("\n  // Its own axis that it faces along.\n  \"forward\": \"{}\",\n", settings_.forward());
    text += fmt::format(
        "\n  // In clips with \"root_motion\", this joint's travel moves the character.\n  \"root_joint\": {},\n",
        JointText(root_));
    if (parts_.spine != kNoJoint)
      text += fmt::format(
          "\n  // For layers. A weight also holds for the joints below.\n  \"masks\": {{ \"upper\": {{ {}: 1 }} }},\n",
          JointText(parts_.spine));

    std::vector<std::string> clips;
    for (const RigClip& clip : rig_.clips) {
      if (std::string members = ClipText(clip); !members.empty())
        clips.push_back(fmt::format("{}: {{ {} }}", JsonText(clip.name), members));
    }
    std::vector<std::string> hitboxes;
    for (const Hitbox& hitbox : rig_.info.hitboxes) {
      if (hitbox.radius > 0) hitboxes.push_back(HitboxText(hitbox));
    }
    return text + fmt::format(R"(
  // Every clip can be played, listed or not. The "feet" tracks keep blended gaits in step. To tell game code of a moment,
  // add a track such as {{ "events": [{{ "time": 0.4, "cue": "hit" }}] }}.
  "clips": {},

  // Capsules, in their joints' spaces.
  "hitboxes": {}
}}
)",
                              Block("{}", clips, 1), Block("{}", hitboxes, 1));
  }

  std::string GraphText() const {
    std::vector<std::string> parameters;
    if (gaits_.size() > 1)
      parameters.push_back(
          fmt::format("// Metres a second.\n    \"speed\": {{ \"type\": \"float\", \"min\": 0, \"max\": {:.3g} }}",
                      gaits_.back().first));
    if (!rig_.clips.empty()) {
      parameters.push_back(
          fmt::format("// Set `action` to a clip's name, and fire `act`, to play that once.\n    \"action\": {{ "
                      "\"type\": \"id\", \"default\": {} }}",
                      JsonText(rig_.clips.front().name)));
      parameters.emplace_back(R"("act": { "type": "trigger" })");
    }
    return fmt::format(
        R"(// Try it with `posecast simulate {0}.graph.json --script {0}.script.json`, or serve this folder.
{{
  "$schema": "graph.schema.json",
  "rig": "{0}.rig.json",
  "parameters": {1},
  "pose": {2}
}}
)",
        name_, Block("{}", parameters, 1),
        rig_.clips.empty() ? R"({ "rest": {} } // The model has no clips.)" : MachineText());
  }

  std::string ScriptText() const {
    std::vector<std::string> commands;
    if (gaits_.size() > 1)
      commands.push_back(fmt::format(R"({{ "tick": 10, "set": {{ "speed": {:.3g} }} }})", gaits_[1].first));
    if (!rig_.clips.empty()) commands.emplace_back(R"({ "tick": 60, "set": { "act": true } })");
    return fmt::format(R"({{
  "$schema": "script.schema.json",
  "tick_rate": 30,
  "ticks": 90,
  "joints": [{}],
  "commands": {}
}}
)",
                       JointText(parts_.head != kNoJoint ? parts_.head : root_), Block("[]", commands, 1));
  }

 private:
  std::string JointText(int joint) const { return JsonText(rig_.skeleton()[joint].name); }

  // Each must be faster than the one before.
  void ChooseGaits() {
    const auto [idle, walk, run, sprint] = Gaits::Of(rig_);
    if (idle != nullptr) gaits_.emplace_back(0, idle);
    for (const auto& [clip, usual] : {std::pair(walk, 1.4), std::pair(run, 4.0), std::pair(sprint, 6.5)}) {
      if (clip == nullptr) continue;
      const double measured = strides_.at(clip).footfalls.empty() ? usual : strides_.at(clip).speed;
      gaits_.emplace_back(gaits_.empty() ? measured : std::max(measured, 1.2 * gaits_.back().first), clip);
    }
    if (gaits_.empty() && !rig_.clips.empty()) {
      const auto lasts = [](const RigClip& clip) { return clip.duration() > 0.1; };
      const auto first = std::ranges::find_if(rig_.clips, lasts);
      gaits_.emplace_back(0, first != rig_.clips.end() ? &*first : &rig_.clips.front());
    }
  }

  std::string ClipText(const RigClip& clip) const {
    const Stride& stride = strides_.at(&clip);
    const bool is_gait = !stride.footfalls.empty() && (IsLocomotion(clip.name) || SaysNothing(clip.name));
    const bool is_of_hips = IsRootInBody();
    std::vector<std::string> members;
    // Hips that fall or lean, and stay over the feet, go nowhere.
    if (stride.travel > (is_of_hips ? 2 * kLeastTravel : kLeastTravel) && (is_of_hips || RootTravels(clip))) {
      members.emplace_back(R"("root_motion": true)");
      if (is_of_hips)
        members.emplace_back(is_gait ? R"("steady_root": true, "root_axes": ["x", "z"])"
                                     : R"("root_axes": ["x", "z"])");
    } else if (is_gait) {
      members.push_back(fmt::format(R"("ground_speed": {:.3g})", stride.speed));
    }
    if (is_gait) {
      std::vector<std::string> events;
      events.reserve(stride.footfalls.size());
      for (const auto [is_left, time, end] : stride.footfalls)
        events.push_back(fmt::format(R"({{ "time": {:.3f}, "end": {:.3f}, "foot": "{}_down" }})", time, end,
                                     is_left ? "left" : "right"));
      members.push_back(
          fmt::format(R"("tracks": [{{ "name": "feet", "sync": true, "events": {} }}])", Block("[]", events, 2)));
    }
    return fmt::to_string(fmt::join(members, ", "));
  }

  bool RootTravels(const RigClip& clip) const {
    const auto place = [&](size_t key) { return clip.keys->Key(rig_.skeleton(), key, root_).translation; };
    return glm::distance(place(0), place(clip.keys->key_count() - 1)) > 1e-3f;
  }

  // Then it sways with every step, as one on the ground does not.
  bool IsRootInBody() const {
    if (!parts_.has_feet()) return false;
    std::vector<glm::mat4> rest(rig_.skeleton().size());
    ToModelSpace(rig_.skeleton(), rig_.skeleton().rest_pose(), rest);
    const auto from_hips = [&](int joint) { return glm::distance(rest[joint][3], rest[parts_.hips][3]); };
    return from_hips(root_) < 0.4f * from_hips(parts_.feet[0]);
  }

  std::string HitboxText(const Hitbox& hitbox) const {
    const glm::vec3 half = hitbox.offset.rotation * hitbox.half_extents;
    const glm::vec3& middle = hitbox.offset.translation;
    const float size = hitbox.radius + glm::length(half);
    return fmt::format(R"({}: {{ "joint": {}, "radius": {:.3g}, "position": {}, "to": {} }})", JsonText(hitbox.name),
                       JointText(hitbox.joint), hitbox.radius, VectorText(middle - half, size),
                       VectorText(middle + half, size));
  }

  std::string MachineText() const {
    std::vector<std::string> points;
    points.reserve(gaits_.size());
    for (const auto& [speed, clip] : gaits_)
      points.push_back(fmt::format(R"({{ "at": {:.3g}, "pose": {} }})", speed, JsonText(clip->name)));
    const std::string move = gaits_.size() > 1 ? fmt::format(R"({{ "blend_1d": {{ "by": "speed", "points": {} }} }})",
                                                             Block("[]", points, 3))
                                               : JsonText(gaits_.front().second->name);
    std::vector<std::string> options(std::min(rig_.clips.size(), kMostOptions));
    for (size_t i = 0; i < options.size(); ++i)
      options[i] = fmt::format(R"({{ "is": {0}, "pose": {{ "clip": {{ "name": {0}, "loop": false }} }} }})",
                               JsonText(rig_.clips[i].name));
    return fmt::format(R"({{ "machine": {{
    "initial": "move",
    "transitions": [
      {{ "from": "*", "to": "act", "when": "act", "to_self": true, "duration": 0.15 }},
      {{ "from": "act", "to": "move", "when": "finished", "duration": 0.2 }}
    ],
    "states": {{
      "move": {{ "pose": {} }},
      "act": {{ "pose": {{ "select": {{ "by": "action", "options": {} }} }} }}
    }}
  }} }})",
                       move, Block("[]", options, 3));
  }

  const Rig& rig_;
  const v1::Rig& settings_;
  int root_;
  std::string name_;
  BodyParts parts_;
  std::map<const RigClip*, Stride> strides_;
  std::vector<std::pair<double, const RigClip*>> gaits_;  // By speed.
};

}  // namespace

std::optional<Drafts> DraftStarter(const std::filesystem::path& model, const std::filesystem::path& folder,
                                   Diagnostics& diagnostics) {
  const Source source(model.string());
  const absl::StatusOr<Model> read = ReadModel(model);
  if (!read.ok()) {
    ReportFileError(model, read.status(), {}, diagnostics);
    return std::nullopt;
  }
  v1::Rig settings;
  settings.set_model(PathFrom(folder, model));
  std::shared_ptr<const Rig> rig = BuildRig(*read, settings, source, diagnostics);
  if (rig == nullptr) return std::nullopt;

  const Conventions guess = Conventions::GuessedFrom(*rig);
  if (guess.scale != 1) settings.set_scale(guess.scale);
  if (!guess.up.empty()) settings.set_up(guess.up);
  if (!guess.forward.empty()) settings.set_forward(guess.forward);
  if (settings.has_scale() || settings.has_up() || settings.has_forward())
    rig = BuildRig(*read, settings, source, diagnostics);
  if (rig == nullptr) return std::nullopt;

  const std::string name = PlainName(model.stem().string());
  const Starter starter(*rig, settings, read->default_root, name);
  return Drafts{{name + ".rig.json", starter.RigText()},
                {name + ".graph.json", starter.GraphText()},
                {name + ".script.json", starter.ScriptText()}};
}

}  // namespace posecast::authoring
