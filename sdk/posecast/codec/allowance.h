#pragma once

#include <cstddef>

#include <absl/status/status.h>

namespace posecast::wire {

// What one frame may take once it is decoded. A few bits can stand for a whole pose, or a long name.
class Allowance {
 public:
  static constexpr size_t kBytes = size_t{512} << 20;

  absl::Status Spend(size_t bytes) {
    spent_ += bytes;
    return spent_ <= kBytes ? absl::OkStatus() : absl::DataLossError("a frame would take more than 512 MiB to decode");
  }

  size_t spent() const { return spent_; }

 private:
  size_t spent_ = 0;
};

}  // namespace posecast::wire
