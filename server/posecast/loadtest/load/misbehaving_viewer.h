// The abusive clients of `posecast loadtest --misbehaving`, which test that a server's limits protect its honest ones.
#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "posecast/loadtest/load/world_context.h"

namespace grpc {
class Channel;
class ClientContext;
}  // namespace grpc

namespace posecast::loadtest {

// A viewer with a valid token that uses up as much of a server's resources as it can, in one of several ways, until it
// is destroyed. It makes its own gRPC calls, since the SDK would not do these things.
class MisbehavingViewer {
 public:
  // Counts that all of a test's misbehaving viewers add to.
  struct Totals {
    std::atomic<uint64_t> calls = 0;
    std::atomic<uint64_t> refusals = 0;
    std::atomic<uint64_t> bytes = 0;  // The bytes that the server has sent them.
  };

  // Starts a viewer. `index` chooses its way of misbehaving. `context` and `totals` must outlive it.
  static absl::StatusOr<std::unique_ptr<MisbehavingViewer>> Start(const WorldContext& context, size_t index,
                                                                  Totals& totals);
  MisbehavingViewer(const WorldContext& context, Totals& totals) : context_(context), totals_(totals) {}
  ~MisbehavingViewer();

 private:
  class RawCall;

  // These are the kinds of abuse. Each makes one call, and is repeated on several threads at once. `attempt` starts at
  // the thread's number and rises with each call, so that calls can differ.
  void WatchEveryone(int attempt);       // Subscribes to every character.
  void SendHugeInterests(int attempt);   // Sends an interest that lists up to a million characters.
  void NeverStart(int attempt);          // Opens a stream, and never sends its first message.
  void SendHugeRequests(int attempt);    // Sends an 8 MiB request that would be far larger once parsed.
  void DownloadForEver(int attempt);     // Downloads one mesh 65,536 times.
  void ResumeFromLongAgo(int attempt);   // Resumes a stream from the first tick that this viewer saw.
  void NeverRead(int attempt);           // Subscribes, and never reads a frame.
  void FloodWithInterests(int attempt);  // Changes its interest as fast as it can.
  void FloodWithCalls(int attempt);      // Makes empty calls as fast as it can.

  // Subscribes once, to learn the ids and the tick that the abusive requests name.
  absl::Status FetchWorldIds();
  // Sleeps for `seconds`, or until the viewer is being destroyed. Returns false in the second case.
  bool Pause(double seconds);

  const WorldContext& context_;
  Totals& totals_;
  Credentials credentials_;
  std::shared_ptr<grpc::Channel> channel_;
  // FetchWorldIds() takes these three from the first frame. `rig_` is the id of a rig to download.
  uint64_t world_id_ = 0;
  uint64_t first_tick_ = 0;
  uint64_t rig_ = 0;

  std::mutex mutex_;  // Guards `is_stopping_` and `calls_`.
  std::condition_variable stopped_;
  bool is_stopping_ = false;
  std::set<grpc::ClientContext*> calls_;  // The open calls, which the destructor cancels.
  std::vector<std::jthread> threads_;
};

}  // namespace posecast::loadtest
