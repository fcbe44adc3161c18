// The fixture of most graph tests: one character that a test commands, steps and looks at.
#pragma once

#include <string>
#include <vector>

#include "posecast/world/world.h"
#include "support/graphs/puppet.h"

namespace posecast::test {

// The tolerance for a time or a weight that is read from a pose.
inline constexpr double kPoseTolerance = 1e-5;

// One character alone in a world. The constructor runs the tick that spawns it, which counts as its tick 0. By default
// a tick is 0.1 s.
class TestCharacter {
 public:
  // Makes a puppet (the test rig of puppet.h) from the JSON members of its graph and rig files, as PuppetFolder takes
  // them.
  explicit TestCharacter(const std::string& graph, const std::string& rig = "")
      : TestCharacter(PuppetFolder(graph, rig)) {}
  explicit TestCharacter(const PuppetFolder& folder, const NewCharacter& character = {"main"}, double tick_rate = 10)
      : TestCharacter(folder.Load(), character, tick_rate) {}
  TestCharacter(std::shared_ptr<const graph::Catalog> catalog, const NewCharacter& character, double tick_rate);

  // Sends a command for the next tick, and returns whether it was accepted.
  absl::Status Try(const Command& command) { return world_.Send(id_, {&command, 1}); }
  // Send and Set also send a command for the next tick, but throw if the command is refused.
  TestCharacter& Send(const Command& command);
  TestCharacter& Set(const std::string& name, const Value& value) { return Send(SetParameter{name, value}); }
  // Runs `ticks` ticks, and collects their events for TakeEvents.
  TestCharacter& Step(int ticks = 1);

  // Returns the events since the previous call, each as "TICK:NAME". A window begins as "TICK:[NAME" and ends as
  // "TICK:NAME]".
  std::string TakeEvents() { return std::exchange(events_, ""); }
  // Returns the events of the last tick.
  std::vector<Event> Events() const;

  // Returns the name of the machine's active state, or an empty string if that machine is not running.
  std::string State(const std::string& machine = "main") const;
  // Returns what World::GetCharacter reports for the character.
  CharacterState Get() const { return world_.GetCharacter(id_).value(); }
  Explanation Explain() const { return world_.Explain(id_).value(); }
  const Placement& placement() const { return world_.placement(id_); }

  // Return the transforms of all joints, or of one, in model space.
  std::vector<Transform> Pose() const;
  Transform Joint(const std::string& name) const;
  // Return the weight and the time of one of the puppet's clips 'A' to 'D', as the pose shows them.
  double Weight(char clip) const { return Probe(clip).y; }
  double Time(char clip) const { return Probe(clip).x / Probe(clip).y; }

  World& world() { return world_; }
  CharacterId id() const { return id_; }

 private:
  // Returns the position of the joint in which `clip` encodes its time and weight. puppet.h explains how.
  glm::vec3 Probe(char clip) const;

  World world_;
  CharacterId id_;
  std::string events_;
};

}  // namespace posecast::test
