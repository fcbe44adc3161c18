#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "posecast/service/call.h"
#include "posecast/v1/stream.pb.h"

namespace posecast {

// The meshes that have been asked for, as clients download them. Each is serialized once, however many ask. Any thread
// may use it.
class MeshStore {
 public:
  absl::StatusOr<std::shared_ptr<const std::string>> Find(const graph::Catalog& catalog, uint64_t rig_id);

 private:
  struct Entry {
    std::weak_ptr<const Rig> rig;
    std::shared_ptr<const std::string> bytes;
  };

  std::mutex mutex_;
  std::map<uint64_t, Entry> entries_;
};

// One Download call. A viewer's downloads are slowed to its allowance, all of them together.
class DownloadCall final : public Call {
 public:
  DownloadCall(const CallContext& server, MeshStore& meshes) : Call(server), meshes_(meshes) {}

 private:
  absl::Status OnRequest(grpc::ByteBuffer& bytes) override;
  void OnWritten() override { SendChunk(); }
  void OnPoll() override;

  // Only one thread at a time is in this: the one whose write has ended, or the one that has ended a pause.
  void SendChunk();

  MeshStore& meshes_;
  v1::DownloadRequest request_;
  int next_file_ = 0;
  std::shared_ptr<const std::string> file_;
  size_t sent_ = 0;
  std::atomic<bool> is_paused_ = false;
};

}  // namespace posecast
