#pragma once

#include <string>
#include <vector>

#include "posecast/world/world.h"
#include "support/puppet.h"

namespace posecast::test {

// What a time or a weight that is read from a pose may be off by.
inline constexpr double kClose = 1e-5;

// One character alone in a world. It starts on its tick 0, and by default a tick is 0.1 s.
class Actor {
 public:
  explicit Actor(const std::string& graph, const std::string& rig = "") : Actor(PuppetFolder(graph, rig)) {}
  explicit Actor(const PuppetFolder& folder, const NewCharacter& character = {"main"}, double tick_rate = 10)
      : Actor(folder.Load(), character, tick_rate) {}
  Actor(std::shared_ptr<const graph::Catalog> catalog, const NewCharacter& character, double tick_rate);

  absl::Status Try(const Command& command) { return world_.Send(id_, {&command, 1}); }
  // These throw if the command is refused.
  Actor& Send(const Command& command);
  Actor& Set(const std::string& name, const Value& value) { return Send(SetParameter{name, value}); }
  Actor& Step(int ticks = 1);

  // Those since the last call, as "TICK:NAME", with a window's as "TICK:[NAME" and "TICK:NAME]".
  std::string TakeEvents() { return std::exchange(events_, ""); }
  // Those of the last tick.
  std::vector<Event> Events() const;

  // Empty if that machine is not running.
  std::string State(const std::string& machine = "main") const;
  CharacterState Get() const { return world_.GetCharacter(id_).value(); }
  Explanation Explain() const { return world_.Explain(id_).value(); }
  const Placement& placement() const { return world_.placement(id_); }

  // In character space.
  std::vector<Transform> Pose() const;
  Transform Joint(const std::string& name) const;
  // Of the puppet's clips A to D.
  double Weight(char clip) const { return Probe(clip).y; }
  double Time(char clip) const { return Probe(clip).x / Probe(clip).y; }

  World& world() { return world_; }
  CharacterId id() const { return id_; }

 private:
  glm::vec3 Probe(char clip) const;

  World world_;
  CharacterId id_;
  std::string events_;
};

}  // namespace posecast::test
