#include "posecast/authoring/starter.h"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include "posecast/authoring/clip_tidying.h"
#include "posecast/authoring/locomotion.h"
#include "posecast/authoring/shape_text.h"
#include "posecast/base/assert.h"
#include "posecast/diagnostics/names.h"
#include "posecast/import/body/clip_names.h"
#include "posecast/import/body/scale_and_axes_guess.h"
#include "posecast/import/formats/read_model.h"
#include "posecast/import/message_file.h"
#include "posecast/import/rig/animation_files.h"
#include "posecast/import/rig/rig_builder.h"
#include "posecast/v1/rig.pb.h"

namespace posecast::authoring {
namespace {

constexpr size_t kMaxActions = 4096;  // The most clips that the starter graph offers to play once.

// Writes a JSON list or object with a member on each line. `brackets` is "[]" or "{}", and `depth` is the nesting.
std::string JsonBlock(std::string_view brackets, std::span<const std::string> members, int depth) {
  POSECAST_ASSERT(brackets.size() == 2);
  const std::string indent = '\n' + std::string(2 * static_cast<size_t>(depth) + 2, ' ');
  if (members.empty()) return std::string(brackets);
  return fmt::format("{}{}{}\n{:{}}{}", brackets[0], indent, fmt::join(members, ',' + indent), "", 2 * depth,
                     brackets[1]);
}

// Writes the texts of the three starter files for one rig.
class StarterWriter {
 public:
  // The rig and the settings must outlive this object. The paths in `settings` must be as the rig file should have
  // them.
  StarterWriter(const Rig& rig, const v1::Rig& settings, std::string name)
      : rig_(rig),
        settings_(settings),
        name_(std::move(name)),
        parts_(BodyParts::Of(rig.skeleton())),
        plan_(Locomotion::Of(rig, parts_)) {
    // A clip with an exporter's default name and no motion is a leftover of the export, so it is skipped.
    for (const RigClip& clip : rig.clips) {
      if (!IsDefaultTakeName(clip.name) || &clip == plan_.idle || PoseChanges(rig.skeleton(), clip))
        actions_.push_back(&clip);
    }
    if (actions_.empty() && !rig.clips.empty()) actions_.push_back(&rig.clips.front());
    actions_.resize(std::min(actions_.size(), kMaxActions));
  }

  // Returns the text of NAME.rig.json, with comments for the user.
  std::string RigText() const {
    std::string text = fmt::format(
        R"(// What the model cannot say for itself. Much of this is a guess: `posecast demo {0}.graph.json` shows it.
{{
  "$schema": "rig.schema.json",
  "model": {1},
  // More files of clips. Those of another skeleton are retargeted.
  {2},
)",
        name_, JsonString(settings_.model()), AnimationsText());
    if (settings_.has_scale())
      text += fmt::format("\n  // Metres in one of its units.\n  \"scale\": {:g},\n", settings_.scale());
    if (settings_.has_up())
      text += fmt::format("\n  // Its own axis that points up.\n  \"up\": \"{}\",\n", settings_.up());
    if (settings_.has_forward())
      text += fmt::format("\n  // Its own axis that it faces along.\n  \"forward\": \"{}\",\n", settings_.forward());
    text += fmt::format(
        "\n  // In clips with \"root_motion\", this joint's travel moves the character.\n  \"root_joint\": {},\n",
        JointText(plan_.root_joint));
    if (parts_.spine != kNoJoint)
      text += fmt::format(
          "\n  // For layers. A weight also holds for the joints below.\n  \"masks\": {{ \"upper\": {{ {}: 1 }} }},\n",
          JointText(parts_.spine));

    std::vector<std::string> clips;
    for (const ClipPlan& clip : plan_.clips) {
      if (std::string members = ClipText(clip); !members.empty())
        clips.push_back(fmt::format("{}: {{ {} }}", JsonString(clip.clip->name), members));
    }
    const std::vector<JointScale> units = JointUnitsOf(rig_);
    std::vector<std::string> hitboxes;
    for (const Hitbox& hitbox : rig_.info.hitboxes) {
      // A prop keeps the default fit, which stops nothing while a character holds the prop.
      if (hitbox.radius > 0 && !rig_.is_prop)
        hitboxes.push_back(HitboxText(rig_.skeleton(), hitbox, units[hitbox.joint]));
    }
    return text + fmt::format(R"(
  // Every clip can be played, listed or not. The "feet" tracks keep blended gaits in step. To tell game code of a moment,
  // add a track such as {{ "events": [{{ "time": 0.4, "cue": "hit" }}] }}.
  "clips": {},

  // Sockets, hitboxes and ragdoll bodies are in metres along their joints' axes, however the model scales those.
  "shape_units": "metres",
  "hitboxes": {}
}}
)",
                              JsonBlock("{}", clips, 1), JsonBlock("{}", hitboxes, 1));
  }

  // Returns the text of NAME.graph.json.
  std::string GraphText() const {
    std::vector<std::string> parameters;
    if (!plan_.gaits.empty()) {
      // Without an idle, a speed of 0 would freeze the character in mid-stride.
      parameters.push_back(
          fmt::format("// Metres a second.\n    \"speed\": {{ \"type\": \"float\", {}\"min\": 0, \"max\": {:.3g} }}",
                      plan_.idle != nullptr ? "" : fmt::format(R"("default": {:.3g}, )", plan_.gaits.front().speed),
                      plan_.gaits.back().speed));
    }
    if (!rig_.clips.empty()) {
      parameters.push_back(
          fmt::format("// Set `action` to a clip's name, and fire `act`, to play that once.\n    \"action\": {{ "
                      "\"type\": \"id\", \"default\": {} }}",
                      JsonString(actions_.front()->name)));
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
        name_, JsonBlock("{}", parameters, 1),
        rig_.clips.empty() ? R"({ "rest": {} } // The model has no clips.)" : MachineText());
  }

  // Returns the text of NAME.script.json, which makes the character move and then play one clip.
  std::string ScriptText() const {
    std::vector<std::string> commands;
    if (!plan_.gaits.empty())
      commands.push_back(fmt::format(R"({{ "tick": 10, "set": {{ "speed": {:.3g} }} }})", plan_.gaits.front().speed));
    if (!rig_.clips.empty()) commands.emplace_back(R"({ "tick": 60, "set": { "act": true } })");
    return fmt::format(R"({{
  "$schema": "script.schema.json",
  "tick_rate": 30,
  "ticks": 90,
  "joints": [{}],
  "commands": {}
}}
)",
                       JointText(parts_.head != kNoJoint ? parts_.head : plan_.root_joint),
                       JsonBlock("[]", commands, 1));
  }

 private:
  // Returns the joint's name as a JSON string.
  std::string JointText(int joint) const { return JsonString(rig_.skeleton()[joint].name); }

  // Returns the rig file's "animations" member, or a commented-out example if there are no clip files.
  std::string AnimationsText() const {
    if (settings_.animations().empty()) return R"(// "animations": ["anims/*.fbx"])";
    std::vector<std::string> paths(settings_.animations_size());
    std::ranges::transform(settings_.animations(), paths.begin(), JsonString);
    return R"("animations": )" + JsonBlock("[]", paths, 1);
  }

  // Returns the members of a clip's entry in the rig file, or an empty string if it needs no entry.
  std::string ClipText(const ClipPlan& plan) const {
    std::vector<std::string> members;
    if (const auto tidied = settings_.clips().find(plan.clip->name); tidied != settings_.clips().end()) {
      const v1::RigClip& edits = tidied->second;
      if (edits.has_from()) members.push_back(R"("from": )" + JsonString(edits.from()));
      if (edits.start() > 0) members.push_back(fmt::format(R"("start": {})", static_cast<float>(edits.start())));
    }
    if (plan.heading) members.push_back(fmt::format(R"("heading": {:.0f})", *plan.heading));
    if (plan.has_root_motion) {
      members.emplace_back(R"("root_motion": true)");
      if (plan_.is_root_in_body && plan.is_gait) members.emplace_back(R"("steady_root": true)");
      if (plan_.is_root_in_body) members.emplace_back(R"("root_axes": ["x", "z"])");
    } else if (plan.needs_root_track) {
      const double start = plan.clip->loop_start;
      const double end = plan.clip->duration();
      members.push_back(fmt::format(R"("root_track": [{{ "time": {} }}, {{ "time": {}, "position": [0, 0, {:.4g}] }}])",
                                    static_cast<float>(start), static_cast<float>(end), plan.speed * (end - start)));
    } else if (plan.is_gait) {
      members.push_back(fmt::format(R"("ground_speed": {:.3g})", plan.speed));
    }
    if (!plan.footfalls.empty()) {
      // Rounding must not put an event before the start of the loop.
      const double earliest = std::ceil(1000 * plan.clip->loop_start) / 1000;
      std::vector<std::string> events;
      events.reserve(plan.footfalls.size());
      for (const auto [is_left, time, end] : plan.footfalls)
        events.push_back(fmt::format(R"({{ "time": {:.3f}, "end": {:.3f}, "foot": "{}_down" }})",
                                     std::max(time, earliest), end, is_left ? "left" : "right"));
      members.push_back(
          fmt::format(R"("tracks": [{{ "name": "feet", "sync": true, "events": {} }}])", JsonBlock("[]", events, 2)));
    }
    return fmt::to_string(fmt::join(members, ", "));
  }

  // Returns the pose node of the "move" state, which blends the idle and the gaits (walk and run clips) by `speed`. The
  // gaits are synchronized, and play at the rate that matches `speed`. The idle is not synchronized, since its length
  // would slow them. So below the slowest gait, the steps get shorter but keep that gait's rhythm.
  std::string MoveText() const {
    POSECAST_ASSERT(!plan_.gaits.empty() || plan_.idle != nullptr);
    if (plan_.gaits.empty()) return JsonString(plan_.idle->name);
    std::vector<std::string> points;
    points.reserve(plan_.gaits.size());
    for (const auto& [speed, clip] : plan_.gaits)
      points.push_back(fmt::format(R"({{ "at": {:.3g}, "pose": {} }})", speed, JsonString(clip->name)));
    const auto blend = [&](const std::string& pace, int depth) {
      return fmt::format(R"({{ "blend_1d": {{ "by": "speed", "ground_speed": "{}", "points": {} }} }})", pace,
                         JsonBlock("[]", points, depth));
    };
    if (plan_.idle == nullptr) return blend("speed", 3);
    const double slowest = plan_.gaits.front().speed;
    const std::array outer = {fmt::format(R"({{ "at": 0, "pose": {} }})", JsonString(plan_.idle->name)),
                              fmt::format(R"({{ "at": {:.3g}, "pose": {} }})", slowest,
                                          blend(fmt::format("max(speed, {:.3g})", slowest), 4))};
    return fmt::format(R"({{ "blend_1d": {{ "by": "speed", "sync": false, "points": {} }} }})",
                       JsonBlock("[]", outer, 3));
  }

  // Returns a machine that moves by `speed`, and plays any one clip when `act` fires.
  std::string MachineText() const {
    std::vector<std::string> options;
    options.reserve(actions_.size());
    for (const RigClip* clip : actions_)
      options.push_back(fmt::format(R"({{ "is": {0}, "pose": {{ "clip": {{ "name": {0}, "loop": false }} }} }})",
                                    JsonString(clip->name)));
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
                       MoveText(), JsonBlock("[]", options, 3));
  }

  const Rig& rig_;
  const v1::Rig& settings_;
  std::string name_;
  BodyParts parts_;
  Locomotion plan_;
  std::vector<const RigClip*> actions_;  // The clips that the graph can play once.
};

// Adds the files' clips to the model, and lists the files in `settings`. Only errors are reported: warnings will come
// with line numbers when the finished rig is loaded. Returns the origin of each of the model's clips.
std::vector<ClipOrigin> AddClipFiles(std::span<const std::filesystem::path> files, Model& model, v1::Rig& settings,
                                     Diagnostics& diagnostics) {
  // List the model itself too, so that its take is named after its file, as the other files' takes are.
  const auto is_unnamed = [](const ModelClip& clip) { return !clip.joints.empty() && IsDefaultTakeName(clip.name); };
  if (!files.empty() && std::ranges::any_of(model.clips, is_unnamed) &&
      std::ranges::find(files, std::filesystem::path(settings.model())) == files.end())
    settings.add_animations(settings.model());
  for (const std::filesystem::path& file : files) {
    // A shell's wildcard also matches the buffers of glTF files.
    if (!HasSuffix(file, ".bin")) settings.add_animations(file.string());
  }
  Diagnostics found;
  const Source source(settings.model());
  const std::filesystem::path no_rig_file;
  const auto read_any = [](const std::filesystem::path&) { return absl::OkStatus(); };
  ClipAdapter adapter(settings, source, no_rig_file, model, read_any, found);
  std::vector<ClipOrigin> origins = AddAnimations(settings, source, no_rig_file, model, adapter,
                                                  ModelAccess::Around(settings.model()), read_any, found);
  adapter.Report();
  for (const auto& [where, is_error, message] : found.findings()) {
    if (is_error) diagnostics.Error(where, message);
  }
  return origins;
}

}  // namespace

std::optional<GeneratedFiles> GenerateStarter(const std::filesystem::path& model,
                                              std::span<const std::filesystem::path> clip_files,
                                              const std::filesystem::path& folder, Diagnostics& diagnostics) {
  const int errors_before = diagnostics.error_count();
  const Source source(model.string());
  absl::StatusOr<Model> read = ReadModel(model, ModelParts::kAll, ModelAccess::Around(model));
  if (!read.ok()) {
    ReportFileError(model, read.status(), {}, diagnostics);
    return std::nullopt;
  }
  v1::Rig settings;
  settings.set_model(model.string());
  const std::vector<ClipOrigin> origins = AddClipFiles(clip_files, *read, settings, diagnostics);
  if (diagnostics.error_count() > errors_before) return std::nullopt;
  std::shared_ptr<const Rig> rig = BuildRig(*read, settings, source, diagnostics);
  if (rig == nullptr) return std::nullopt;

  TidyClips(*rig, origins, settings);
  if (!settings.clips().empty()) rig = BuildRig(*read, settings, source, diagnostics);
  if (rig == nullptr) return std::nullopt;

  const ScaleAndAxes guess = ScaleAndAxes::Guess(*rig);
  if (guess.scale != 1) settings.set_scale(guess.scale);
  if (!guess.up.empty()) settings.set_up(guess.up);
  if (!guess.forward.empty()) settings.set_forward(guess.forward);
  if (settings.has_scale() || settings.has_up() || settings.has_forward())
    rig = BuildRig(*read, settings, source, diagnostics);
  if (rig == nullptr) return std::nullopt;

  settings.set_model(RelativePath(folder, model));
  for (std::string& file : *settings.mutable_animations()) file = RelativePath(folder, file);
  const std::string name = SafeFileName(model.stem().string());
  const StarterWriter writer(*rig, settings, name);
  return GeneratedFiles{{name + ".rig.json", writer.RigText()},
                        {name + ".graph.json", writer.GraphText()},
                        {name + ".script.json", writer.ScriptText()}};
}

}  // namespace posecast::authoring
