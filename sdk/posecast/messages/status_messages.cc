#include "posecast/messages/status_messages.h"

#include "posecast/messages/query_messages.h"
#include "posecast/v1/status.pb.h"

namespace posecast::wire {
namespace {

void WriteWorldStatus(const WorldStatus& world, v1::WorldStatus& out) {
  Write(world.info, *out.mutable_info());
  out.set_shed_level(world.shed_level);
  out.set_frames(world.frames);
  out.set_bytes(world.bytes);
  out.set_trouble(world.trouble);
  out.set_absent(world.is_absent);
  out.set_held_seconds(world.held_seconds);
  for (const TickTime& tick : world.ticks) {
    v1::TickTime& message = *out.add_ticks();
    message.set_tick(tick.tick);
    message.set_due_seconds(tick.due_seconds);
    message.set_busy_seconds(tick.busy_seconds);
    message.set_late(tick.is_late);
    message.set_shed(tick.is_shed);
  }
  for (const SubscriberStatus& subscriber : world.subscribers) {
    v1::SubscriberStatus& message = *out.add_subscribers();
    message.set_name(subscriber.name);
    message.set_characters(subscriber.characters);
    message.set_frames(subscriber.frames);
    message.set_bytes(subscriber.bytes);
    message.set_behind_seconds(subscriber.behind_seconds);
    message.set_round_trip_seconds(subscriber.round_trip_seconds);
    message.set_penalty(subscriber.penalty);
  }
}

WorldStatus ReadWorldStatus(const v1::WorldStatus& message) {
  WorldStatus world{Read(message.info()), message.shed_level(), message.frames(),
                    message.bytes(),      message.trouble(),    message.absent()};
  for (const v1::TickTime& tick : message.ticks())
    world.ticks.push_back({tick.tick(), tick.due_seconds(), tick.busy_seconds(), tick.late(), tick.shed()});
  for (const v1::SubscriberStatus& each : message.subscribers()) {
    world.subscribers.push_back({each.name(), each.characters(), each.frames(), each.bytes(), each.behind_seconds(),
                                 each.round_trip_seconds(), each.penalty()});
  }
  world.held_seconds = message.held_seconds();
  return world;
}

}  // namespace

void Write(const ServerStatus& status, v1::ServerStatus& out) {
  out.set_version(status.version);
  out.set_id(status.id);
  out.set_uptime_seconds(status.uptime_seconds);
  out.set_cpu_seconds(status.cpu_seconds);
  out.set_memory_bytes(status.memory_bytes);
  out.set_cores(status.cores);
  for (const WorldStatus& world : status.worlds) WriteWorldStatus(world, *out.add_worlds());
}

ServerStatus Read(const v1::ServerStatus& message) {
  ServerStatus status{message.version(),     message.id(),           message.uptime_seconds(),
                      message.cpu_seconds(), message.memory_bytes(), message.cores()};
  for (const v1::WorldStatus& world : message.worlds()) status.worlds.push_back(ReadWorldStatus(world));
  return status;
}

}  // namespace posecast::wire
