// Builds a graph file in code. Each builder's calls set the fields of the same names, which docs/graphs.md explains.
#pragma once

#include <map>
#include <string>

#include "posecast/builder/nodes.h"
#include "posecast/builder/procedural_nodes.h"
#include "posecast/wire/command.h"

namespace posecast::build {

// Declares an input to the graph, which game code sets.
class Parameter : public Builder<Parameter> {
 public:
  explicit Parameter(ParameterType type) { Set({"type"}, std::string(NameOf(type))); }

  // Sets the value that the parameter starts with: an id's name, a number, a bool or a vector.
  Parameter& Default(const Part& value) { return With({"default"}, value); }
  // Sets the ends of the parameter's slider in tools. They do not clamp its value.
  Parameter& Range(double min, double max) { return With({"min"}, min).With({"max"}, max); }
  // Clears a trigger that no transition has used after this many seconds.
  Parameter& Lifetime(double seconds) { return With({"lifetime"}, seconds); }
};

// Declares a part of a graph that UseGroup nodes can play more than once.
class Group : public Builder<Group> {
 public:
  explicit Group(const Pose& pose) { Set({"pose"}, pose); }

  // Declares a value that each use of the group must supply.
  Group& Input(const std::string& name, ParameterType type) {
    return With({"inputs", name, "type"}, std::string(NameOf(type)));
  }
  // Declares a value that a use of the group may leave out, in which case it is `fallback`.
  Group& Input(const std::string& name, ParameterType type, const Expression& fallback) {
    return Input(name, type).With({"inputs", name, "default"}, fallback);
  }
  // Declares a pose that each use of the group supplies, and that an Input node in the group plays.
  Group& PoseInput(const std::string& name) { return WithAppended({"poses"}, name); }
};

// Declares a group that keeps clips in different branches synchronized. Its calls set the rate of play, as in
// PacedNode.
class SyncGroup : public Builder<SyncGroup> {
 public:
  SyncGroup() = default;

  SyncGroup& Speed(const Expression& speed) { return With({"speed"}, speed); }
  SyncGroup& Duration(const Expression& seconds) { return With({"duration"}, seconds); }
  SyncGroup& GroundSpeed(const Expression& speed) { return With({"ground_speed"}, speed); }
};

// Declares a set of changes to the graph's nodes, which a character can choose when it is spawned.
class Variation : public Builder<Variation> {
 public:
  // Names another variation, whose changes are applied before this one's.
  Variation& Parent(const std::string& name) { return With({"parent"}, name); }
  // Runs the graph on another rig, whose path is written as it would be in the graph's file.
  Variation& Rig(const std::string& path) { return With({"rig"}, path); }
  // Changes the node with this id. The fields that `changes` sets replace the node's own, and the others stay.
  Variation& Node(const std::string& id, const Pose& changes) { return With({"nodes", id}, changes); }
};

// Builds a whole graph. Nothing is checked here: pass the text from ToJson() to ControlClient::AddGraph, which checks
// it.
class Graph : public Builder<Graph> {
 public:
  // Takes the path of a rig or a model, written as it would be in the graph's file.
  explicit Graph(const std::string& rig) { Set({"rig"}, rig); }

  Graph& Parameter(const std::string& name, const build::Parameter& parameter) {
    return With({"parameters", name}, parameter);
  }
  Graph& Parameter(const std::string& name, ParameterType type) { return Parameter(name, build::Parameter(type)); }
  // Declares a named expression, which the graph's other expressions can use.
  Graph& Value(const std::string& name, const Expression& value) { return With({"values", name}, value); }
  // Declares a mask, with a weight from 0 to 1 for each joint that it names.
  Graph& Mask(const std::string& name, const std::map<std::string, double>& weights) {
    Set({"masks", name}, {});
    for (const auto& [joint, weight] : weights) Set({"masks", name, joint}, weight);
    return *this;
  }
  Graph& SyncGroup(const std::string& name, const build::SyncGroup& group = build::SyncGroup()) {
    return With({"sync_groups", name}, group);
  }
  Graph& Group(const std::string& name, const build::Group& group) { return With({"groups", name}, group); }
  Graph& Variation(const std::string& name, const build::Variation& variation) {
    return With({"variations", name}, variation);
  }
  // Chooses which branches' clip events reach game code: "dominant", "majority" or "weighted".
  Graph& EventDelivery(const std::string& mode) { return With({"event_delivery"}, mode); }
  // Sets the root node.
  Graph& Pose(const build::Pose& root) { return With({"pose"}, root); }
};

}  // namespace posecast::build
