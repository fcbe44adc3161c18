#include "support/graphs/athlete.h"

#include "posecast/base/files.h"
#include "posecast/demo/character_assets.h"

namespace posecast::test {

AthleteFolder::AthleteFolder(const std::string& graph)
    : PuppetFolder(graph, R"("root_joint": "root", "masks": {"upper": {"spine": 1}},
      "sockets": {"muzzle": {"joint": "pistol", "position": [0, 0.074, 0.175]}, "palm": {"joint": "hand_l"},
                  "grip": {"joint": "pistol", "position": [0.06, -0.02, -0.08]}},
      "clips": {
        "Walk": {"ground_speed": 1.4, "tracks": [{"sync": true, "events": [
          {"time": 0, "end": 0.6, "foot": "left_down"}, {"time": 0.5, "end": 0.1, "foot": "right_down"}]}]},
        "Roll": {"root_motion": true, "tracks": [{"events": [{"time": 0.1, "end": 1, "id": "dive"}]}]},
        "SwordSwing": {"root_motion": true, "tracks": [{"events": [{"time": 0.1, "end": 0.55, "id": "lunge"}]}]},
        "Vault": {"root_motion": true, "tracks": [{"events": [
          {"time": 0.1, "end": 0.5, "id": "reach"}, {"time": 0.8, "end": 1.15, "id": "land"}]}]}})") {
  Write("puppet.glb", ReadWhole(demo::MannequinFolder() / "mannequin.glb").value());
}

Placement JointInWorld(TestCharacter& actor, const std::string& joint) {
  return actor.world().Locate({.character = actor.id(), .joints = {joint}}).value().joints.at(0);
}

Placement SocketInWorld(TestCharacter& actor, const std::string& socket) {
  return actor.world().Locate({.character = actor.id(), .sockets = {socket}}).value().sockets.at(0);
}

}  // namespace posecast::test
