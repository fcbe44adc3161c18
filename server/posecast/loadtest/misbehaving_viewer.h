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

#include "posecast/loadtest/site.h"

namespace grpc {
class Channel;
class ClientContext;
}  // namespace grpc

namespace posecast::loadtest {

// A viewer with a good token that takes all it can from a server, in one of several ways. It does not use the SDK,
// which would not do these things. It stops when it goes.
class MisbehavingViewer {
 public:
  struct Totals {
    std::atomic<uint64_t> calls = 0;
    std::atomic<uint64_t> refusals = 0;
    std::atomic<uint64_t> bytes = 0;  // That the viewers have been sent.
  };

  // The number chooses its way of misbehaving.
  static absl::StatusOr<std::unique_ptr<MisbehavingViewer>> Start(const Site& site, size_t number, Totals& totals);
  MisbehavingViewer(const Site& site, Totals& totals) : site_(site), totals_(totals) {}
  ~MisbehavingViewer();

 private:
  class RawCall;

  // Each of these makes one call, and is repeated on several threads at once.
  void WatchEveryone(int turn);
  void SendHugeInterests(int turn);
  void NeverStart(int turn);
  void SendHugeRequests(int turn);
  void DownloadForEver(int turn);
  void ResumeFromLongAgo(int turn);
  void NeverRead(int turn);
  void FloodWithInterests(int turn);
  void FloodWithCalls(int turn);

  absl::Status LearnOfWorld();
  // Returns false once the viewer is to stop.
  bool Pause(double seconds);

  const Site& site_;
  Totals& totals_;
  Credentials credentials_;
  std::shared_ptr<grpc::Channel> channel_;
  uint64_t world_id_ = 0;
  uint64_t first_tick_ = 0;
  uint64_t rig_ = 0;

  std::mutex mutex_;
  std::condition_variable stopped_;
  bool is_stopping_ = false;
  std::set<grpc::ClientContext*> calls_;
  std::vector<std::jthread> threads_;
};

}  // namespace posecast::loadtest
