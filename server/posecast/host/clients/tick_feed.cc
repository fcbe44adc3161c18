#include "posecast/host/clients/tick_feed.h"

#include <algorithm>

#include <fmt/core.h>

#include "posecast/base/assert.h"
#include "posecast/v1/state.pb.h"

namespace posecast {
namespace {

// The limits on the reports that are kept in memory.
constexpr size_t kKeptSeconds = 60;
constexpr size_t kMaxReportBytes = size_t{256} << 20;
// The limits on the reports that a checkpoint holds.
constexpr size_t kSavedSeconds = 2;
constexpr size_t kMaxSavedReportBytes = size_t{8} << 20;

}  // namespace

TickFeed::Detail TickFeed::NeededDetail() const {
  if (detail_ == Detail::kNone) return Detail::kNone;
  const std::lock_guard lock(mutex_);
  for (const Detail detail : {Detail::kAll, Detail::kEvents}) {
    const auto& [count, last_seen_at] = followers_[static_cast<size_t>(detail)];
    if (detail <= detail_ &&
        (count > 0 || first_ + reports_.size() <= last_seen_at + kKeptSeconds * reports_per_second_))
      return detail;
  }
  return Detail::kNone;
}

void TickFeed::SetDetail(Detail detail) {
  const std::lock_guard lock(mutex_);
  if (detail == Detail::kNone && detail_ != Detail::kNone) {
    // One number is skipped, to stand for the ticks that will have no report. So even a follower who had every report
    // is told that some are lost.
    first_ += reports_.size() + 1;
    reports_ = {};
    bytes_ = 0;
  }
  // The followers from before a restart are not counted, so they are treated as if they had only just left.
  if (detail >= detail_) {
    for (Followers& followers : followers_) followers.last_seen_at = first_ + reports_.size();
  }
  detail_ = std::min(detail, Detail::kAll);
}

uint64_t TickFeed::Join(Detail detail) {
  POSECAST_ASSERT(detail != Detail::kNone);
  const std::lock_guard lock(mutex_);
  ++followers_[static_cast<size_t>(detail)].count;
  return first_ + reports_.size();
}

void TickFeed::Leave(Detail detail) {
  const std::lock_guard lock(mutex_);
  Followers& followers = followers_[static_cast<size_t>(detail)];
  POSECAST_ASSERT(followers.count > 0);
  followers = {followers.count - 1, first_ + reports_.size()};
}

void TickFeed::Add(std::string report) {
  std::unique_lock lock(mutex_);
  bytes_ += report.size();
  reports_.push_back(report);
  for (; reports_.size() > kKeptSeconds * reports_per_second_ || (bytes_ > kMaxReportBytes && reports_.size() > 1);
       reports_.pop_front(), ++first_)
    bytes_ -= reports_.front().size();
  WakeReaders(std::move(lock), std::move(report));
}

void TickFeed::Read(uint64_t number, const void* key, Reader reader) {
  std::unique_lock lock(mutex_);
  absl::StatusOr<std::string> report = absl::InvalidArgumentError("the world has not made that report");
  if (number < first_) {
    report =
        absl::DataLossError(fmt::format("this controller is so far behind that {} reports are lost", first_ - number));
  } else if (number - first_ < reports_.size()) {
    report = reports_[number - first_];
  } else if (!close_reason_.ok()) {
    report = close_reason_;
  } else if (number - first_ == reports_.size()) {
    waiting_[key] = std::move(reader);
    return;
  }
  lock.unlock();
  reader(report);
}

void TickFeed::Cancel(const void* key) {
  const std::lock_guard lock(mutex_);
  waiting_.erase(key);
}

void TickFeed::Close(const absl::Status& why) {
  std::unique_lock lock(mutex_);
  close_reason_ = why;
  WakeReaders(std::move(lock), why);
}

void TickFeed::Save(v1::SavedFeed& out) const {
  const std::lock_guard lock(mutex_);
  size_t first = reports_.size();
  for (size_t bytes = 0;
       first > 0 && reports_.size() - first < kSavedSeconds * reports_per_second_ && bytes < kMaxSavedReportBytes;)
    bytes += reports_[--first].size();
  out.mutable_cursor()->set_world_id(id_);
  out.mutable_cursor()->set_reports(first_ + first);
  out.set_following(static_cast<v1::Following>(detail_.load()));
  for (; first < reports_.size(); ++first) out.add_reports(reports_[first]);
}

void TickFeed::Load(const v1::SavedFeed& saved) {
  id_ = saved.cursor().world_id();
  first_ = saved.cursor().reports();
  for (const std::string& report : saved.reports()) Add(report);
  SetDetail(static_cast<Detail>(saved.following()));
}

void TickFeed::WakeReaders(std::unique_lock<std::mutex> lock, const absl::StatusOr<std::string>& report) {
  const auto readers = std::exchange(waiting_, {});
  lock.unlock();
  for (const auto& [key, reader] : readers) reader(report);
}

}  // namespace posecast
