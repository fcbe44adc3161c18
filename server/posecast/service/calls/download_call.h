// The stream service's Download method, which sends meshes, clips and graphs in chunks.
#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <string>

#include "posecast/service/calls/call.h"
#include "posecast/wire/download.h"

namespace posecast {

// One Download call. It sends the requested files, one chunk at a time. It pauses whenever a
// viewer's downloads, all together, would exceed that viewer's rate limit.
class DownloadCall final : public Call {
 public:
  using Call::Call;

 private:
  absl::Status OnRequest(grpc::ByteBuffer& bytes) override;
  void OnWritten() override { SendChunk(); }
  void OnPoll() override;

  // Sends the next chunk, or pauses, or ends the call. It needs no lock, because only one thread at a time can be in
  // it: the one whose write has just ended, or the one that has just ended a pause.
  void SendChunk();

  std::deque<DownloadId> waiting_;           // The files that have not been begun.
  std::shared_ptr<const std::string> file_;  // The file that is being sent, or null between files.
  size_t sent_ = 0;                          // How many bytes of `file_` have been sent.
  std::atomic<bool> is_paused_ = false;
};

}  // namespace posecast
