#include "support/graphs/test_character.h"

#include <stdexcept>

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include "harness/worlds.h"

namespace posecast::test {

TestCharacter::TestCharacter(std::shared_ptr<const graph::Catalog> catalog, const NewCharacter& character,
                             double tick_rate)
    : world_(NewWorld(std::move(catalog), tick_rate)), id_(world_.Spawn(character).value()) {
  Step();
}

TestCharacter& TestCharacter::Send(const Command& command) {
  if (const absl::Status status = Try(command); !status.ok()) throw std::invalid_argument(status.ToString());
  return *this;
}

TestCharacter& TestCharacter::Step(int ticks) {
  for (int tick = 0; tick < ticks; ++tick) {
    world_.Step();
    for (const WorldEvent& event : world_.events()) {
      if (event.character != id_) continue;
      events_ += fmt::format("{}{}:{}{}{}", events_.empty() ? "" : " ", world_.tick() - 1,
                             event.phase == EventPhase::kBegin ? "[" : "", event.type->name,
                             event.phase == EventPhase::kEnd ? "]" : "");
    }
  }
  return *this;
}

std::vector<Event> TestCharacter::Events() const {
  std::vector<Event> events;
  for (const WorldEvent& event : world_.events()) {
    if (event.character == id_) events.push_back(event.ToEvent(world_.tick() - 1));
  }
  return events;
}

std::string TestCharacter::State(const std::string& machine) const {
  for (const MachineState& active : Get().machines) {
    if (active.machine == machine) return active.state;
  }
  return "";
}

std::vector<Transform> TestCharacter::Pose() const {
  std::vector<Transform> pose;
  world_.Pose({&id_, 1}, [&](std::span<const uint32_t> /*which*/, PoseBatch& poses) {
    poses.ToModelSpace();
    for (int joint = 0; joint < poses.skeleton().size(); ++joint) pose.push_back(poses.Model(0, joint));
  });
  return pose;
}

Transform TestCharacter::Joint(const std::string& name) const {
  return Pose().at(world_.rig(id_).skeleton().Find(name).value_or(kNoJoint));
}

glm::vec3 TestCharacter::Probe(char clip) const { return Joint({absl::ascii_tolower(clip)}).translation; }

}  // namespace posecast::test
