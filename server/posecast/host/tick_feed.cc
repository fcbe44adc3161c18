#include "posecast/host/tick_feed.h"

#include <algorithm>

#include <fmt/core.h>

#include "posecast/v1/state.pb.h"

namespace posecast {
namespace {

constexpr size_t kKeptSeconds = 60;
constexpr size_t kMostReportBytes = size_t{256} << 20;
constexpr size_t kSavedSeconds = 2;
constexpr size_t kMostSavedReportBytes = size_t{8} << 20;

}  // namespace

uint64_t TickFeed::Start(Detail detail) {
  const std::lock_guard lock(mutex_);
  wanted_ = std::max<Detail>(wanted_, detail);
  return first_ + reports_.size();
}

void TickFeed::Add(std::string report) {
  std::unique_lock lock(mutex_);
  bytes_ += report.size();
  reports_.push_back(report);
  for (; reports_.size() > kKeptSeconds * reports_a_second_ || (bytes_ > kMostReportBytes && reports_.size() > 1);
       reports_.pop_front(), ++first_)
    bytes_ -= reports_.front().size();
  Wake(std::move(lock), std::move(report));
}

void TickFeed::Read(uint64_t number, const void* key, Reader reader) {
  std::unique_lock lock(mutex_);
  absl::StatusOr<std::string> report = absl::InvalidArgumentError("the world has not made that report");
  if (number < first_) {
    report =
        absl::DataLossError(fmt::format("this controller is so far behind that {} reports are lost", first_ - number));
  } else if (number - first_ < reports_.size()) {
    report = reports_[number - first_];
  } else if (!closed_.ok()) {
    report = closed_;
  } else if (number - first_ == reports_.size()) {
    waiting_[key] = std::move(reader);
    return;
  }
  lock.unlock();
  reader(report);
}

bool TickFeed::Cancel(const void* key) {
  const std::lock_guard lock(mutex_);
  return waiting_.erase(key) > 0;
}

void TickFeed::Close(const absl::Status& why) {
  std::unique_lock lock(mutex_);
  closed_ = why;
  Wake(std::move(lock), why);
}

void TickFeed::Save(v1::SavedFeed& out) const {
  const std::lock_guard lock(mutex_);
  size_t first = reports_.size();
  for (size_t bytes = 0;
       first > 0 && reports_.size() - first < kSavedSeconds * reports_a_second_ && bytes < kMostSavedReportBytes;)
    bytes += reports_[--first].size();
  out.mutable_cursor()->set_world_id(id_);
  out.mutable_cursor()->set_reports(first_ + first);
  out.set_following(static_cast<v1::Following>(wanted_.load()));
  for (; first < reports_.size(); ++first) out.add_reports(reports_[first]);
}

void TickFeed::Load(const v1::SavedFeed& saved) {
  id_ = saved.cursor().world_id();
  first_ = saved.cursor().reports();
  wanted_ = static_cast<Detail>(saved.following());
  for (const std::string& report : saved.reports()) Add(report);
}

void TickFeed::Wake(std::unique_lock<std::mutex> lock, const absl::StatusOr<std::string>& report) {
  const auto readers = std::exchange(waiting_, {});
  lock.unlock();
  for (const auto& [key, reader] : readers) reader(report);
}

}  // namespace posecast
