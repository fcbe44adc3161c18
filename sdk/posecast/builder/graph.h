#pragma once

#include <map>
#include <string>

#include "posecast/builder/nodes.h"
#include "posecast/wire/command.h"

namespace posecast::build {

class Parameter : public Builder<Parameter> {
 public:
  explicit Parameter(ParameterType type) { Set({"type"}, std::string(NameOf(type))); }

  // An id's name, a number, a bool or a vector.
  Parameter& Default(const Part& value) { return With({"default"}, value); }
  Parameter& Range(double min, double max) { return With({"min"}, min).With({"max"}, max); }
  Parameter& Lifetime(double seconds) { return With({"lifetime"}, seconds); }
};

class Group : public Builder<Group> {
 public:
  explicit Group(const Pose& pose) { Set({"pose"}, pose); }

  Group& Input(const std::string& name, ParameterType type) {
    return With({"inputs", name, "type"}, std::string(NameOf(type)));
  }
  Group& Input(const std::string& name, ParameterType type, const Expression& fallback) {
    return Input(name, type).With({"inputs", name, "default"}, fallback);
  }
  Group& PoseInput(const std::string& name) { return WithMore({"poses"}, name); }
};

class SyncGroup : public Builder<SyncGroup> {
 public:
  SyncGroup() = default;

  SyncGroup& Speed(const Expression& speed) { return With({"speed"}, speed); }
  SyncGroup& Duration(const Expression& seconds) { return With({"duration"}, seconds); }
  SyncGroup& GroundSpeed(const Expression& speed) { return With({"ground_speed"}, speed); }
};

class Variation : public Builder<Variation> {
 public:
  Variation& Parent(const std::string& name) { return With({"parent"}, name); }
  // The fields that `changes` has replace those of the node with that id.
  Variation& Node(const std::string& id, const Pose& changes) { return With({"nodes", id}, changes); }
};

// Makes a graph in code. ToJson() gives its file, for ControlClient::AddGraph, which is what checks it.
class Graph : public Builder<Graph> {
 public:
  // The path of a rig or model, as the file would name it.
  explicit Graph(const std::string& rig) { Set({"rig"}, rig); }

  Graph& Parameter(const std::string& name, const build::Parameter& parameter) {
    return With({"parameters", name}, parameter);
  }
  Graph& Parameter(const std::string& name, ParameterType type) { return Parameter(name, build::Parameter(type)); }
  Graph& Value(const std::string& name, const Expression& value) { return With({"values", name}, value); }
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
  // "dominant", "majority" or "weighted".
  Graph& EventDelivery(const std::string& mode) { return With({"event_delivery"}, mode); }
  Graph& Pose(const build::Pose& root) { return With({"pose"}, root); }
};

}  // namespace posecast::build
