#include "support/graphs/pinned.h"

#include "posecast/base/hash.h"

namespace posecast::test {

PinnedFolder::PinnedFolder()
    : PuppetFolder(R"j(
    "parameters": {"speed": {"type": "float"}, "pitch": {"type": "float"}, "aim": {"type": "target"}, "mood": {"type": "id"},
                   "roll": {"type": "trigger", "lifetime": 0.2}, "taunt": {"type": "trigger"}},
    "values": {"eased": "spring(speed, 3)"},
    "pose": {"look_at": {"target": "aim", "chain": ["neck", "head"], "pose": {"layers": {
      "base": {"machine": {"initial": "idle",
        "states": {
          "idle": {"pose": "A"},
          "move": {"pose": {"blend_1d": {"by": "eased", "points": [{"at": 1, "pose": "B"}, {"at": 6, "pose": "Travel"}]}}, "tags": ["moving"]},
          "roll": {"pose": {"clip": {"name": "Turn", "loop": false, "speed": "1.5 + sin(pitch) / 2"}}, "on_enter": ["rolled"]},
          "taunt": {"pose": {"select": {"options": [{"chance": 1, "pose": "C"}, {"chance": 2, "pose": "D"}]}}}},
        "transitions": [
          {"from": "*", "to": "roll", "when": "roll", "duration": 0.3, "to_self": true},
          {"from": "idle", "to": "taunt", "when": "taunt", "duration": 0.1},
          {"from": "idle", "to": "move", "when": "speed > 0.5", "duration": 0.22, "ease": "in_out"},
          {"from": "move", "to": "idle", "when": "speed <= 0.5", "duration": 0.22},
          {"from": ["roll", "taunt"], "to": "idle", "exit_time": 0.9, "duration": 0.2}]}},
      "layers": [{"name": "hands", "weight": "clamp(pitch / 90, 0, 1)", "pose": {"slot": {"name": "held", "inherit": true, "fallback": "Nod"}}}]}}}})j",
                   R"("clips": {"Travel": {"root_motion": true}, "Turn": {"root_motion": true},
       "B": {"tracks": [{"events": [{"time": 0.2, "cue": "step"}, {"time": 0.5, "end": 1.5, "cue": "guard"}]}]}})") {
  AddGraph("held", R"("parameters": {"pitch": {"type": "float"}},
      "pose": {"machine": {"initial": "up", "states": {"up": {"pose": {"blend": {"by": "pitch / 90", "from": "Bend", "to": "Twist"}}, "tags": ["armed"]}}}})");
}

PinnedMovesFolder::PinnedMovesFolder()
    : PuppetFolder(R"j(
    "parameters": {"speed": {"type": "float"}, "pitch": {"type": "float"}, "aim": {"type": "target"}, "mood": {"type": "id"},
                   "roll": {"type": "trigger", "lifetime": 0.2}, "taunt": {"type": "trigger"}},
    "pose": {"foot_lock": {"hips": "hips", "feet": [{"joint": "foot_l", "during": "go"}, {"joint": "foot_r", "when": "speed < 1"}],
      "pose": {"aim": {"target": "aim", "socket": "muzzle", "chain": ["spine", "arm"], "pose": {"machine": {"initial": "idle",
        "states": {
          "idle": {"pose": {"slot": {"name": "held", "fallback": "Nod"}}},
          "move": {"pose": {"stride": {"pose": "Travel", "velocity": "vec(pitch / 45, 0, speed)", "hips": "hips", "feet": ["foot_l", "foot_r"]}}},
          "roll": {"pose": {"warp": {"pose": {"blend": {"from": "Travel", "to": "Bend", "by": 0.3}},
                                     "window": "go", "to": "aim", "face": true, "socket": "muzzle", "max_stretch": 2}}},
          "stop": {"pose": {"clip": {"name": "Travel", "distance_to": "speed / 4"}}}},
        "transitions": [
          {"from": "*", "to": "roll", "when": "roll", "duration": 0.6, "to_self": true, "fade": "inertial"},
          {"from": "*", "to": "stop", "when": "taunt", "duration": 0.5, "fade": "inertial"},
          {"from": "idle", "to": "move", "when": "speed > 0.5", "duration": 0.4, "fade": "inertial"},
          {"from": "move", "to": "idle", "when": "speed <= 0.5", "duration": 0.2},
          {"from": ["roll", "stop"], "to": "idle", "exit_time": 0.8, "duration": 0.5, "fade": "inertial"}]}}}}}})j",
                   R"("sockets": {"muzzle": {"joint": "hand"}},
       "clips": {"Travel": {"root_motion": true, "tracks": [{"events": [{"time": 0.1, "end": 0.7, "id": "go"}]}]}})") {
  AddGraph("held", R"("pose": "Twist")");
}

std::vector<Command> PinnedInput(uint64_t tick) {
  const auto dice = [](uint64_t of, uint64_t sides) {
    return static_cast<double>((Digest().Add(of).value() >> 8) % sides);
  };
  const auto now = static_cast<double>(tick);
  std::vector<Command> commands = {
      SetParameter{"speed", std::max(dice(tick / 40, 100) / 10 - 3, 0.0) * (1 + dice(tick, 10) / 100)},
      SetParameter{"pitch", dice(tick / 7, 180) - 90},
      SetParameter{"aim", Target{Target::Space::kWorld, {dice(tick, 9), 2, 5}}}};
  if (tick % 3 == 0)
    commands.emplace_back(
        Place{{{now / 7, 0, dice(tick, 50)}, {1, 0, dice(tick / 9, 40) / 20 - 1, 0}}, tick % 300 == 0});
  if (tick % 30 == 0 || tick % 210 == 4)
    commands.emplace_back(SetParameter{dice(tick, 3) == 0 ? "taunt" : "roll", dice(tick + 1, 3) > 0});
  if (tick % 500 == 3) commands.emplace_back(Attach{"held", "held", true, 0.4});
  if (tick % 500 == 495) commands.emplace_back(Detach{"held", 0.4});
  if (tick % 1000 == 77) commands.emplace_back(SetParameter{"mood", "mood " + std::to_string(tick)});
  return commands;
}

}  // namespace posecast::test
