#include "posecast/loadtest/inspector.h"

#include <algorithm>
#include <utility>

#include "posecast/base/status_macros.h"

namespace posecast::loadtest {
namespace {

// Often enough that a sampled pose is still in the server's history.
constexpr double kInspectionRate = 4;
// Longer than a server keeps events for a client.
constexpr double kKeptSeconds = 40;
constexpr double kFinishSeconds = 2;

}  // namespace

Inspector::Inspector(const Site& site)
    : site_(site), kept_ticks_(static_cast<size_t>(kKeptSeconds * site.scenario.tick_rate)), ledger_(kept_ticks_) {}

absl::Status Inspector::Start() {
  POSECAST_ASSIGN(reports_, TickStream::Open(site_.address, site_.world,
                                             {.credentials = site_.scenario.credentials, .events_only = true}));
  beat_.Start(kInspectionRate, [this](const Beat::Turn& /*turn*/) {
    CheckPoses();
    PollStatus();
    TakeReports(0);
    CheckSightings();
  });
  return absl::OkStatus();
}

void Inspector::Finish() {
  beat_.Stop();
  PollStatus();
  const double give_up_at = Now() + kFinishSeconds;
  while (reports_ && ledger_.last_tick() < polled_tick_ && Now() < give_up_at) TakeReports(give_up_at - Now());
  CheckSightings();
  reports_.reset();
}

void Inspector::Add(Sighting sighting, std::optional<double> decoded_at) {
  const std::lock_guard lock(mutex_);
  if (decoded_at) framed_at_ = decoded_at;
  waiting_.push_back({std::move(sighting), decoded_at});
}

void Inspector::Add(std::shared_ptr<const CharacterFrame> pose) {
  const std::lock_guard lock(mutex_);
  poses_.push_back(std::move(pose));
}

Inspector::Usage Inspector::usage() const {
  const std::lock_guard lock(mutex_);
  return usage_;
}

void Inspector::CountOverdue(size_t subscribers) const {
  const std::lock_guard lock(mutex_);
  const double period = 1 / site_.scenario.tick_rate;
  const double unseen = Now() - ticked_at_ - 2 / kInspectionRate - period;
  if (unseen > 0) site_.tally.Add(Measure::kLateTicks, 1.0, static_cast<uint64_t>(unseen / period));

  const double silence = Now() - framed_at_.value_or(Now());
  if (silence < 2 * period) return;
  site_.tally.Add(Measure::kFrameGap, silence, subscribers);
  for (int tick = 1; tick * period < silence; ++tick) {
    for (const Measure measure : {Measure::kFrameAge, Measure::kCommandDelay})
      site_.tally.Add(measure, silence - tick * period, subscribers);
  }
}

void Inspector::TakeReports(double wait_seconds) {
  if (!reports_) return;
  const absl::StatusOr<std::vector<TickReport>> reports = reports_->Take(wait_seconds);
  if (!site_.tally.Check(reports.status())) return reports_.reset();
  for (const TickReport& report : *reports) ledger_.Add(report.tick, report.events);
}

void Inspector::PollStatus() {
  const double asked_at = Now();
  const absl::StatusOr<ServerStatus> status = site_.control.GetStatus(site_.world);
  const double now = Now();
  if (!site_.tally.Check(status.status()) || status->worlds.empty()) return;
  std::unique_lock lock(mutex_);
  const bool is_another = usage_.server != status->id;
  usage_ = {status->id, status->uptime_seconds, status->cpu_seconds, status->memory_bytes};
  if (status->worlds.front().info.tick != polled_tick_) ticked_at_ = now;
  lock.unlock();

  if (is_another) due_.clear();
  least_offset_ = std::min(now - status->uptime_seconds, is_another ? now : least_offset_);
  least_round_trip_ = std::min(now - asked_at, is_another ? now : least_round_trip_);
  for (const TickTime& tick : status->worlds.front().ticks) {
    if (due_.empty() || tick.tick > due_.rbegin()->first) CountTick(tick);
  }
  polled_tick_ = status->worlds.front().info.tick;
}

void Inspector::CountTick(const TickTime& tick) {
  site_.tally.Add(Measure::kTickTime, tick.busy_seconds);
  site_.tally.Add(Measure::kLateTicks, tick.is_late ? 1 : 0);
  site_.tally.Add(Measure::kShedTicks, tick.is_shed ? 1 : 0);
  if (!due_.empty()) {
    // A world that is far behind gives time up, and the ticks that it would have had.
    const auto& [last, last_due] = *due_.rbegin();
    const int64_t periods = std::llround((tick.due_seconds - last_due) * site_.scenario.tick_rate);
    site_.tally.Add(Measure::kLateTicks, 1, std::max<int64_t>(periods - static_cast<int64_t>(tick.tick - last), 0));
  }
  due_[tick.tick] = tick.due_seconds;
  if (due_.size() > kept_ticks_) due_.erase(due_.begin());
}

void Inspector::CheckSightings() {
  const uint64_t known = reports_ ? std::min(polled_tick_, ledger_.last_tick()) : polled_tick_;
  while (true) {
    std::unique_lock lock(mutex_);
    if (waiting_.empty() || waiting_.front().sighting.tick > known) return;
    const auto [sighting, decoded_at] = std::move(waiting_.front());
    waiting_.pop_front();
    lock.unlock();

    if (const auto due = due_.find(sighting.tick); due != due_.end() && decoded_at)
      site_.tally.Add(Measure::kFrameAge,
                      decoded_at.value_or(0) - (due->second + least_offset_ - least_round_trip_ / 2));
    const std::optional<std::vector<EventMark>> expected = ledger_.Expected(sighting);
    if (expected && !expected->empty()) site_.tally.Add(Measure::kCheckedEvents, static_cast<double>(expected->size()));
    if (sighting.has_missed || (expected && *expected != sighting.events)) site_.tally.Add(Measure::kWrongEvents, 1);
  }
}

void Inspector::CheckPoses() {
  std::unique_lock lock(mutex_);
  const auto poses = std::exchange(poses_, {});
  lock.unlock();
  if (poses.empty()) return;
  std::vector<LocateQuery> queries(poses.size());
  std::ranges::transform(poses, queries.begin(), [](const auto& pose) { return QueryFor(*pose); });
  const auto answers = site_.control.Locate(site_.world, queries);
  if (!site_.tally.Check(answers.status())) return;
  for (size_t i = 0; i < poses.size(); ++i) {
    const absl::StatusOr<Location>& truth = (*answers)[i];
    // Under overload, its tick may have left the history.
    if (absl::IsOutOfRange(truth.status()) || !site_.tally.Check(truth.status())) continue;
    const auto [metres, is_allowed] = Compare(*poses[i], site_.scenario.encoding, *truth);
    site_.tally.Add(Measure::kPoseError, metres);
    site_.tally.Add(Measure::kCheckedPoses, 1);
    if (!is_allowed) site_.tally.Add(Measure::kWrongPoses, 1);
  }
}

}  // namespace posecast::loadtest
