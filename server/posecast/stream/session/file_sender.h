// Sends the files that a subscriber asks for between its frames, without making those frames late.
#pragma once

#include <array>
#include <deque>
#include <limits>
#include <memory>
#include <optional>
#include <string>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include "posecast/wire/download.h"

namespace posecast {

namespace v1 {
class DownloadRequest;
class SubscribeResponse;
}  // namespace v1

// Cuts one subscriber's files into chunks. A frame waits behind all the chunks that are on their way, so the sender
// keeps those within a *window* of bytes. The window grows while acknowledgements come promptly, and shrinks once
// chunks begin to queue in the network. Times are in seconds on any steady clock. It is not thread-safe.
class FileSender {
 public:
  // The most files that may be waiting, in a stream or in a Download call.
  static constexpr size_t kMostFiles = 65'536;
  // A smaller file is charged as this many bytes, since finding and sending it takes about as long as they would.
  static constexpr size_t kLeastFileCost = size_t{8} << 10;

  // Returns a file's bytes.
  using Find = absl::FunctionRef<absl::StatusOr<std::shared_ptr<const std::string>>(DownloadId file)>;
  // Charges bytes to a rate limit. Returns false, and charges nothing, if that would exceed it.
  using Charge = absl::FunctionRef<bool(size_t bytes)>;

  // Queues the request's files. Returns false, and queues none, if too many would then be waiting.
  bool Add(const v1::DownloadRequest& request);
  // Notes that the client has processed `count` responses in all. Fails if fewer have been sent.
  absl::Status Acknowledge(uint64_t count, double now);
  // Adds the next chunks to `out`, as far as the window and the rate limit allow. Returns whether it added any.
  bool Write(Find find, Charge charge, double now, v1::SubscribeResponse& out);

  bool has_files() const;

 private:
  // The waiting files of one kind.
  struct Queue {
    std::deque<uint64_t> ids;
    std::shared_ptr<const std::string> first;  // The bytes of the first file, once it has been looked up.
    size_t sent = 0;                           // How many of those bytes have been sent.
  };

  // A response that has not been acknowledged.
  struct Flight {
    size_t bytes;
    double sent_at;
  };

  // Adds one chunk of up to `most` bytes of the queue's first file to `out`. Returns its size, or nothing if the rate
  // limit does not allow it.
  static std::optional<size_t> WriteChunk(DownloadKind kind, Queue& queue, size_t most, Find find, Charge charge,
                                          v1::SubscribeResponse& out);

  std::array<Queue, 3> queues_;  // These are in the order of DownloadKind.
  std::deque<Flight> flights_;
  uint64_t acknowledged_ = 0;
  size_t bytes_in_flight_ = 0;
  size_t window_ = size_t{8} << 10;
  double least_round_trip_ = std::numeric_limits<double>::infinity();
};

}  // namespace posecast
