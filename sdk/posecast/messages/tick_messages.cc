#include "posecast/messages/tick_messages.h"

#include "posecast/messages/lists.h"
#include "posecast/v1/tick.pb.h"

namespace posecast::wire {

void Write(const Strike& strike, v1::Strike& out) {
  out.set_attacker(strike.attacker);
  out.set_weapon(strike.weapon);
  out.set_fraction(strike.fraction);
  Write(strike.hit, *out.mutable_hit());
}

Strike Read(const v1::Strike& message) {
  return {message.attacker(), message.weapon(), message.fraction(), Read(message.hit())};
}

void Write(const TickReport& report, v1::TickReport& out) {
  out.set_tick(report.tick);
  for (const auto& [character, game_id, root_motion, placement] : report.movements) {
    v1::TickReport::Movement& movement = *out.add_movements();
    movement.set_character(character);
    movement.set_game_id(game_id);
    if (root_motion.translation != glm::dvec3(0.0)) Write(root_motion.translation, *movement.mutable_translation());
    movement.set_turn(root_motion.turn);
    Write(placement, *movement.mutable_placement());
  }
  for (const auto& [character, machine, from, to] : report.state_changes) {
    v1::TickReport::StateChange& change = *out.add_state_changes();
    change.set_character(character);
    change.set_machine(machine);
    change.set_from(from);
    change.set_to(to);
  }
  for (const auto& [character, status] : report.failures) {
    v1::TickReport::Failure& failure = *out.add_failures();
    failure.set_character(character);
    Write(status, *failure.mutable_result());
  }
  WriteAll(report.events, *out.mutable_events());
  WriteAll(report.strikes, *out.mutable_strikes());
  WriteAll(report.retracted, *out.mutable_retracted());
  WriteAll(report.retracted_strikes, *out.mutable_retracted_strikes());
}

TickReport Read(const v1::TickReport& message) {
  TickReport report{.tick = message.tick(),
                    .events = ReadAll(message.events()),
                    .strikes = ReadAll(message.strikes()),
                    .retracted = ReadAll(message.retracted()),
                    .retracted_strikes = ReadAll(message.retracted_strikes())};
  for (const v1::TickReport::Movement& each : message.movements())
    report.movements.push_back(
        {each.character(), each.game_id(), {Read(each.translation()), each.turn()}, Read(each.placement())});
  for (const v1::TickReport::StateChange& each : message.state_changes())
    report.state_changes.push_back({each.character(), each.machine(), each.from(), each.to()});
  for (const v1::TickReport::Failure& each : message.failures())
    report.failures.push_back({each.character(), Read(each.result())});
  return report;
}

}  // namespace posecast::wire
