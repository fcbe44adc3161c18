// Keeps a world's latest hit queries and swings, for tools to draw.
#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <vector>

#include "posecast/wire/shot.h"

namespace posecast::world_internal {

class WorldClock;

// A short list of shots. Explaining a shot costs several times as much as taking it, so shots are kept only while a
// tool goes on asking for them, and only so many a tick. It is for the world's thread.
class ShotList {
 public:
  static constexpr size_t kMaxShots = 256;
  static constexpr size_t kMaxShotsInTick = 32;
  static constexpr double kSecondsAfterAsking = 5;

  explicit ShotList(const WorldClock& clock) : clock_(clock) {}

  // Returns whether the next shot should be described, and passed to Add.
  bool is_wanted() const;
  // Numbers the shot, and keeps it.
  void Add(Shot shot);
  // Returns the shots whose numbers are above `after`, and keeps new ones for a while from now on.
  std::vector<Shot> Ask(uint64_t after);

  // Passes every shot to `listener` from now on, however many there are, as a replay needs.
  void Listen(std::function<void(const Shot&)> listener) { listener_ = std::move(listener); }
  // Forgets the shots so far, and that anyone has asked. Their numbers are not used again.
  void Clear() {
    shots_.clear();
    asked_on_tick_.reset();
  }

 private:
  const WorldClock& clock_;
  std::deque<Shot> shots_;
  uint64_t last_number_ = 0;
  std::optional<uint64_t> asked_on_tick_;
  std::function<void(const Shot&)> listener_;
};

}  // namespace posecast::world_internal
