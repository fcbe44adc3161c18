#include "posecast/loadtest/verify/world_verifier.h"

#include <algorithm>
#include <utility>

#include "posecast/base/status_macros.h"

namespace posecast::loadtest {
namespace {

// Checks run this many times a second, so that a sampled pose is still in the server's history when it is checked.
constexpr double kCheckRate = 4;
// How long reported events are kept. This is longer than a server keeps events for a client that is behind.
constexpr double kKeptSeconds = 40;
constexpr double kFinishSeconds = 2;  // How long Finish waits for the last tick reports.

}  // namespace

WorldVerifier::WorldVerifier(const WorldContext& context)
    : context_(context),
      kept_ticks_(static_cast<size_t>(kKeptSeconds * context.scenario.tick_rate)),
      reported_events_(kept_ticks_) {}

absl::Status WorldVerifier::Start() {
  POSECAST_ASSIGN(reports_, TickStream::Open(context_.address, context_.world,
                                             {.credentials = context_.scenario.credentials, .events_only = true}));
  thread_.Start(kCheckRate, [this](const PeriodicThread::Iteration& /*iteration*/) {
    CheckPoses();
    PollStatus();
    TakeReports(0);
    CheckFrames();
  });
  return absl::OkStatus();
}

void WorldVerifier::Finish() {
  thread_.Stop();
  PollStatus();
  const double give_up_at = Now() + kFinishSeconds;
  while (reports_ && reported_events_.last_tick() < polled_tick_ && Now() < give_up_at) TakeReports(give_up_at - Now());
  CheckFrames();
  reports_.reset();
}

void WorldVerifier::Add(ReceivedEvents received, std::optional<double> decoded_at) {
  const std::lock_guard lock(mutex_);
  if (decoded_at) last_frame_at_ = decoded_at;
  queued_frames_.push_back({std::move(received), decoded_at});
}

void WorldVerifier::Add(std::shared_ptr<const CharacterFrame> pose) {
  const std::lock_guard lock(mutex_);
  queued_poses_.push_back(std::move(pose));
}

WorldVerifier::Usage WorldVerifier::usage() const {
  const std::lock_guard lock(mutex_);
  return usage_;
}

void WorldVerifier::RecordOverdue(size_t subscribers) const {
  const std::lock_guard lock(mutex_);
  const double period = 1 / context_.scenario.tick_rate;
  const double unseen = Now() - ticked_at_ - 2 / kCheckRate - period;
  if (unseen > 0) context_.recorder.Add(Metric::kLateTicks, 1.0, static_cast<uint64_t>(unseen / period));

  const double silence = Now() - last_frame_at_.value_or(Now());
  if (silence < 2 * period) return;
  context_.recorder.Add(Metric::kFrameGap, silence, subscribers);
  for (int tick = 1; tick * period < silence; ++tick) {
    for (const Metric metric : {Metric::kFrameAge, Metric::kCommandDelay})
      context_.recorder.Add(metric, silence - tick * period, subscribers);
  }
}

void WorldVerifier::TakeReports(double wait_seconds) {
  if (!reports_) return;
  const absl::StatusOr<std::vector<TickReport>> reports = reports_->Take(wait_seconds);
  if (!context_.recorder.Check(reports.status())) return reports_.reset();
  for (const TickReport& report : *reports) reported_events_.Add(report.tick, report.events);
}

void WorldVerifier::PollStatus() {
  const double asked_at = Now();
  const absl::StatusOr<ServerStatus> status = context_.control.GetStatus(context_.world);
  const double now = Now();
  if (!context_.recorder.Check(status.status()) || status->worlds.empty()) return;
  std::unique_lock lock(mutex_);
  const bool is_new_server = usage_.server != status->id;
  usage_ = {status->id, status->uptime_seconds, status->cpu_seconds, status->memory_bytes};
  if (status->worlds.front().info.tick != polled_tick_) ticked_at_ = now;
  lock.unlock();

  if (is_new_server) due_.clear();
  least_offset_ = std::min(now - status->uptime_seconds, is_new_server ? now : least_offset_);
  least_round_trip_ = std::min(now - asked_at, is_new_server ? now : least_round_trip_);
  for (const TickTime& tick : status->worlds.front().ticks) {
    if (due_.empty() || tick.tick > due_.rbegin()->first) RecordTick(tick);
  }
  polled_tick_ = status->worlds.front().info.tick;
}

void WorldVerifier::RecordTick(const TickTime& tick) {
  context_.recorder.Add(Metric::kTickTime, tick.busy_seconds);
  context_.recorder.Add(Metric::kLateTicks, tick.is_late ? 1 : 0);
  context_.recorder.Add(Metric::kShedTicks, tick.is_shed ? 1 : 0);
  if (!due_.empty()) {
    // A world that is far behind skips ahead in time. The ticks that it never ran count as late.
    const auto& [last, last_due] = *due_.rbegin();
    const int64_t periods = std::llround((tick.due_seconds - last_due) * context_.scenario.tick_rate);
    context_.recorder.Add(Metric::kLateTicks, 1,
                          std::max<int64_t>(periods - static_cast<int64_t>(tick.tick - last), 0));
  }
  due_[tick.tick] = tick.due_seconds;
  if (due_.size() > kept_ticks_) due_.erase(due_.begin());
}

void WorldVerifier::CheckFrames() {
  const uint64_t known = reports_ ? std::min(polled_tick_, reported_events_.last_tick()) : polled_tick_;
  while (true) {
    std::unique_lock lock(mutex_);
    if (queued_frames_.empty() || queued_frames_.front().received.tick > known) return;
    const auto [received, decoded_at] = std::move(queued_frames_.front());
    queued_frames_.pop_front();
    lock.unlock();

    if (const auto due = due_.find(received.tick); due != due_.end() && decoded_at)
      context_.recorder.Add(Metric::kFrameAge,
                            decoded_at.value_or(0) - (due->second + least_offset_ - least_round_trip_ / 2));
    const std::optional<std::vector<EventFingerprint>> expected = reported_events_.Expected(received);
    if (expected && !expected->empty())
      context_.recorder.Add(Metric::kCheckedEvents, static_cast<double>(expected->size()));
    if (received.has_missed || (expected && *expected != received.events))
      context_.recorder.Add(Metric::kWrongEvents, 1);
  }
}

void WorldVerifier::CheckPoses() {
  std::unique_lock lock(mutex_);
  const auto poses = std::exchange(queued_poses_, {});
  lock.unlock();
  if (poses.empty()) return;
  std::vector<LocateQuery> queries(poses.size());
  std::ranges::transform(poses, queries.begin(), [](const auto& pose) { return MakeLocateQuery(*pose); });
  const auto answers = context_.control.Locate(context_.world, queries);
  if (!context_.recorder.Check(answers.status())) return;
  for (size_t i = 0; i < poses.size(); ++i) {
    const absl::StatusOr<Location>& truth = (*answers)[i];
    // Under overload, the pose's tick may have left the server's history.
    if (absl::IsOutOfRange(truth.status()) || !context_.recorder.Check(truth.status())) continue;
    const auto [metres, is_allowed] = ComparePose(*poses[i], context_.scenario.encoding, *truth);
    context_.recorder.Add(Metric::kPoseError, metres);
    context_.recorder.Add(Metric::kCheckedPoses, 1);
    if (!is_allowed) context_.recorder.Add(Metric::kWrongPoses, 1);
  }
}

}  // namespace posecast::loadtest
