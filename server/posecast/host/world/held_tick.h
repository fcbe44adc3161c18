// Watches a tick that a game has left open, so that a game which never returns is noticed.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <string>
#include <utility>

namespace posecast {

// Times a stepped world's *held* tick: one that Step has begun, and that waits for FinishStep. Any thread may call
// seconds(). Only the world's thread may call the rest.
class HeldTick {
 public:
  // A tick that has been held for this long is taken to have been abandoned by its game.
  static constexpr double kAbandonedAfterSeconds = 5;

  explicit HeldTick(std::string world_name) : world_name_(std::move(world_name)) {}

  // Starts timing a held tick.
  void Hold() { held_since_ = Clock::now(); }
  // Stops timing because the tick has ended. If WarnIfAbandoned() warned about the tick, logs that it has ended.
  void End();
  // Stops timing without logging, because a snapshot has replaced the world.
  void Discard();
  // Logs a warning, once, if the tick has been held for kAbandonedAfterSeconds. `tick` is its number, for the log.
  void WarnIfAbandoned(uint64_t tick);
  // Returns how long the tick has been held, or 0 if none is held.
  double seconds() const;

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr Clock::time_point kNotHeld = Clock::time_point::max();

  const std::string world_name_;
  std::atomic<Clock::time_point> held_since_ = kNotHeld;
  bool has_warned_ = false;
};

}  // namespace posecast
