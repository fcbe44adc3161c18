#include "viewer/inspector.h"

#include <chrono>
#include <utility>

namespace viewer {
namespace {

constexpr std::chrono::milliseconds kPollPeriod(50);
constexpr int kPollsBetweenObstacles = 100;  // Obstacles seldom change, and may be large.
constexpr ptrdiff_t kShotsKept = 256;

}  // namespace

Inspector::Inspector(const std::string& address, const posecast::Credentials& credentials, std::string world)
    : client_(address, {.credentials = credentials, .retry_seconds = 0}),
      world_(std::move(world)),
      thread_([this](const std::stop_token& stop) { Run(stop); }) {}

Inspection Inspector::Read() const {
  const std::scoped_lock lock(mutex_);
  return seen_;
}

void Inspector::Send(const posecast::ReplayControl& control) {
  const std::scoped_lock lock(mutex_);
  waiting_ = control;
  wake_.notify_one();
}

void Inspector::Run(const std::stop_token& stop) {
  Inspection seen;
  posecast::ReplayControl control;
  for (uint64_t polls = 0; !stop.stop_requested(); ++polls) {
    seen.error = std::string(Poll(control, polls % kPollsBetweenObstacles == 0, seen).message());
    std::unique_lock lock(mutex_);
    seen_ = seen;
    wake_.wait_for(lock, stop, kPollPeriod, [this] { return waiting_.has_value(); });
    control = std::exchange(waiting_, std::nullopt).value_or(posecast::ReplayControl{});
  }
}

absl::Status Inspector::Poll(const posecast::ReplayControl& control, bool wants_obstacles, Inspection& seen) {
  std::vector<posecast::Shot>& shots = seen.recent.shots;
  if (may_be_replay_) {
    const absl::StatusOr<posecast::ReplayState> state = client_.ControlReplay(world_, control);
    may_be_replay_ = !absl::IsFailedPrecondition(state.status());
    if (may_be_replay_ && !state.ok()) return state.status();
    // A replay that has gone back takes its shots again.
    if (state.ok() && seen.replay && state->tick < seen.replay->tick) shots.clear();
    if (state.ok()) seen.replay = *state;
  }
  absl::StatusOr<posecast::RecentShots> added = client_.ListShots(world_, last_number_, wants_obstacles);
  if (!added.ok()) return added.status();
  if (wants_obstacles) seen.recent.obstacles = std::move(added->obstacles);
  if (!added->shots.empty()) last_number_ = added->shots.back().number;
  shots.insert(shots.end(), added->shots.begin(), added->shots.end());
  shots.erase(shots.begin(), shots.end() - std::min(std::ssize(shots), kShotsKept));
  return absl::OkStatus();
}

}  // namespace viewer
