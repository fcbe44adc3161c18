// The builders for the nodes that play, mix and choose poses. A builder's calls set the fields of the same names, which
// docs/nodes.md and docs/machines.md explain.
#pragma once

#include <string>
#include <vector>

#include "posecast/builder/part.h"

namespace posecast::build {

// The base class of every node's builder. It sets the fields that any kind of node may have.
template <typename Self>
class Node : public Builder<Self> {
 public:
  // Sets the name by which variations refer to this node.
  Self& Id(const std::string& id) { return this->With({"id"}, id); }
  // Declares a named expression for this node and the nodes inside it.
  Self& Value(const std::string& name, const Expression& value) { return this->With({"values", name}, value); }
  // Adds a graph event whose window is open while this node runs.
  Self& Tag(const std::string& name) { return this->WithAppended({"tags"}, name); }
  // Makes this node's clips follow one of the graph's sync groups.
  Self& SyncGroup(const std::string& name) { return this->With({"sync_group"}, name); }

 protected:
  // `kind` is the node's key in the file, such as "clip". It is not copied, so it must outlive the builder.
  explicit Node(std::string_view kind) : kind_(kind) { this->Set({kind}, {}); }

  // Sets a field of this kind of node.
  Self& Field(std::string_view key, const Part& value) { return this->With({kind_, key}, value); }
  // Sets the entry called `name` in a field that is a map.
  Self& Member(std::string_view key, std::string_view name, const Part& value) {
    return this->With({kind_, key, name}, value);
  }
  // Appends an element to a field that is a list.
  Self& Element(std::string_view key, const Part& element) { return this->WithAppended({kind_, key}, element); }

 private:
  std::string_view kind_;
};

// The base class of the nodes whose rate of play can be set: clips and blends.
template <typename Self>
class PacedNode : public Node<Self> {
 public:
  // Multiplies the rate of play.
  Self& Speed(const Expression& speed) { return this->Field("speed", speed); }
  // Fits one loop into this many seconds.
  Self& Duration(const Expression& seconds) { return this->Field("duration", seconds); }
  // Scales the rate of play so that the node covers this many metres a second.
  Self& GroundSpeed(const Expression& speed) { return this->Field("ground_speed", speed); }

 protected:
  using Node<Self>::Node;
};

// Plays a clip, with its events and root motion.
class Clip : public PacedNode<Clip> {
 public:
  // Makes a node without a clip's name, for a variation that changes only other fields.
  Clip() : PacedNode("clip") {}
  explicit Clip(const std::string& name) : Clip() { Field("name", name); }

  Clip& Loop(bool loops) { return Field("loop", loops); }
  Clip& Reverse(const Expression& reverses = true) { return Field("reverse", reverses); }
  // Drives the playhead by an expression instead of a clock.
  Clip& Time(const Expression& seconds) { return Field("time", seconds); }
  // Drives the playhead to where the clip's root has this many metres left to go to its mark, as in a stop.
  Clip& DistanceTo(const Expression& metres) { return Field("distance_to", metres); }
  // Drives the playhead to where the clip's root has gone this many metres past its mark, as in a start.
  Clip& DistanceFrom(const Expression& metres) { return Field("distance_from", metres); }
  // Names the clip's event that a distance is measured to or from.
  Clip& Mark(const std::string& event) { return Field("mark", event); }
  // Multiplies the clip's root motion.
  Clip& MotionScale(const Expression& scale) { return Field("motion_scale", scale); }
  // Adds a graph event at a time in the clip, in seconds.
  Clip& Event(const std::string& name, double time) {
    return Element("events", Object({{"name", name}, {"time", time}}));
  }
  // Adds a graph event that is a window from `time` to `end`, in seconds.
  Clip& Event(const std::string& name, double time, double end) {
    return Element("events", Object({{"name", name}, {"time", time}, {"end", end}}));
  }
};

// Shows one frame of a clip, without events or root motion. The time is in seconds.
class Still : public Node<Still> {
 public:
  explicit Still(const std::string& clip, const Expression& time = 0) : Node("still") {
    Field("clip", clip).Field("time", time);
  }
};

// Shows the skeleton's rest pose.
class Rest : public Node<Rest> {
 public:
  Rest() : Node("rest") {}
};

// Mixes two poses. `by` is the weight of `to`, from 0 to 1.
class Blend : public PacedNode<Blend> {
 public:
  Blend(const Pose& from, const Pose& to, const Expression& by) : PacedNode("blend") {
    Field("from", from).Field("to", to).Field("by", by);
  }

  // Sets whether the two inputs share one phase, as they do by default, or each runs on its own clock.
  Blend& Sync(bool syncs) { return Field("sync", syncs); }
};

// Mixes poses that lie along a line. The two points on either side of `by` share the weight.
class Blend1d : public PacedNode<Blend1d> {
 public:
  explicit Blend1d(const Expression& by) : PacedNode("blend_1d") { Field("by", by); }

  // Adds a pose that has all the weight when `by` equals `at`.
  Blend1d& Point(double at, const Pose& pose) { return Element("points", Object({{"at", at}, {"pose", pose}})); }
  // Sets whether the inputs share one phase, as they do by default, or each runs on its own clock.
  Blend1d& Sync(bool syncs) { return Field("sync", syncs); }
};

// Mixes poses that lie on a plane. The corners of the triangle around (x, y) share the weight.
class Blend2d : public PacedNode<Blend2d> {
 public:
  Blend2d(const Expression& x, const Expression& y) : PacedNode("blend_2d") { Field("x", x).Field("y", y); }

  // Adds a pose that has all the weight at (x, y).
  Blend2d& Point(double x, double y, const Pose& pose) {
    return Element("points", Object({{"at", List({x, y})}, {"pose", pose}}));
  }
  // Sets whether the inputs share one phase, as they do by default, or each runs on its own clock.
  Blend2d& Sync(bool syncs) { return Field("sync", syncs); }
};

// Describes one of the poses that a Select node chooses from.
class Option : public Builder<Option> {
 public:
  explicit Option(const Pose& pose) { Set({"pose"}, pose); }

  // Makes the option match when the Select node's `by` equals `id`. Call it again to accept more ids.
  Option& Is(const std::string& id) { return WithAppended({"is"}, id); }
  // Makes the option match only while `condition` holds.
  Option& When(const Expression& condition) { return With({"when"}, condition); }
  // Sets the option's weight in a random draw.
  Option& Chance(const Expression& weight) { return With({"chance"}, weight); }
};

// Chooses one of its options when it starts, and keeps playing that.
class Select : public Node<Select> {
 public:
  Select() : Node("select") {}

  // Sets the expression whose value is compared with each option's Is() ids.
  Select& By(const Expression& id) { return Field("by", id); }
  Select& Option(const build::Option& option) { return Element("options", option); }
  // Keeps the random draw from taking the same option twice in a row, as long as another option matches.
  Select& AvoidRepeats(bool avoids = true) { return Field("avoid_repeats", avoids); }
};

// Makes the masks that Layer::Mask takes. For a fixed mask, pass that mask's name instead.
class Mask : public Part {
 public:
  // Returns a mask that an expression picks by name while the graph runs.
  static Part Chosen(const Expression& name) { return Object({{"choose", name}}); }
  // Returns a blend of two masks. `by` is the weight of `to`, from 0 to 1.
  static Part Blended(const Part& from, const Part& to, const Expression& by) {
    return Object({{"from", from}, {"to", to}, {"by", by}});
  }
};

// Describes one layer of a Layers node. Game code sets the layer's weight by its name.
class Layer : public Builder<Layer> {
 public:
  Layer(const std::string& name, const Pose& pose) { With({"name"}, name).With({"pose"}, pose); }

  Layer& Weight(const Expression& weight) { return With({"weight"}, weight); }
  Layer& Mask(const Part& mask) { return With({"mask"}, mask); }
  // Adds the pose's difference from the rest pose to the pose under it, instead of mixing the two.
  Layer& Additive() { return With({"additive"}, {}); }
  // Adds the pose's difference from a frame of a clip to the pose under it. The time is in seconds.
  Layer& Additive(const std::string& clip, double time = 0) {
    return With({"additive"}, Object({{"clip", clip}, {"time", time}}));
  }
  // Mixes rotations relative to the character, so that an aim holds however the hips turn.
  Layer& InModelSpace() { return With({"space"}, "model"); }
  // Synchronizes the layer's clips with the base.
  Layer& Sync() { return With({"sync"}, true); }
  // Hides the layer's events from both the graph and game code.
  Layer& IgnoreEvents() { return With({"ignore_events"}, true); }
  // Lets the layer's root motion replace the motion under it.
  Layer& RootMotion() { return With({"root_motion"}, true); }
};

// Lays poses over a base pose, in the order in which they are added.
class Layers : public Node<Layers> {
 public:
  explicit Layers(const Pose& base) : Node("layers") { Field("base", base); }

  Layers& Layer(const build::Layer& layer) { return Element("layers", layer); }
};

// Describes one state of a Machine. The calls that take an `event` name a graph event to fire.
class State : public Builder<State> {
 public:
  // Makes an off state, which has no pose. In a layer, the pose under it shows through.
  State() = default;
  explicit State(const Pose& pose) { Set({"pose"}, pose); }

  State& OnEnter(const std::string& event) { return WithAppended({"on_enter"}, event); }
  // Fires the event when the state has finished fading in.
  State& OnSettle(const std::string& event) { return WithAppended({"on_settle"}, event); }
  State& OnExit(const std::string& event) { return WithAppended({"on_exit"}, event); }
  // Adds a graph event whose window is open while the state is active.
  State& Tag(const std::string& name) { return WithAppended({"tags"}, name); }
  // Fires the event this many seconds after the state is entered.
  State& Timed(const std::string& event, double time) {
    return WithAppended({"timed"}, Object({{"name", event}, {"time", time}}));
  }
  // Fires the event this many seconds into each loop of the state's pose.
  State& Repeating(const std::string& event, double time) {
    return WithAppended({"timed"}, Object({{"name", event}, {"time", time}, {"repeat", true}}));
  }
  // Tells `posecast check` that game code plays this state.
  State& External() { return With({"external"}, true); }
  // Tells `posecast check` that this state is meant never to be left.
  State& Final() { return With({"final"}, true); }
};

// Describes a transition from one state of a Machine to another.
class Transition : public Builder<Transition> {
 public:
  // `from` is a state's name, or "*" for any state. `to` is a state's name, or "exit".
  Transition(const std::string& from, const std::string& to) { AlsoFrom(from).With({"to"}, to); }

  // Adds another state that the transition may leave.
  Transition& AlsoFrom(const std::string& state) { return WithAppended({"from"}, state); }
  // Leaves a state out of those that "*" stands for.
  Transition& Except(const std::string& state) { return WithAppended({"except"}, state); }
  Transition& When(const Expression& condition) { return With({"when"}, condition); }
  // Holds the transition back until the old state has played this far. 1 is that state's whole length.
  Transition& ExitTime(double progress) { return With({"exit_time"}, progress); }
  // Sets the length of the fade.
  Transition& Duration(double seconds) { return With({"duration"}, seconds); }
  // Sets the length of the fade as a fraction of the old state's length.
  Transition& DurationFraction(double fraction) { return With({"duration_fraction"}, fraction); }
  // Makes the fade an inertial one: the old state stops running, and its pose coasts on.
  Transition& Inertial() { return With({"fade"}, "inertial"); }
  // Sets the curve that the fade follows, such as "in_out".
  Transition& Ease(const std::string& curve) { return With({"ease"}, curve); }
  // Starts the new state this far in. 1 is that state's whole length.
  Transition& Offset(double progress) { return With({"offset"}, progress); }
  // Starts the new state at the old state's phase.
  Transition& Sync() { return With({"sync"}, true); }
  // Also considers the transition before the tick advances, so that the new state moves on that same tick.
  Transition& Early() { return With({"early"}, true); }
  // Uses only the new state's root motion during the fade, instead of blending both states'.
  Transition& TargetTakesRootMotion() { return With({"root_motion"}, "target"); }
  // Lets a transition from "*" restart the state that is already active.
  Transition& ToSelf() { return With({"to_self"}, true); }
  // Turns the transition off, but keeps it in the graph.
  Transition& Mute() { return With({"mute"}, true); }
};

// A state machine, which plays one state at a time. Its transitions are tried in the order in which they are added.
class Machine : public Node<Machine> {
 public:
  explicit Machine(const std::string& initial) : Node("machine") { Field("initial", initial); }

  // Sets the name by which game code refers to the machine. The default is "main".
  Machine& Name(const std::string& name) { return Field("name", name); }
  // Starts the machine in the state `to`, instead of the initial one, if the condition holds.
  Machine& Entry(const std::string& to, const Expression& when) {
    return Element("entry", Object({{"to", to}, {"when", when}}));
  }
  Machine& State(const std::string& name, const build::State& state) { return Member("states", name, state); }
  Machine& State(const std::string& name, const Pose& pose) { return State(name, build::State(pose)); }
  Machine& Transition(const build::Transition& transition) { return Element("transitions", transition); }
};

// Plays another graph file. The path is relative to this graph's file.
class ChildGraph : public Node<ChildGraph> {
 public:
  explicit ChildGraph(const std::string& path) : Node("graph") { Field("path", path); }

  // Sets the prefix for the names of the child's machines and layers.
  ChildGraph& Name(const std::string& name) { return Field("name", name); }
  ChildGraph& Variation(const std::string& name) { return Field("variation", name); }
  // Sets the pose to play if the file is missing.
  ChildGraph& Fallback(const Pose& pose) { return Field("fallback", pose); }
};

// Plays the graph that game code attaches to the slot called `name`.
class Slot : public Node<Slot> {
 public:
  explicit Slot(const std::string& name) : Node("slot") { Field("name", name); }

  // Sets the pose to play while no graph is attached.
  Slot& Fallback(const Pose& pose) { return Field("fallback", pose); }
  // Passes parameters to the attached graph, as if it were a child graph.
  Slot& Inherit(bool inherits = true) { return Field("inherit", inherits); }
};

// Plays one of the graph's groups, and supplies that group's inputs and poses.
class UseGroup : public Node<UseGroup> {
 public:
  explicit UseGroup(const std::string& group) : Node("group") { Field("use", group); }

  // Sets the prefix for the names of the machines, layers and slots inside this use of the group.
  UseGroup& Name(const std::string& name) { return Field("name", name); }
  UseGroup& Input(const std::string& name, const Expression& value) { return Member("inputs", name, value); }
  UseGroup& PoseInput(const std::string& name, const Pose& pose) { return Member("poses", name, pose); }
};

// Plays a pose that the use of a group supplies. This node is only allowed inside a Group.
class Input : public Node<Input> {
 public:
  explicit Input(const std::string& name) : Node("input") { Field("name", name); }
};

}  // namespace posecast::build
