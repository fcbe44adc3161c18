#include <cmath>
#include <set>

#include <gmock/gmock.h>
#include <google/protobuf/util/message_differencer.h>

#include "posecast/builder/graph.h"
#include "posecast/import/message_file.h"
#include "posecast/v1/graph.pb.h"

namespace posecast::build {
namespace {

using testing::IsEmpty;
using enum ParameterType;

v1::Graph Parsed(const std::string& json) {
  Diagnostics diagnostics;
  v1::Graph graph;
  if (!ReadMessage(json, "built", graph, diagnostics)) throw std::invalid_argument(diagnostics.status().ToString());
  return graph;
}

TEST(Builder, MakesTheSameGraphAsItsFile) {
  const std::string built =
      Graph("hero.rig.json")
          .Parameter("speed", Parameter(kFloat).Default(0.5))
          .Pose(Machine("idle")
                    .State("idle", "Idle")
                    .State("move", State(Blend1d("speed").Point(1.4, Clip("Walk").Speed(2).Id("walk"))).Tag("moving"))
                    .Transition(Transition("idle", "move").When("speed > 0").Duration(0.2)))
          .ToJson();
  const std::string written = R"({"rig": "hero.rig.json", "parameters": {"speed": {"type": "float", "default": 0.5}},
    "pose": {"machine": {"initial": "idle", "transitions": [{"from": "idle", "to": "move", "when": "speed > 0", "duration": 0.2}], "states": {"idle": {"pose": "Idle"},
      "move": {"tags": ["moving"], "pose": {"blend_1d": {"by": "speed", "points": [{"at": 1.4, "pose": {"id": "walk", "clip": {"name": "Walk", "speed": 2}}}]}}}}}}})";
  EXPECT_TRUE(google::protobuf::util::MessageDifferencer::Equals(Parsed(built), Parsed(written))) << built;
}

TEST(Builder, KeepsTextAsTextAndDoesNotHideANan) {
  const std::string name = "a\"}, \"b\n";
  EXPECT_EQ(Parsed(Graph("r").Pose(name).ToJson()).pose().clip().name(), name);
  EXPECT_THROW(Parsed(Graph("r").Pose(Machine("a").Transition(Transition("a", "a").Duration(std::nan("")))).ToJson()),
               std::invalid_argument);
}

Pose EveryBlend() {
  const auto paced = [](auto blend) { return Blend(blend.Sync(true).Speed(1), blend, 0); };
  Select all;
  const auto add = [&](auto blend) {
    all.Option(Option(paced(decltype(blend)(blend).Duration(1))))
        .Option(Option(blend.GroundSpeed(1)).Is("a").When(true).Chance(1));
  };
  add(Blend(Clip("A").Duration(1).Speed(1).Loop(false).Reverse().MotionScale(1).Event("e", 0, 1),
            Clip("A").GroundSpeed(1), 0));
  add(Blend1d(0)
          .Point(0, Clip("A").Time(0))
          .Point(1, Clip("A").DistanceTo(1).Mark("m"))
          .Point(2, Clip("A").DistanceFrom(1)));
  add(Blend2d(0, 0).Point(0, 0, Still("A")));
  return all.By("'a'").AvoidRepeats();
}

Pose EveryProcedure() {
  const Pose ik = TwoBoneIk(Rest(), "hand", "aim").Bends("arm", "forearm").Pole("aim").Weight(1);
  const Pose feet = Feet(ik, "hips")
                        .Foot(Foot("foot", 0).Bends("thigh", "shin").Normal("up").Weight(1))
                        .InWorldSpace()
                        .MaxHeight(1)
                        .Weight(1);
  const Pose look = LookAt(feet, "aim").Joint("head").Forward({0, 0, 1}).Limits(1, 1).Weight(1);
  const Pose aim = Aim(look, "muzzle", "aim")
                       .Joint("spine")
                       .Forward({0, 0, 1})
                       .Limits(1, 1)
                       .Grip(Grip("hand").Bends("arm", "forearm").Socket("grip"))
                       .Weight(1);
  const Pose stride = Stride(aim, "hips", "up")
                          .Foot(SteppingFoot("foot").Bends("thigh", "shin").Contact("toe"))
                          .Spine("spine")
                          .ScaleRange(1, 1)
                          .MaxTurn(1)
                          .MaxDrop(1)
                          .Weight(1);
  const Pose lock = FootLock(stride, "hips")
                        .Foot(LockedFoot("foot").Bends("thigh", "shin").Contact("toe").During("w").When(true))
                        .Release(1)
                        .MaxDistance(1)
                        .MaxTurn(1)
                        .MaxDrop(1)
                        .Weight(1);
  const Pose warp = Warp(lock, "w", "aim")
                        .Face()
                        .Facing("up")
                        .StopShort(1)
                        .Follow(false)
                        .Axes("xz")
                        .MaxStretch(1)
                        .MaxTurn(1)
                        .Socket("s");
  return TransformJoint(warp, "head").Translation("up").Rotation("up").Scale(1).InModelSpace().Replace().Weight(1);
}

Pose EveryState() {
  return Machine("a")
      .Name("m")
      .Entry("a", true)
      .State("a", State(EveryProcedure())
                      .OnEnter("e")
                      .OnSettle("e")
                      .OnExit("e")
                      .Tag("t")
                      .Timed("e", 1)
                      .Repeating("e", 1)
                      .External()
                      .Final())
      .Transition(Transition("*", "a")
                      .Except("a")
                      .When(true)
                      .ExitTime(1)
                      .Duration(1)
                      .Offset(1)
                      .ToSelf()
                      .Mute()
                      .Ease("in")
                      .Early()
                      .Inertial()
                      .TargetTakesRootMotion())
      .Transition(Transition("a", "a").DurationFraction(1).Sync());
}

using Fields = std::set<std::string>;

void AddDeclared(const google::protobuf::Descriptor& type, Fields& fields) {
  for (int i = 0; i < type.field_count() && type.file()->package() == "posecast.v1"; ++i) {
    const google::protobuf::FieldDescriptor& field = *type.field(i);
    if (fields.emplace(field.full_name()).second && field.message_type() != nullptr)
      AddDeclared(*field.message_type(), fields);
  }
}

void RemoveSet(const google::protobuf::Message& message, Fields& fields) {
  const google::protobuf::Reflection& reflection = *message.GetReflection();
  std::vector<const google::protobuf::FieldDescriptor*> set;
  reflection.ListFields(message, &set);
  for (const auto* field : set) {
    fields.erase(std::string(field->full_name()));
    if (field->message_type() == nullptr) continue;
    if (!field->is_repeated()) RemoveSet(reflection.GetMessage(message, field), fields);
    for (int i = 0; field->is_repeated() && i < reflection.FieldSize(message, field); ++i)
      RemoveSet(reflection.GetRepeatedMessage(message, field, i), fields);
  }
}

TEST(Builder, CanSetEveryFieldOfTheSchema) {
  const Pose reused = Slot("s").Inherit().Fallback(
      ChildGraph("c").Name("n").Variation("v").Fallback(UseGroup("g").Name("n").Input("x", 1).PoseInput("p", "A")));
  const Pose root = Layers(EveryBlend())
                        .Id("i")
                        .Value("v", 1)
                        .Tag("t")
                        .SyncGroup("g")
                        .Layer(Layer("l", EveryState())
                                   .Weight(1)
                                   .Mask(Mask::Blended("m", Mask::Chosen("'m'"), 0))
                                   .Additive("A", 1)
                                   .InModelSpace()
                                   .Sync()
                                   .IgnoreEvents()
                                   .RootMotion())
                        .Layer(Layer("k", Morphs(reused).SetWeight("blink", 1).Additive().Weight(1)));
  const std::string json = Graph("r")
                               .Parameter("p", Parameter(kTrigger).Default(true).Range(0, 1).Lifetime(1))
                               .Value("v", 1)
                               .Mask("m", {{"spine", 1}})
                               .SyncGroup("g", SyncGroup().Speed(1).Duration(1))
                               .SyncGroup("h", SyncGroup().GroundSpeed(1))
                               .Group("g", Group(Input("p")).Input("x", kFloat, 1).PoseInput("p"))
                               .Variation("v", Variation().Parent("w").Rig("other").Node("i", Clip()))
                               .EventDelivery("weighted")
                               .Pose(root)
                               .ToJson();

  Fields unset;
  AddDeclared(*v1::Graph::descriptor(), unset);
  ASSERT_GT(unset.size(), 150);
  RemoveSet(Parsed(json), unset);
  EXPECT_THAT(unset, IsEmpty());
}

}  // namespace
}  // namespace posecast::build
