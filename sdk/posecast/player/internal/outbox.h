// Composes the messages that a player sends.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "posecast/wire/delivery.h"
#include "posecast/wire/interest.h"

namespace posecast::v1 {
class SubscribeRequest;
}

namespace posecast::internal {

// Holds what a player has yet to tell the server. It keeps only the latest value of each kind, so nothing piles up
// while the connection is slow or closed. Times are in seconds on the player's clock. It is not thread-safe.
class Outbox {
 public:
  Outbox(std::string world, Subscription subscription);

  // Makes the next message the first of the stream's attempt number `attempt`, which resumes from `resume` if given.
  void Restart(uint32_t attempt, std::optional<Resume> resume, Delivery delivery);
  // Acknowledges the frame of `tick`, and all before it.
  void AcknowledgeFrame(uint64_t tick);
  // Acknowledges one more response with chunks of files.
  void AcknowledgeChunks();
  void SetInterest(const Interest& interest);
  void SetToken(std::string token);

  // Returns whether the present attempt's first message has been written.
  bool has_started() const { return !unsent_.start; }
  // Returns when Write() will next have something to add, or nothing if no message is waiting.
  std::optional<double> due_at() const;
  // Adds all that is due to `out`.
  void Write(double now, v1::SubscribeRequest& out);

 private:
  // Says which values the present attempt has not sent yet.
  struct Unsent {
    bool start = true;
    bool tick = false;
    bool chunks = false;
    bool interest = false;
    bool token = false;
  };

  const std::string world_;
  Subscription subscription_;
  std::string token_;
  uint32_t attempt_ = 1;
  std::optional<uint64_t> acknowledged_tick_;
  uint64_t acknowledged_chunks_ = 0;
  Unsent unsent_;
  double next_interest_at_ = 0;  // The earliest time at which another interest may be sent by itself.
};

}  // namespace posecast::internal
