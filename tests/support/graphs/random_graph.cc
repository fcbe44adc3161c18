#include "support/graphs/random_graph.h"

#include <fmt/format.h>

namespace posecast::test {

std::string RandomGraphs::ClipName() { return OneOf({"A", "B", "C", "D", "Travel", "Turn", "Bend", "Twist", "Nod"}); }

std::string RandomGraphs::Rig() {
  std::vector<std::string> clips;
  for (const auto& [name, duration] : {std::pair{"A", 1.0}, {"B", 2.0}, {"C", 0.5}, {"Travel", 1.0}, {"Turn", 1.0}}) {
    std::vector<double> times(7);
    for (double& time : times) time = Between(0, duration);
    clips.push_back(fmt::format(R"("{}": {{"root_motion": true, "tracks": [
      {{"sync": true, "events": [{{"time": {}, "foot": "left_down"}}, {{"time": {}, "foot": "right_down"}}]}},
      {{"events": [{{"time": {}, "cue": "tap"}}, {{"time": {}, "end": {}, "cue": "hold"}}, {{"time": {}, "end": {}, "id": "open"}}]}}]}})",
                                name, times[0] * 0.4, duration / 2 + times[1] * 0.4, times[2], times[3], times[4],
                                times[5], times[6]));
  }
  return fmt::format(
      R"("masks": {{"upper": {{"spine": 1}}, "legs": {{"hips": 0.5}}}}, "sockets": {{"grip": {{"joint": "hand"}}, "tip": {{"joint": "hand", "position": [2, 0, 0]}}}}, "clips": {{{}}})",
      fmt::join(clips, ", "));
}

void RandomGraphs::WriteGraphs(const PuppetFolder& folder) {
  folder.Write("item.graph.json", Graph(false));
  folder.Write("main.graph.json", Graph(true));
}

std::string RandomGraphs::Graph(bool is_main) {
  is_main_ = is_main;
  machines_ = slots_ = 0;
  return build::Graph("puppet.rig.json")
      .Parameter("x", ParameterType::kFloat)
      .Parameter("on", ParameterType::kBool)
      .Parameter("go", ParameterType::kTrigger)
      .Parameter("aim", ParameterType::kTarget)
      .Value("smooth", "spring(x, 2, 0.5)")
      .SyncGroup("gait")
      .EventDelivery(OneOf({"dominant", "majority", "weighted"}))
      .Pose(Machine(is_main ? 4 : 2))
      .ToJson();
}

std::string RandomGraphs::Number() {
  return OneOf({"x", "smooth", "0.5", "1", "1 - x", "approach(x, 3)", "latch(random())", "on ? x : 0"});
}

std::string RandomGraphs::Condition() {
  return OneOf(
      {"go", "on", "finished", "x > 0.5 && !on", "event('open')", "state_time > 0.3", "foot('left_down', 'all')"});
}

build::Pose RandomGraphs::Pose(int depth) {
  switch (depth == 0 ? 0 : Below(9)) {
    case 0:
      return Leaf();
    case 1:
    case 2:
      return Blend(depth - 1);
    case 3:
      return Layers(depth - 1);
    case 4:
      return Machine(depth - 1);
    case 5:
      return Procedural(depth - 1);
    case 6:
      return Locomotion(depth - 1);
    case 7: {
      const build::Pose first = Pose(depth - 1);
      return build::Select()
          .Option(build::Option(first).When("on"))
          .Option(build::Option(Leaf()).Chance(1))
          .Tag("selected");
    }
    default:
      if (!is_main_) return Leaf();
      const std::string name = fmt::format("slot{}", slots_++);
      if (Maybe()) return build::ChildGraph("item.graph.json").Name(name);
      return build::Slot(name).Inherit().Fallback(Leaf());
  }
}

build::Pose RandomGraphs::Leaf() {
  const std::string name = ClipName();
  switch (Below(7)) {
    case 0:
      return build::Still(name, Number());
    case 1:
      return build::Clip(name).Time(Number()).Loop(Maybe());
    case 2:
      return build::Clip(name).SyncGroup("gait");
    case 3:
      return build::Clip(name).Speed(Number()).Reverse("on").Event("part", 0.4, 0.1);
    case 4:
      return Maybe() ? build::Clip("Travel").DistanceTo(Number()) : build::Clip("Travel").DistanceFrom(Number());
    default:
      return build::Clip(name).Loop(Below(3) > 0);
  }
}

build::Pose RandomGraphs::Blend(int depth) {
  if (Maybe()) {
    build::Blend1d blend(Number());
    for (int point = 0; point < 3; ++point) blend.Point(point / 2.0, Pose(depth));
    return blend.Sync(Below(4) > 0);
  }
  build::Blend2d blend(Number(), "smooth");
  for (const auto& [x, y] : {std::pair{0, 0}, {1, 0}, {0, 2}}) blend.Point(x, y, Pose(depth));
  return blend;
}

build::Pose RandomGraphs::Layers(int depth) {
  build::Layers layers(Pose(depth));
  build::Layer layer("top", Pose(depth));
  layer.Weight(Number());
  if (Maybe()) layer.Mask(build::Mask::Blended("upper", "legs", Number()));
  if (Maybe()) layer.Additive(ClipName());
  if (Maybe()) layer.InModelSpace();
  if (Maybe()) layer.RootMotion();
  if (Maybe()) layer.Sync();
  return layers.Layer(layer);
}

build::Pose RandomGraphs::Machine(int depth) {
  const std::vector<std::string> states = {"a", "b", "c"};
  build::Machine machine("a");
  machine.Name(fmt::format("machine{}", machines_++));
  for (const std::string& name : states) {
    build::State state = Below(5) == 0 ? build::State() : build::State(Pose(depth));
    machine.State(name, state.Tag("in_" + name).Repeating("again", 0.2));
    build::Transition transition(name, OneOf({"a", "b", "c", "exit"}));
    transition.When(Condition()).Duration(Between(0.1, 0.6)).Ease(OneOf({"linear", "in_out"}));
    Maybe() ? transition.Sync() : transition.Offset(Between(0, 1));
    if (Maybe()) transition.Early();
    if (Below(3) == 0) transition.Inertial();
    if (Maybe()) transition.TargetTakesRootMotion();
    machine.Transition(transition);
  }
  return machine;
}

build::Pose RandomGraphs::Procedural(int depth) {
  const build::Pose pose = Pose(depth);
  const std::string weight = Number();
  switch (Below(5)) {
    case 0:
      return build::TwoBoneIk(pose, "hand", "aim").Pole("vec(1, 0, -1)").Weight(weight);
    case 1:
      return build::LookAt(pose, "aim").Joint("spine").Joint("head").Weight(weight);
    case 2:
      return build::Feet(pose, "hips")
          .Foot(build::Foot("foot_l", "x"))
          .Foot(build::Foot("foot_r", -0.1).Normal("vec(x, 1, 0)"))
          .Weight(weight);
    case 3:
      return build::Aim(pose, "grip", "aim").Joint("spine").Joint("arm").Forward({1, 0, 0}).Weight(weight);
    default:
      return build::TransformJoint(pose, "arm")
          .Rotation("vec(90 * x, 20, 0)")
          .Scale("1 + x")
          .InModelSpace()
          .Weight(weight);
  }
}

// These nodes need a clip that travels and has a window, so Travel is blended into their pose.
build::Pose RandomGraphs::Locomotion(int depth) {
  const build::Pose other = Pose(depth);
  const build::Pose pose = build::Blend(other, build::Clip("Travel").Event("stance", 0.1, 0.7), Number());
  const std::string number = Number();
  switch (Below(3)) {
    case 0: {
      build::Warp warp(pose, "stance", "aim");
      if (Maybe()) warp.Socket("grip").Follow(false).MaxStretch(1);
      if (Maybe()) warp.Axes("xz").MaxTurn(45);
      return warp.Face(Maybe()).StopShort(number);
    }
    case 1:
      return build::FootLock(pose, "hips")
          .Foot(build::LockedFoot("foot_l").During("stance"))
          .Foot(build::LockedFoot("foot_r").When("on"))
          .Weight(number);
    default:
      return build::Stride(pose, "hips", "vec(x, 0, 2 * smooth)")
          .Foot(build::SteppingFoot("foot_l"))
          .Foot(build::SteppingFoot("foot_r"))
          .Weight(number);
  }
}

Command RandomGraphs::Input() {
  switch (Below(5)) {
    case 0:
      return SetParameter{"x", Between(-0.2, 1.2)};
    case 1:
      return SetParameter{"on", Maybe()};
    case 2:
      return SetParameter{"go", true};
    case 3:
      return SetParameter{"aim", glm::dvec3{Between(-1, 1), Between(0, 2), Between(-1, 1)}};
    default:
      return SetRate{Between(0, 3)};
  }
}

Command RandomGraphs::Interruption() {
  const double duration = Between(0.1, 0.6);
  const std::string slot = fmt::format("slot{}", Below(3));
  const FadeKind fade = Below(3) == 0 ? FadeKind::kInertial : FadeKind::kCross;
  switch (Below(12)) {
    case 0:
      return ChangeGraph{OneOf({"main", "main", "main", "item"}), "", duration, "", fade};
    case 1:
      return Detach{slot, duration, fade};
    case 2:
    case 3:
    case 4:
      return Attach{slot, "item", true, duration, "", fade};
    default:
      return Play{fmt::format("machine{}", Below(3)), OneOf({"a", "b", "c"}), duration, fade};
  }
}

}  // namespace posecast::test
