// Checks that each default which graph.proto and rig.proto declare is the one that the runtime really uses.

#include <map>
#include <set>
#include <string>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "posecast/json/message_reader.h"
#include "posecast/v1/authoring.pb.h"
#include "posecast/v1/graph.pb.h"
#include "posecast/v1/rig.pb.h"
#include "support/graphs/test_character.h"
#include "support/models/bodies.h"

namespace posecast::test {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;

// A graph and a rig for the puppet in which one field matters. `@` marks where that field is written, and must be
// followed by a member of the same object or by its closing brace.
struct DefaultExample {
  std::string other_value;  // A value that is not the default, to show that the example is sensitive to the field.
  std::string graph;
  std::string rig;
  std::map<std::string, std::string> models;  // More files for the rig, of which puppet.glb replaces the puppet.
};

DefaultExample NodeExample(const std::string& other_value, const std::string& node) {
  return {other_value, R"("pose": )" + node, ""};
}

DefaultExample RigExample(const std::string& other_value, const std::string& members) {
  return {other_value, R"("pose": "Travel")", members};
}

// Returns an example in which a clip whose hands meet is retargeted to a person with broader shoulders.
DefaultExample ClaspExample() {
  FigureWriter source = FigureWriter::Person();
  source.AddClip("Clasp", 1, Clasp());
  FigureWriter broad = FigureWriter::Person();
  broad["upper_arm_l"].offset.x = 0.35f;
  return {"true",
          R"("pose": "Clasp")",
          R"("animations": "clasp.gltf", "retarget": [{@}])",
          {{"puppet.glb", broad.Gltf()}, {"clasp.gltf", source.Gltf()}}};
}

// Returns the examples for the nodes that warp, lock feet and aim. In each, Travel has the window "go".
std::map<std::string, DefaultExample> ExamplesOfMoves() {
  const auto example = [](const std::string& other_value, const std::string& node) {
    return DefaultExample{other_value, R"("pose": )" + node,
                          R"("sockets": {"muzzle": {"joint": "hand"}}, "clips": {"Turn": {"root_motion": true},
        "Travel": {"root_motion": true, "tracks": [{"events": [{"time": 0.1, "end": 0.8, "id": "go"}]}]}})"};
  };
  const auto aim = [](const std::string& target) {
    return R"({"aim": {@ "pose": "A", "socket": "muzzle", "chain": ["spine"], "target": ")" + target + "\"}}";
  };
  const std::string warp = R"j({"warp": {@ "pose": "Travel", "window": "go", "to": "vec(random(), 1, -3)"}})j";
  const auto lock = [](const std::string& pose) {
    return R"({"foot_lock": {@ "hips": "hips", "feet": [{"joint": "foot_l", "during": "go"}], "pose": )" + pose + "}}";
  };
  const std::string travelling = lock(R"("Travel")");
  const std::string turning =
      lock(R"({"clip": {"name": "Turn", "speed": 2, "events": [{"name": "go", "time": 0.01, "end": 0.99}]}})");
  const auto stride = [](const std::string& velocity) {
    return R"({"stride": {@ "pose": "Travel", "hips": "hips", "feet": ["foot_l"], "velocity": ")" + velocity + "\"}}";
  };
  const std::string striding = R"j({"stride": {@ "hips": "hips", "feet": ["foot_l"], "velocity": "vec(0, 0, 9)", "pose":
      {"transform": {"pose": "Travel", "joint": "thigh_l", "rotation": "vec(-55, 0, 0)"}}}})j";
  return {
      {"AimNode.weight", example("0.5", aim("vec(9, 1, 9)"))},
      {"AimNode.forward", example("[1, 0, 0]", aim("vec(9, 1, 9)"))},
      {"AimNode.max_yaw", example("89", aim("vec(9, 1, -3)"))},
      {"AimNode.max_pitch", example("79", aim("vec(0, 90, 9)"))},
      {"WarpNode.stop_short", example("0.5", warp)},
      {"WarpNode.follow", example("false", warp)},
      {"WarpNode.axes", example(R"("xz")", warp)},
      {"WarpNode.max_turn", example("100", warp)},
      {"FootLockNode.weight", example("0.5", travelling)},
      {"FootLockNode.release", example("0.3", travelling)},
      {"FootLockNode.max_distance", example("0.4", travelling)},
      {"FootLockNode.max_drop", example("0.01", travelling)},
      {"FootLockNode.max_turn", example("59", turning)},
      {"FootLockNode.Foot.when",
       example(
           "true",
           R"({"foot_lock": {"hips": "hips", "pose": "Travel", "feet": [{@ "joint": "foot_l", "during": "go"}]}})")},
      {"StrideNode.weight", example("0.5", stride("vec(1, 0, 2)"))},
      {"StrideNode.min_scale", example("0.6", stride("vec(0, 0, 0.5)"))},
      {"StrideNode.max_scale", example("1.6", stride("vec(0, 0, 9)"))},
      {"StrideNode.max_turn", example("91", stride("vec(1, 0, -2)"))},
      {"StrideNode.max_drop", example("0.01", striding)},
  };
}

// Returns the example for each other field that has a `default_json`, by the field's name in the package.
std::map<std::string, DefaultExample> DefaultExamples() {
  const std::string travels = R"("clips": {"Travel": {"root_motion": true}})";
  const std::string clip = R"({"clip": {@ "name": "A"}})";
  const std::string blend = R"({"blend": {@ "by": 0.5, "from": "A", "to": "B"}})";
  const std::string blend_1d =
      R"({"blend_1d": {@ "by": 0.5, "points": [{"at": 0, "pose": "A"}, {"at": 1, "pose": "B"}]}})";
  const std::string blend_2d = R"({"blend_2d": {@ "x": 0.3, "y": 0.3, "points": [
      {"at": [0, 0], "pose": "A"}, {"at": [1, 0], "pose": "B"}, {"at": [0, 1], "pose": "C"}]}})";
  const std::string layer = R"({"layers": {"base": "Twist", "layers": [{@ "pose": "Nod", "mask": "neck"}]}})";
  const std::string neck_mask = R"("masks": {"neck": {"neck": 1}})";
  const std::string transition =
      R"({"machine": {"initial": "a", "states": {"a": {"pose": "A"}, "b": {"pose": "Travel"}},
      "transitions": [{@ "from": "a", "to": "b", "duration": 1}]}})";
  const std::string feet = R"({"feet": {@ "pose": "A", "hips": "hips", "feet": [{"joint": "foot_l", "height": 0.9}]}})";
  // The target is further round, and further up, than the limits let the head turn.
  const std::string look_at =
      R"json({"look_at": {@ "pose": "A", "target": "vec(1, 6, -0.5)", "chain": ["neck", "head"]}})json";
  const std::string transform =
      R"json({"transform": {@ "pose": "Twist", "joint": "neck", "translation": "vec(1, 0, 0)"}})json";
  return {
      {"Graph.event_delivery",
       {R"("weighted")", R"(@ "pose": {"blend": {"by": 0.3, "from": "A", "to": "B"}})",
        R"("clips": {"B": {"tracks": [{"events": [{"time": 0.5, "cue": "step"}]}]}})"}},
      {"SyncGroup.speed",
       {"2", R"("sync_groups": {"g": {@}}, "pose": {"clip": {"name": "A"}, "sync_group": "g"})", ""}},
      {"ClipNode.loop", NodeExample("false", clip)},
      {"ClipNode.speed", NodeExample("2", clip)},
      {"ClipNode.reverse", NodeExample("true", clip)},
      {"ClipNode.motion_scale", {"2", R"("pose": {"clip": {@ "name": "Travel"}})", travels}},
      {"StillNode.time", NodeExample("0.5", R"({"still": {@ "clip": "A"}})")},
      {"BlendNode.sync", NodeExample("false", blend)},
      {"BlendNode.speed", NodeExample("2", blend)},
      {"Blend1dNode.sync", NodeExample("false", blend_1d)},
      {"Blend1dNode.speed", NodeExample("2", blend_1d)},
      {"Blend2dNode.sync", NodeExample("false", blend_2d)},
      {"Blend2dNode.speed", NodeExample("2", blend_2d)},
      {"SelectNode.Option.when", NodeExample("false", R"({"select": {"options": [{@ "pose": "A"}, {"pose": "B"}]}})")},
      // The state starts again on every tick, and draws again each time.
      {"SelectNode.Option.chance", NodeExample("1.5", R"({"machine": {"initial": "a",
          "states": {"a": {"pose": {"select": {"options": [{@ "pose": "A"}, {"pose": "B", "chance": 1}]}}}},
          "transitions": [{"from": "*", "to": "a", "to_self": true}]}})")},
      {"Layer.weight", {"0.5", R"("pose": )" + layer, neck_mask}},
      {"Layer.space", {R"("model")", R"("pose": )" + layer, neck_mask}},
      {"MachineNode.name", NodeExample(R"("other")", R"({"machine": {@ "initial": "a", "states": {"a": {}}}})")},
      {"MachineNode.Entry.when", NodeExample("false", R"({"machine": {"initial": "a", "entry": [{@ "to": "b"}],
          "states": {"a": {"pose": "A"}, "b": {"pose": "B"}}}})")},
      {"Transition.when", NodeExample("false", transition)},
      {"Transition.ease", NodeExample(R"("in")", transition)},
      {"Transition.fade_kind", NodeExample(R"("inertial")", transition)},
      {"Transition.root_motion", {R"("target")", R"("pose": )" + transition, travels}},
      {"TwoBoneIkNode.weight",
       NodeExample("0.5",
                   R"json({"two_bone_ik": {@ "pose": "A", "joint": "foot_l", "target": "vec(0, 0.5, 0)"}})json")},
      {"FeetNode.weight", NodeExample("0.5", feet)},
      {"FeetNode.space", NodeExample(R"("world")", feet)},
      {"FeetNode.max_height", NodeExample("0.6", feet)},
      {"FeetNode.Foot.weight",
       NodeExample("0.5",
                   R"({"feet": {"pose": "A", "hips": "hips", "feet": [{@ "joint": "foot_l", "height": 0.2}]}})")},
      {"LookAtNode.weight", NodeExample("0.5", look_at)},
      {"LookAtNode.forward", NodeExample("[1, 0, 0]", look_at)},
      {"LookAtNode.max_yaw", NodeExample("91", look_at)},
      {"LookAtNode.max_pitch", NodeExample("61", look_at)},
      {"LookAtNode.Link.weight", NodeExample("2", R"json({"look_at": {"pose": "A", "target": "vec(1, 1, 1)",
          "chain": [{@ "joint": "neck"}, {"joint": "head", "weight": 1}]}})json")},
      {"TransformNode.space", NodeExample(R"("model")", transform)},
      {"TransformNode.weight", NodeExample("0.5", transform)},
      // With a heading, Travel moves the root along both X and Z.
      {"Rig.root_axes",
       {R"(["x", "z"])", R"("pose": {"blend": {"by": 0.5, "from": "Travel", "to": "Turn"}})",
        R"(@ "clips": {"Travel": {"root_motion": true, "heading": 45}, "Turn": {"root_motion": true}})"}},
      {"MorphsNode.weight",
       {"0.5", R"("pose": {"morphs": {@ "pose": "Stare", "set": {"blink": 1}}})", "", {{"puppet.glb", FaceGltf()}}}},
      {"RetargetRule.hands_together", ClaspExample()},
      {"Rig.scale", RigExample("2", "@")},
      {"Rig.up", RigExample(R"("+z")", "@")},
      {"Rig.forward", RigExample(R"("-z")", "@")},
      {"Rig.handedness", RigExample(R"("left")", "@")},
      {"Socket.reach", RigExample("2", R"("sockets": {"grip": {@ "joint": "hand"}})")},
      {"RigRagdoll.mass", RigExample("80", R"("ragdoll": {@})")},
  };
}

// Plays an example with the field set to `value`, or left out if that is empty. Returns all that can be observed of it.
std::string BehaviourWith(const DefaultExample& example, const FieldDescriptor& field, const std::string& value) {
  const std::string member = value.empty() ? "" : absl::StrCat("\"", JsonKeyOf(field), "\": ", value, ",");
  const PuppetFolder folder(absl::StrReplaceAll(example.graph, {{"@", member}}),
                            absl::StrReplaceAll(example.rig, {{"@", member}}));
  for (const auto& [name, bytes] : example.models) folder.Write(name, bytes);
  TestCharacter actor(folder);
  // Off the ground, so that world space differs from character space.
  actor.Send(Place{.placement = {.position = {0, 0.7, 0}}});

  const Rig& rig = actor.world().rig(actor.id());
  std::string seen = fmt::format("reaches {}, masses", fmt::join(rig.socket_reaches, " "));
  for (const RagdollBody& body : rig.ragdoll) seen += fmt::format(" {}", body.mass);
  for (int tick = 0; tick < 60; ++tick) {
    const glm::dvec3 position = actor.Step().placement().position;
    seen += fmt::format("\n{} {} at {} {} {}:", actor.State(), actor.TakeEvents(), position.x, position.y, position.z);
    for (const auto& [name, weight] : actor.Get().morphs) seen += fmt::format(" {} {}", name, weight);
    for (const Transform& joint : actor.Pose()) {
      const auto& at = joint.translation;
      const auto& turn = joint.rotation;
      seen += fmt::format(" {} {} {} {} {} {} {}", at.x, at.y, at.z, turn.x, turn.y, turn.z, turn.w);
    }
  }
  return seen;
}

// Returns the fields that have a `default_json` in graph and rig files, by their names in the package.
std::map<std::string, const FieldDescriptor*> FieldsWithDefaults() {
  std::map<std::string, const FieldDescriptor*> fields;
  std::set<const Descriptor*> seen;
  std::vector<const Descriptor*> pending = {v1::Graph::descriptor(), v1::Rig::descriptor()};
  while (!pending.empty()) {
    const Descriptor* type = pending.back();
    pending.pop_back();
    if (!seen.insert(type).second) continue;
    for (int i = 0; i < type->field_count(); ++i) {
      const FieldDescriptor* field = type->field(i);
      if (field->message_type() != nullptr) pending.push_back(field->message_type());
      if (field->options().HasExtension(v1::default_json))
        fields.emplace(field->full_name().substr(type->file()->package().size() + 1), field);
    }
  }
  return fields;
}

TEST(Defaults, WritingADeclaredDefaultIsTheSameAsLeavingTheFieldOut) {
  std::map<std::string, DefaultExample> examples = DefaultExamples();
  examples.merge(ExamplesOfMoves());
  const std::map<std::string, const FieldDescriptor*> fields = FieldsWithDefaults();
  EXPECT_EQ(fields.size(), examples.size());
  for (const auto& [name, field] : fields) {
    SCOPED_TRACE(name);
    ASSERT_TRUE(examples.contains(name)) << "a field with a default needs an example in DefaultExamples";
    const DefaultExample& example = examples.at(name);
    const std::string left_out = BehaviourWith(example, *field, "");
    EXPECT_TRUE(BehaviourWith(example, *field, field->options().GetExtension(v1::default_json)) == left_out);
    EXPECT_FALSE(BehaviourWith(example, *field, example.other_value) == left_out) << "the example ignores the field";
  }
}

TEST(Defaults, AClipWithATimeDoesNotLoop) {
  const FieldDescriptor& loop = *v1::ClipNode::descriptor()->FindFieldByName("loop");
  for (const auto& [name, field] : FieldsWithDefaults())
    EXPECT_EQ(field->options().HasExtension(v1::default_false_with), field == &loop) << name << " needs a test";
  const std::string& other_field = loop.options().GetExtension(v1::default_false_with);
  const DefaultExample driven = NodeExample("", R"({"clip": {@ "name": "A", ")" + other_field + R"(": 1.5}})");
  EXPECT_TRUE(BehaviourWith(driven, loop, "") == BehaviourWith(driven, loop, "false"));
  EXPECT_FALSE(BehaviourWith(driven, loop, "") == BehaviourWith(driven, loop, "true"));
}

}  // namespace
}  // namespace posecast::test
