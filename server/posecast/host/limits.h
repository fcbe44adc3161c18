#pragma once

#include <atomic>
#include <cstddef>

namespace posecast {

// What a server takes, of all its worlds together.
struct ServerLimits {
  size_t worlds = 1024;
  size_t characters = 1'000'000;
  size_t subscribers = 10'000;
  size_t request_bytes = size_t{64} << 20;
  size_t batch_entries = 250'000;
  // Of one FindHits or Locate call. A world on its own clock can catch up on a quarter of a second.
  double query_milliseconds = 200;
  double calls_a_second = 50'000;  // Of one subject; or without tokens, of one connection.
  double viewer_calls_a_second = 20;
  double viewer_download_bytes_a_second = 8 << 20;
};

// One holder's part of something that there is only so much of. The holders may be on any threads.
class Share {
 public:
  explicit Share(std::atomic<size_t>& total) : total_(total) {}
  Share(const Share&) = delete;
  Share& operator=(const Share&) = delete;
  ~Share() { Set(0); }

  // False if that would take the total past `most`.
  bool TryAdd(size_t more, size_t most) {
    size_t total = total_;
    do {
      if (more > 0 && total + more > most) return false;
    } while (!total_.compare_exchange_weak(total, total + more));
    own_ += more;
    return true;
  }
  void Set(size_t own) {
    if (own != own_) total_ += own - own_;
    own_ = own;
  }

 private:
  std::atomic<size_t>& total_;
  size_t own_ = 0;
};

}  // namespace posecast
