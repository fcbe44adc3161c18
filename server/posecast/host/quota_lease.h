// Counts the use of something that is limited and shared, such as a server's characters or a caller's open calls.
#pragma once

#include <atomic>
#include <cstddef>

#include "posecast/base/assert.h"

namespace posecast {

// Holds a part of a shared quota: it adds to a shared counter, and subtracts its part again when it is destroyed.
// Leases on the same counter may be on different threads, but only one thread at a time may use each lease.
class QuotaLease {
 public:
  // `total` must outlive the lease.
  explicit QuotaLease(std::atomic<size_t>& total) : total_(total) {}
  QuotaLease(const QuotaLease&) = delete;
  QuotaLease& operator=(const QuotaLease&) = delete;
  ~QuotaLease() { Set(0); }

  // Acquires `count` more units. Returns false, and acquires nothing, if that would raise the total above `limit`.
  bool TryAdd(size_t count, size_t limit) {
    size_t total = total_;
    do {
      if (count > 0 && total + count > limit) return false;
    } while (!total_.compare_exchange_weak(total, total + count));
    held_ += count;
    return true;
  }

  // Makes the lease hold exactly `count`, whatever the limit.
  void Set(size_t count) {
    POSECAST_ASSERT(total_ >= held_);
    if (count != held_) total_ += count - held_;
    held_ = count;
  }

 private:
  std::atomic<size_t>& total_;
  size_t held_ = 0;
};

}  // namespace posecast
