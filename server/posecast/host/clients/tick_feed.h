// The buffer behind FollowTicks, with which a game server gets a report of each tick of a world.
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

// Holds up to a minute of a world's serialized tick reports, numbered from 0. A *follower* here is a client of
// FollowTicks, such as a game server, that reads them; after a broken connection it can resume at any report that is
// still here. Any thread may use this class.
class TickFeed {
 public:
  // How much a report contains: there are no reports, or only events, or everything. The values are those of
  // v1::Following.
  enum class Detail : uint8_t { kNone, kEvents, kAll };
  // Receives one report, or the reason why that report will never come.
  using Reader = std::function<void(const absl::StatusOr<std::string>& report)>;

  TickFeed(uint64_t id, double tick_rate) : id_(id), reports_per_second_(static_cast<size_t>(std::ceil(tick_rate))) {}

  // Returns the feed's id. A follower can resume only in a feed with the same id as the one that it began in.
  uint64_t id() const { return id_; }
  void SetId(uint64_t id) { id_ = id; }

  // Returns the detail in which the world is to make its reports.
  Detail detail() const { return detail_; }
  // Sets the detail of future reports. With kNone the feed drops its reports, and no follower can resume.
  void SetDetail(Detail detail);
  // Returns the most detail that any follower needs, counting those that left so recently that they could still resume.
  Detail NeededDetail() const;

  // Registers a follower that wants `detail`, and returns the number of the next report.
  uint64_t Join(Detail detail);
  // Unregisters a follower. `detail` must be the value that it passed to Join().
  void Leave(Detail detail);

  // Appends a report, and calls the readers that were waiting for it.
  void Add(std::string report);
  // Calls `reader` once with the report `number`: immediately if it is buffered, and otherwise from Add() or Close().
  // `key` identifies the read to Cancel().
  void Read(uint64_t number, const void* key, Reader reader);
  // Cancels the read that was started with `key`, if it is still waiting. Its reader is not called.
  void Cancel(const void* key);
  // Fails the reads that are waiting with `why`, and likewise any later read that would have to wait.
  void Close(const absl::Status& why);

  // Serializes the feed for a checkpoint, with only the last two seconds of its reports.
  void Save(v1::SavedFeed& out) const;
  // Restores what Save() wrote.
  void Load(const v1::SavedFeed& saved);

 private:
  // The followers who want one level of detail.
  struct Followers {
    size_t count = 0;
    uint64_t last_seen_at = 0;  // The number that the next report had when one of them was last known to be there.
  };

  // Releases the lock, and then gives `report` to every reader that was waiting.
  void WakeReaders(std::unique_lock<std::mutex> lock, const absl::StatusOr<std::string>& report);

  std::atomic<uint64_t> id_;
  const size_t reports_per_second_;
  std::atomic<Detail> detail_ = Detail::kNone;

  mutable std::mutex mutex_;  // Guards all that follows.
  std::deque<std::string> reports_;
  uint64_t first_ = 0;                     // The number of the oldest report in `reports_`.
  size_t bytes_ = 0;                       // The total size of the reports.
  std::array<Followers, 3> followers_;     // One entry for each Detail.
  std::map<const void*, Reader> waiting_;  // The readers that are waiting for the next report, by key.
  absl::Status close_reason_;              // OK until Close() is called.
};

}  // namespace posecast
