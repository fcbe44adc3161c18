// Holds the server's messages from when they arrive until the player handles them.
#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <absl/status/status.h>

namespace posecast::v1 {
class SubscribeResponse;
}

namespace posecast::internal {

// A queue of responses and slices. Only the connection's thread may use it.
class Inbox {
 public:
  // A response, or else a slice of a frame.
  struct Item {
    std::shared_ptr<const v1::SubscribeResponse> response;
    std::string slice;
    size_t size;  // The size of its message.
  };

  // Fails if `message` is not a response.
  absl::Status AddResponse(std::string_view message);
  void AddSlice(std::string slice);
  // Returns the oldest item. With `only_files`, it returns the oldest response that has chunks of files.
  std::optional<Item> Take(bool only_files);
  void Clear() { items_.clear(); }

 private:
  std::deque<Item> items_;
};

}  // namespace posecast::internal
