#include "posecast/cli/served_replay.h"

#include <algorithm>
#include <chrono>
#include <functional>

#include <fmt/core.h>

#include "posecast/base/status_macros.h"
#include "posecast/service/server.h"

namespace posecast::cli {
namespace {

// Moves a shared replay through its log, by its clock or as ControlReplay says.
class ReplayDriver {
 public:
  ReplayDriver(Replay& replay, SharedWorld& shared, const ReplayOptions& options)
      : replay_(replay),
        shared_(shared),
        state_{.first_tick = replay.first_tick(),
               .last_tick =
                   std::max(std::min(replay.FindLastTick(), options.until.value_or(UINT64_MAX)), replay.first_tick()),
               .is_paused = options.is_paused,
               .speed = options.speed} {}

  // Returns the real time that one tick takes.
  std::chrono::duration<double> period() const {
    return std::chrono::duration<double>(1 / (replay_.world().tick_rate() * state_.speed));
  }

  // Runs the next tick, unless the replay is paused, has ended, or is still waiting for its first viewer.
  absl::Status Play() {
    replay_.KeepShots();
    has_begun_ |= shared_.subscribers() > 0;
    if (!has_begun_ || state_.is_paused || replay_.world().tick() >= state_.last_tick) return absl::OkStatus();
    POSECAST_ASSIGN(const bool has_stepped, replay_.Step());
    if (has_stepped) shared_.PublishOnly();
    return absl::OkStatus();
  }

  absl::StatusOr<ReplayState> Control(const ReplayControl& control) {
    const double speed = control.speed.value_or(state_.speed);
    if (!(speed >= kSlowestReplay && speed <= kFastestReplay))
      return absl::InvalidArgumentError(
          fmt::format("a replay's speed must be from {} to {}", kSlowestReplay, kFastestReplay));
    const uint64_t from = control.seek.value_or(replay_.world().tick());
    if (control.seek && (from < state_.first_tick || from > state_.last_tick)) {
      return absl::OutOfRangeError(fmt::format("tick {} is outside the replay, which has ticks {} to {}", from,
                                               state_.first_tick, state_.last_tick));
    }
    state_.speed = speed;
    state_.is_paused = control.pause.value_or(state_.is_paused) || control.step != 0;
    has_begun_ |= control.pause == false;
    if (control.seek || control.step != 0) {
      const double wanted = static_cast<double>(from) + static_cast<double>(control.step);
      POSECAST_TRY(GoTo(static_cast<uint64_t>(
          std::clamp(wanted, static_cast<double>(state_.first_tick), static_cast<double>(state_.last_tick)))));
    }
    state_.tick = replay_.world().tick();
    return state_;
  }

 private:
  // After a move back, viewers join afresh. On a move forwards they stay, and are told of each tick on the way.
  absl::Status GoTo(uint64_t tick) {
    if (tick < replay_.world().tick()) {
      POSECAST_TRY(replay_.Seek(tick));
      shared_.PublishOnly();
    }
    for (bool has_more = true; has_more && replay_.world().tick() < tick;) {
      replay_.KeepShots();
      POSECAST_ASSIGN(has_more, replay_.Step());
      if (has_more) shared_.PublishOnly();
    }
    return absl::OkStatus();
  }

  Replay& replay_;
  SharedWorld& shared_;
  ReplayState state_;
  bool has_begun_ = false;
};

}  // namespace

absl::Status ServeReplay(Replay& replay, std::shared_ptr<const graph::Catalog> catalog, const ReplayOptions& options,
                         const StopSignals& stop) {
  using Clock = std::chrono::steady_clock;
  // Calls are answered at least this often, however slowly the replay plays.
  constexpr std::chrono::milliseconds kLongestWait(10);
  POSECAST_ASSIGN(const std::unique_ptr<Server> server, Server::Start(std::move(catalog), options.port.value_or(0)));
  POSECAST_ASSIGN(SharedWorld shared, server->Share("replay", replay.world()));
  ReplayDriver driver(replay, shared, options);
  shared.SetReplayHandler(std::bind_front(&ReplayDriver::Control, &driver));
  fmt::print(stderr, "Serving world 'replay' on {}\nIt {} tick {}{}. Ctrl-C ends this.\n", server->address(),
             options.is_paused ? "is paused at" : "plays from", replay.world().tick(),
             options.is_paused ? "" : " once someone watches");
  absl::Status status;
  for (Clock::time_point due = Clock::now();
       status.ok() && !stop.Wait(std::min<Clock::duration>(due - Clock::now(), kLongestWait));) {
    shared.Poll();
    if (Clock::now() < due) continue;
    status = driver.Play();
    // After a long seek, the replay does not race to make up the time.
    due =
        std::max(due, Clock::now() - 10 * kLongestWait) + std::chrono::duration_cast<Clock::duration>(driver.period());
  }
  shared.SetReplayHandler(nullptr);
  return status;
}

}  // namespace posecast::cli
