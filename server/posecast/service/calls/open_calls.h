// The set of a server's calls that have begun and not ended.
#pragma once

#include <memory>
#include <mutex>
#include <set>

namespace posecast {

class Call;

// Keeps each call alive until gRPC is done with it, and polls the calls for their deadlines. Any thread may use it.
class OpenCalls {
 public:
  void Add(const std::shared_ptr<Call>& call);
  void Remove(const std::shared_ptr<Call>& call);
  // Calls Call::Poll() on every open call. Do this several times a second.
  void Poll() const;
  size_t size() const;

 private:
  mutable std::mutex mutex_;
  std::set<std::shared_ptr<Call>> calls_;
};

}  // namespace posecast
