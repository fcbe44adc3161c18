#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <string>

#include <absl/status/statusor.h>

namespace posecast {

// A world's recent reports, serialized and counted from 0, for the controllers that follow it. Any thread may use it.
class TickFeed {
 public:
  using Reader = std::function<void(const absl::StatusOr<std::string>& report)>;

  TickFeed(uint64_t id, double tick_rate) : id_(id), most_reports_(static_cast<size_t>(60 * tick_rate)) {}

  uint64_t id() const { return id_; }
  bool is_wanted() const { return is_wanted_; }
  // From now on it is wanted. Returns the number of the next report.
  uint64_t Start();

  void Add(std::string report);
  // Calls the reader once, now or when the report comes, unless it is cancelled by its key first.
  void Read(uint64_t number, const void* key, Reader reader);
  // Whether it was waiting.
  bool Cancel(const void* key);
  void Close(const absl::Status& why);

 private:
  void Wake(std::unique_lock<std::mutex> lock, const absl::StatusOr<std::string>& report);

  const uint64_t id_;
  const size_t most_reports_;
  std::atomic<bool> is_wanted_ = false;
  std::mutex mutex_;
  std::deque<std::string> reports_;
  uint64_t first_ = 0;
  size_t bytes_ = 0;
  std::map<const void*, Reader> waiting_;
  absl::Status closed_;
};

}  // namespace posecast
