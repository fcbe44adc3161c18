// A limit on the memory that decoding one frame may take.
#pragma once

#include <cstdint>

#include <absl/status/status.h>

namespace posecast::wire {

// Counts the memory that one frame takes once it is decoded. A few bits can stand for a whole pose or a long name, so a
// small malicious frame could otherwise fill the memory.
class DecodeBudget {
 public:
  static constexpr uint64_t kBytes = uint64_t{512} << 20;

  // Charges `bytes` to the budget. Fails once the total exceeds kBytes.
  absl::Status Spend(uint64_t bytes) {
    spent_ += bytes;
    return spent_ <= kBytes ? absl::OkStatus() : absl::DataLossError("a frame would take more than 512 MiB to decode");
  }

  uint64_t spent() const { return spent_; }

 private:
  uint64_t spent_ = 0;
};

}  // namespace posecast::wire
