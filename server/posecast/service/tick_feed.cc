#include "posecast/service/tick_feed.h"

#include <fmt/core.h>

namespace posecast {
namespace {

constexpr size_t kMostReportBytes = size_t{256} << 20;

}  // namespace

uint64_t TickFeed::Start() {
  const std::lock_guard lock(mutex_);
  is_wanted_ = true;
  return first_ + reports_.size();
}

void TickFeed::Add(std::string report) {
  std::unique_lock lock(mutex_);
  bytes_ += report.size();
  reports_.push_back(report);
  for (; reports_.size() > most_reports_ || (bytes_ > kMostReportBytes && reports_.size() > 1);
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

void TickFeed::Wake(std::unique_lock<std::mutex> lock, const absl::StatusOr<std::string>& report) {
  const auto readers = std::exchange(waiting_, {});
  lock.unlock();
  for (const auto& [key, reader] : readers) reader(report);
}

}  // namespace posecast
