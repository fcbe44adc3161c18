#pragma once

#include <array>
#include <atomic>
#include <cmath>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <string>

#include <absl/status/statusor.h>

namespace posecast::v1 {
class SavedFeed;
}

namespace posecast {

// A world's recent reports, serialized and counted from 0, for the controllers that follow it. Any thread may use it.
class TickFeed {
 public:
  enum class Detail : uint8_t { kNone, kEvents, kAll };  // As v1::Following.
  using Reader = std::function<void(const absl::StatusOr<std::string>& report)>;

  TickFeed(uint64_t id, double tick_rate) : id_(id), reports_a_second_(static_cast<size_t>(std::ceil(tick_rate))) {}

  uint64_t id() const { return id_; }
  Detail wanted() const { return wanted_; }
  // Returns the most that a present follower has asked for, or one that has left so lately that it could still resume.
  Detail needed() const;
  // With kNone, it drops its reports, and no follower can resume.
  void SetWanted(Detail detail);
  // Returns the number of the next report.
  uint64_t Join(Detail detail);
  void Leave(Detail detail);

  void Add(std::string report);
  // Calls the reader once, now or when the report comes, unless it is cancelled by its key first.
  void Read(uint64_t number, const void* key, Reader reader);
  // Whether it was waiting.
  bool Cancel(const void* key);
  void Close(const absl::Status& why);

  // With only the last two seconds' reports.
  void Save(v1::SavedFeed& out) const;
  void Load(const v1::SavedFeed& saved);
  // Those who followed it cannot go on, since it may have lost what they have seen.
  void SetId(uint64_t id) { id_ = id; }

 private:
  void Wake(std::unique_lock<std::mutex> lock, const absl::StatusOr<std::string>& report);

  std::atomic<uint64_t> id_;
  const size_t reports_a_second_;
  std::atomic<Detail> wanted_ = Detail::kNone;
  mutable std::mutex mutex_;
  std::deque<std::string> reports_;
  uint64_t first_ = 0;
  size_t bytes_ = 0;
  struct Followers {
    size_t count = 0;
    uint64_t last_report = 0;  // The number of the next report, when there last was one of them.
  };
  std::array<Followers, 3> followers_;  // By detail.
  std::map<const void*, Reader> waiting_;
  absl::Status closed_;
};

}  // namespace posecast
