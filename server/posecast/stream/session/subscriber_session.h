// The server's side of the stream's protocol, which every transport shares. docs/wire.md describes that protocol.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "posecast/stream/frame_sink.h"
#include "posecast/stream/session/file_sender.h"
#include "posecast/stream/session/message_sink.h"
#include "posecast/wire/interest.h"

namespace posecast {

namespace v1 {
class SubscribeRequest;
}

// One stream of one client. It checks the client's requests against the limits, passes them on to the world's
// Broadcast, and answers pings and downloads. As that broadcast's FrameSink, it sends each frame without parsing it.
//
// A subclass says who the client is, and how to reach its world. A session must be owned by a shared_ptr.
class SubscriberSession : public FrameSink, public std::enable_shared_from_this<SubscriberSession> {
 public:
  // The most messages a second from a viewer.
  static constexpr double kViewerMessagesPerSecond = 1000;
  // For rate limiting, a large message counts as one more message for every kBytesPerMessage bytes.
  static constexpr size_t kBytesPerMessage = 1024;

  explicit SubscriberSession(std::weak_ptr<MessageSink> transport) : transport_(std::move(transport)) {}

  // Handles a request whose message had `size` bytes. The transport calls this for one request at a time, and must end
  // the stream if it fails.
  absl::Status Handle(const v1::SubscribeRequest& request, size_t size);
  // Sends the next chunks of files, if any are due. The transport calls this from any thread, whenever it has written
  // all its responses, and several times a second.
  void SendFiles();

  // The world's thread calls these three, for FrameSink.
  void Send(std::string frame) final;
  void Close(absl::Status why) final;
  size_t unsent() const final;

 protected:
  // What one request after the first changes.
  struct Update {
    std::string token;  // A renewed token, or empty.
    // The interest that the client asks for. It is given again with a new token, which may allow more of it.
    std::optional<Interest> interest;
    std::optional<uint64_t> acknowledged_tick;
    std::optional<double> link_rate;  // What the link carries in a second, or 0 if it is no longer congested.
  };

  // Returns whether the client is untrusted, and so has the limits of a viewer.
  virtual bool is_viewer() const = 0;
  // Charges `messages` to the client's rate limit, and fails if that is exceeded.
  virtual absl::Status ChargeMessages(double messages) = 0;
  // Charges `bytes` to the client's limit on downloads. Returns false, and charges nothing, if that would exceed it.
  // Any thread may call this and FindFile().
  virtual bool ChargeDownload(size_t bytes) = 0;
  virtual absl::StatusOr<std::shared_ptr<const std::string>> FindFile(DownloadId file) = 0;
  // Returns the error for a list that is too long.
  virtual absl::Status RefuseList(const std::string& why) { return absl::ResourceExhaustedError(why); }
  // Returns the address at which the client could reach this stream over UDP, or an empty string.
  virtual std::string udp_address() const { return {}; }
  // Returns the time in seconds, on a steady clock.
  virtual double now() const = 0;
  // Adds this session to the broadcast of `world`. The subscription's lists are sorted.
  virtual absl::Status Subscribe(const std::string& world, Subscription subscription) = 0;
  // Passes an update on to that broadcast.
  virtual absl::Status Apply(Update update) = 0;

  bool has_started() const { return has_started_; }

 private:
  // Charges `request`, whose size is `size`, to the rate limit.
  absl::Status Charge(const v1::SubscribeRequest& request, size_t size);
  // Sorts a list of characters from the client, to spare the world's thread. Fails if it is too long.
  absl::Status CheckAndSort(std::vector<CharacterId>& ids);
  // Handles the first request.
  absl::Status Start(const v1::SubscribeRequest& request);
  // Handles the parts of a request that are about downloads.
  absl::Status HandleFiles(const v1::SubscribeRequest& request);

  const std::weak_ptr<MessageSink> transport_;
  std::atomic<uint64_t> sent_ = 0;  // How many frames, and responses with chunks, have been sent.

  // Only Handle() uses these.
  bool has_started_ = false;
  Interest requested_interest_;
  uint64_t free_acknowledgements_ = 0;  // How many acknowledgements have been let through without charge.

  std::string welcome_;  // The serialized Welcome. Start() sets it, and the first Send() takes it.

  std::atomic<bool> is_sending_files_ = false;  // Whether a thread is in SendFiles().
  std::mutex files_mutex_;                      // Guards `files_`.
  FileSender files_;
};

}  // namespace posecast
