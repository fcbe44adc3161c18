// The abusive clients of `posecast loadtest --misbehaving`, which test that a server's limits protect its honest ones.
#pragma once

#include <memory>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

#include "posecast/loadtest/load/raw_call.h"
#include "posecast/loadtest/load/world_context.h"

namespace posecast::loadtest {

// A viewer with a valid token that uses up as much of a server's resources as it can, in one of several ways, until it
// is destroyed. It uses the reliable transport that the honest clients start on.
class MisbehavingViewer {
 public:
  // Starts a viewer. `index` chooses its way of misbehaving. `context` and `totals` must outlive it.
  static absl::StatusOr<std::unique_ptr<MisbehavingViewer>> Start(const WorldContext& context, size_t index,
                                                                  CallTotals& totals);
  MisbehavingViewer(const WorldContext& context, Credentials credentials, CallTotals& totals);
  ~MisbehavingViewer() { stop_.request_stop(); }

 private:
  // One kind of abuse: the call to repeat, on how many threads, and the pause before each call. `attempt` starts at the
  // thread's number and rises with each call, so that calls can differ.
  struct Way {
    void (MisbehavingViewer::*abuse)(RawCall& call, int attempt) const;
    int threads;
    double pause_seconds;
    const char* grpc_method = "/posecast.v1.StreamService/Subscribe";
  };

  // Returns the way of the viewer at `index`.
  static Way WayOf(StreamTransport transport, size_t index);

  // These kinds of abuse are for every transport.
  void WatchEveryone(RawCall& call, int attempt) const;       // Subscribes to every character.
  void SendHugeInterests(RawCall& call, int attempt) const;   // Sends an interest of up to a million characters.
  void NeverStart(RawCall& call, int attempt) const;          // Opens a stream, and never sends its first message.
  void SendHugeRequest(RawCall& call, int attempt) const;     // Sends 8 MiB that would be far larger once parsed.
  void ResumeFromLongAgo(RawCall& call, int attempt) const;   // Resumes from the first tick that this viewer saw.
  void FloodWithInterests(RawCall& call, int attempt) const;  // Changes its interest as fast as it can.

  // These are for gRPC.
  void DownloadForEver(RawCall& call, int attempt) const;  // Downloads one mesh 65,536 times.
  void NeverRead(RawCall& call, int attempt) const;        // Subscribes, and never reads a frame.
  void MakeEmptyCall(RawCall& call, int attempt) const;    // Asks for no files.

  // These are their counterparts for WebSockets, which carry nothing but streams.
  void DownloadInStream(RawCall& call, int attempt) const;  // Downloads one mesh 65,536 times.
  void StopReading(RawCall& call, int attempt) const;       // Subscribes, and then leaves the socket alone.
  void FloodWithPings(RawCall& call, int attempt) const;    // Sends pings as fast as it can.

  // Starts a call over the transport that is under test.
  absl::StatusOr<std::unique_ptr<RawCall>> Open(const Way& way) const;
  // Subscribes once, to learn the ids and the tick that the abusive requests name.
  absl::Status FetchWorldIds();
  // Sleeps for `seconds`, or until the viewer is being destroyed. Returns false in the second case.
  bool Pause(double seconds) const;

  const WorldContext& context_;
  std::stop_source stop_;
  const CallTarget target_;
  std::shared_ptr<grpc::Channel> channel_;  // It is null unless gRPC is under test.
  // FetchWorldIds() takes these three from the first frame. `rig_` is the id of a rig to download.
  uint64_t world_id_ = 0;
  uint64_t first_tick_ = 0;
  uint64_t rig_ = 0;
  std::vector<std::jthread> threads_;  // Declared last, so that they end before the other members are destroyed.
};

}  // namespace posecast::loadtest
