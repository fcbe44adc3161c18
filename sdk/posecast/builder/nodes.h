// A builder for each kind of node. Its calls set the fields of the same names, which docs/nodes.md explains.
#pragma once

#include <string>
#include <vector>

#include "posecast/builder/part.h"

namespace posecast::build {

// What any node may have.
template <typename Self>
class Node : public Builder<Self> {
 public:
  Self& Id(const std::string& id) { return this->With({"id"}, id); }
  Self& Value(const std::string& name, const Expression& value) { return this->With({"values", name}, value); }
  Self& Tag(const std::string& name) { return this->WithMore({"tags"}, name); }
  Self& SyncGroup(const std::string& name) { return this->With({"sync_group"}, name); }

 protected:
  explicit Node(std::string_view kind) : kind_(kind) { this->Set({kind}, {}); }

  Self& Field(std::string_view key, const Part& value) { return this->With({kind_, key}, value); }
  Self& Member(std::string_view key, std::string_view name, const Part& value) {
    return this->With({kind_, key, name}, value);
  }
  Self& Element(std::string_view key, const Part& element) { return this->WithMore({kind_, key}, element); }

 private:
  std::string_view kind_;
};

template <typename Self>
class PacedNode : public Node<Self> {
 public:
  Self& Speed(const Expression& speed) { return this->Field("speed", speed); }
  Self& Duration(const Expression& seconds) { return this->Field("duration", seconds); }
  Self& GroundSpeed(const Expression& speed) { return this->Field("ground_speed", speed); }

 protected:
  using Node<Self>::Node;
};

class Clip : public PacedNode<Clip> {
 public:
  // For a variation that leaves the clip as it is.
  Clip() : PacedNode("clip") {}
  explicit Clip(const std::string& name) : Clip() { Field("name", name); }

  Clip& Loop(bool loops) { return Field("loop", loops); }
  Clip& Reverse(const Expression& reverses = true) { return Field("reverse", reverses); }
  Clip& Time(const Expression& seconds) { return Field("time", seconds); }
  Clip& MotionScale(const Expression& scale) { return Field("motion_scale", scale); }
  Clip& Event(const std::string& name, double time) {
    return Element("events", Object({{"name", name}, {"time", time}}));
  }
  Clip& Event(const std::string& name, double time, double end) {
    return Element("events", Object({{"name", name}, {"time", time}, {"end", end}}));
  }
};

class Still : public Node<Still> {
 public:
  explicit Still(const std::string& clip, const Expression& time = 0) : Node("still") {
    Field("clip", clip).Field("time", time);
  }
};

class Rest : public Node<Rest> {
 public:
  Rest() : Node("rest") {}
};

class Blend : public PacedNode<Blend> {
 public:
  Blend(const Pose& from, const Pose& to, const Expression& by) : PacedNode("blend") {
    Field("from", from).Field("to", to).Field("by", by);
  }

  Blend& Sync(bool syncs) { return Field("sync", syncs); }
};

class Blend1d : public PacedNode<Blend1d> {
 public:
  explicit Blend1d(const Expression& by) : PacedNode("blend_1d") { Field("by", by); }

  Blend1d& Point(double at, const Pose& pose) { return Element("points", Object({{"at", at}, {"pose", pose}})); }
  Blend1d& Sync(bool syncs) { return Field("sync", syncs); }
};

class Blend2d : public PacedNode<Blend2d> {
 public:
  Blend2d(const Expression& x, const Expression& y) : PacedNode("blend_2d") { Field("x", x).Field("y", y); }

  Blend2d& Point(double x, double y, const Pose& pose) {
    return Element("points", Object({{"at", List({x, y})}, {"pose", pose}}));
  }
  Blend2d& Sync(bool syncs) { return Field("sync", syncs); }
};

class Option : public Builder<Option> {
 public:
  explicit Option(const Pose& pose) { Set({"pose"}, pose); }

  Option& Is(const std::string& id) { return WithMore({"is"}, id); }
  Option& When(const Expression& condition) { return With({"when"}, condition); }
  Option& Chance(const Expression& weight) { return With({"chance"}, weight); }
};

class Select : public Node<Select> {
 public:
  Select() : Node("select") {}

  Select& By(const Expression& id) { return Field("by", id); }
  Select& Option(const build::Option& option) { return Element("options", option); }
  Select& AvoidRepeats(bool avoids = true) { return Field("avoid_repeats", avoids); }
};

// A mask's name will do for one.
class Mask : public Part {
 public:
  static Part Chosen(const Expression& name) { return Object({{"choose", name}}); }
  static Part Blended(const Part& from, const Part& to, const Expression& by) {
    return Object({{"from", from}, {"to", to}, {"by", by}});
  }
};

class Layer : public Builder<Layer> {
 public:
  Layer(const std::string& name, const Pose& pose) { With({"name"}, name).With({"pose"}, pose); }

  Layer& Weight(const Expression& weight) { return With({"weight"}, weight); }
  Layer& Mask(const Part& mask) { return With({"mask"}, mask); }
  // Against the rest pose, or a frame of a clip.
  Layer& Additive() { return With({"additive"}, {}); }
  Layer& Additive(const std::string& clip, double time = 0) {
    return With({"additive"}, Object({{"clip", clip}, {"time", time}}));
  }
  Layer& InModelSpace() { return With({"space"}, "model"); }
  Layer& Sync() { return With({"sync"}, true); }
  Layer& IgnoreEvents() { return With({"ignore_events"}, true); }
  Layer& RootMotion() { return With({"root_motion"}, true); }
};

class Layers : public Node<Layers> {
 public:
  explicit Layers(const Pose& base) : Node("layers") { Field("base", base); }

  Layers& Layer(const build::Layer& layer) { return Element("layers", layer); }
};

class State : public Builder<State> {
 public:
  // An off state.
  State() = default;
  explicit State(const Pose& pose) { Set({"pose"}, pose); }

  State& OnEnter(const std::string& event) { return WithMore({"on_enter"}, event); }
  State& OnSettle(const std::string& event) { return WithMore({"on_settle"}, event); }
  State& OnExit(const std::string& event) { return WithMore({"on_exit"}, event); }
  State& Tag(const std::string& name) { return WithMore({"tags"}, name); }
  State& Timed(const std::string& event, double time) {
    return WithMore({"timed"}, Object({{"name", event}, {"time", time}}));
  }
  State& Repeating(const std::string& event, double time) {
    return WithMore({"timed"}, Object({{"name", event}, {"time", time}, {"repeat", true}}));
  }
  State& External() { return With({"external"}, true); }
  State& Final() { return With({"final"}, true); }
};

class Transition : public Builder<Transition> {
 public:
  // `from` may be "*", and `to` "exit".
  Transition(const std::string& from, const std::string& to) { AlsoFrom(from).With({"to"}, to); }

  Transition& AlsoFrom(const std::string& state) { return WithMore({"from"}, state); }
  Transition& Except(const std::string& state) { return WithMore({"except"}, state); }
  Transition& When(const Expression& condition) { return With({"when"}, condition); }
  Transition& ExitTime(double progress) { return With({"exit_time"}, progress); }
  Transition& Duration(double seconds) { return With({"duration"}, seconds); }
  Transition& DurationFraction(double fraction) { return With({"duration_fraction"}, fraction); }
  // Such as "in_out".
  Transition& Ease(const std::string& curve) { return With({"ease"}, curve); }
  Transition& Offset(double progress) { return With({"offset"}, progress); }
  Transition& Sync() { return With({"sync"}, true); }
  Transition& Early() { return With({"early"}, true); }
  Transition& TargetTakesRootMotion() { return With({"root_motion"}, "target"); }
  Transition& ToSelf() { return With({"to_self"}, true); }
  Transition& Mute() { return With({"mute"}, true); }
};

class Machine : public Node<Machine> {
 public:
  explicit Machine(const std::string& initial) : Node("machine") { Field("initial", initial); }

  Machine& Name(const std::string& name) { return Field("name", name); }
  Machine& Entry(const std::string& to, const Expression& when) {
    return Element("entry", Object({{"to", to}, {"when", when}}));
  }
  Machine& State(const std::string& name, const build::State& state) { return Member("states", name, state); }
  Machine& State(const std::string& name, const Pose& pose) { return State(name, build::State(pose)); }
  Machine& Transition(const build::Transition& transition) { return Element("transitions", transition); }
};

class ChildGraph : public Node<ChildGraph> {
 public:
  explicit ChildGraph(const std::string& path) : Node("graph") { Field("path", path); }

  ChildGraph& Name(const std::string& name) { return Field("name", name); }
  ChildGraph& Variation(const std::string& name) { return Field("variation", name); }
  ChildGraph& Fallback(const Pose& pose) { return Field("fallback", pose); }
};

class Slot : public Node<Slot> {
 public:
  explicit Slot(const std::string& name) : Node("slot") { Field("name", name); }

  Slot& Fallback(const Pose& pose) { return Field("fallback", pose); }
  Slot& Inherit(bool inherits = true) { return Field("inherit", inherits); }
};

class UseGroup : public Node<UseGroup> {
 public:
  explicit UseGroup(const std::string& group) : Node("group") { Field("use", group); }

  UseGroup& Name(const std::string& name) { return Field("name", name); }
  UseGroup& Input(const std::string& name, const Expression& value) { return Member("inputs", name, value); }
  UseGroup& PoseInput(const std::string& name, const Pose& pose) { return Member("poses", name, pose); }
};

class Input : public Node<Input> {
 public:
  explicit Input(const std::string& name) : Node("input") { Field("name", name); }
};

template <typename Self>
class ProceduralNode : public Node<Self> {
 public:
  Self& Weight(const Expression& weight) { return this->Field("weight", weight); }

 protected:
  ProceduralNode(std::string_view kind, const Pose& pose) : Node<Self>(kind) { this->Set({kind, "pose"}, pose); }
};

class TwoBoneIk : public ProceduralNode<TwoBoneIk> {
 public:
  TwoBoneIk(const Pose& pose, const std::string& joint, const Expression& target)
      : ProceduralNode("two_bone_ik", pose) {
    Field("joint", joint).Field("target", target);
  }

  TwoBoneIk& Bends(const std::string& upper, const std::string& middle) {
    return Field("upper", upper).Field("middle", middle);
  }
  TwoBoneIk& Pole(const Expression& target) { return Field("pole", target); }
};

class Foot : public Builder<Foot> {
 public:
  Foot(const std::string& joint, const Expression& height) { With({"joint"}, joint).With({"height"}, height); }

  Foot& Bends(const std::string& upper, const std::string& middle) {
    return With({"upper"}, upper).With({"middle"}, middle);
  }
  Foot& Normal(const Expression& up) { return With({"normal"}, up); }
  Foot& Weight(const Expression& weight) { return With({"weight"}, weight); }
};

class Feet : public ProceduralNode<Feet> {
 public:
  Feet(const Pose& pose, const std::string& hips) : ProceduralNode("feet", pose) { Field("hips", hips); }

  Feet& Foot(const build::Foot& foot) { return Element("feet", foot); }
  Feet& InWorldSpace() { return Field("space", "world"); }
  Feet& MaxHeight(double metres) { return Field("max_height", metres); }
};

class LookAt : public ProceduralNode<LookAt> {
 public:
  LookAt(const Pose& pose, const Expression& target) : ProceduralNode("look_at", pose) { Field("target", target); }

  LookAt& Joint(const std::string& name, double weight = 1) {
    return Element("chain", Object({{"joint", name}, {"weight", weight}}));
  }
  LookAt& Forward(const glm::dvec3& direction) { return Field("forward", direction); }
  LookAt& Limits(double max_yaw, double max_pitch) { return Field("max_yaw", max_yaw).Field("max_pitch", max_pitch); }
};

class TransformJoint : public ProceduralNode<TransformJoint> {
 public:
  TransformJoint(const Pose& pose, const std::string& joint) : ProceduralNode("transform", pose) {
    Field("joint", joint);
  }

  TransformJoint& Translation(const Expression& vector) { return Field("translation", vector); }
  TransformJoint& Rotation(const Expression& degrees) { return Field("rotation", degrees); }
  TransformJoint& Scale(const Expression& factor) { return Field("scale", factor); }
  TransformJoint& InModelSpace() { return Field("space", "model"); }
  TransformJoint& Replace(bool replaces = true) { return Field("replace", replaces); }
};

}  // namespace posecast::build
