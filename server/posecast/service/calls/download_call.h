// The stream service's Download method, which sends meshes and clips in chunks.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "posecast/service/calls/call.h"
#include "posecast/v1/stream.pb.h"

namespace posecast {

// Caches serialized meshes, so that each is serialized once however many clients ask for it. Any thread may use it.
class MeshStore {
 public:
  // Returns the serialized v1::Mesh of a rig, or NOT_FOUND. Adding a mesh drops those whose rigs have been freed.
  absl::StatusOr<std::shared_ptr<const std::string>> Find(const graph::Catalog& catalog, uint64_t rig_id);

 private:
  // A serialized mesh. It may be evicted once `rig` has expired.
  struct Entry {
    std::weak_ptr<const Rig> rig;
    std::shared_ptr<const std::string> bytes;
  };

  std::mutex mutex_;
  std::map<uint64_t, Entry> entries_;  // The key is the rig's id.
};

// One Download call. It sends the requested meshes and then the clips, one chunk at a time. It pauses whenever a
// viewer's downloads, all together, would exceed that viewer's rate limit.
class DownloadCall final : public Call {
 public:
  DownloadCall(const CallContext& server, MeshStore& meshes) : Call(server), meshes_(meshes) {}

 private:
  absl::Status OnRequest(grpc::ByteBuffer& bytes) override;
  void OnWritten() override { SendChunk(); }
  void OnPoll() override;

  // Sends the next chunk, or pauses, or ends the call. It needs no lock, because only one thread at a time can be in
  // it: the one whose write has just ended, or the one that has just ended a pause.
  void SendChunk();

  MeshStore& meshes_;
  v1::DownloadRequest request_;
  int next_file_ = 0;                        // An index into the requested meshes followed by the requested clips.
  std::shared_ptr<const std::string> file_;  // The file that is being sent, or null between files.
  size_t sent_ = 0;                          // How many bytes of `file_` have been sent.
  std::atomic<bool> is_paused_ = false;
};

}  // namespace posecast
