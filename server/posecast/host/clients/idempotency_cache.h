// Lets a client retry a call, after a broken connection or a restart, without the call being applied twice.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>

#include <absl/status/statusor.h>

namespace posecast::v1 {
class SavedAnswers;
}

namespace posecast {

// Caches the serialized responses to a world's most recent calls, so that a retry gets the original response. Evicts
// the oldest when it is full. Only the world's thread may use it.
class IdempotencyCache {
 public:
  // A call's idempotency key, which mirrors v1::CallId.
  struct CallId {
    uint64_t caller;    // The number that the client has chosen for itself.
    uint64_t sequence;  // A number that rises with each of the client's calls.

    auto operator<=>(const CallId&) const = default;
  };

  // Returns the response to the call, or null if the call is new. Fails with ABORTED if the call is so old that its
  // response may have been evicted. The pointer is valid until the next Store().
  absl::StatusOr<const std::string*> Find(const CallId& call) const;
  // Caches the response to `call`, unless one is cached already.
  void Store(const CallId& call, std::string response);

  // Serializes the cache for a checkpoint. Only the newest responses are saved, since a caller may still be waiting for
  // those. The others are recorded as evicted.
  void Save(v1::SavedAnswers& out) const;
  // Restores what Save() wrote.
  void Load(const v1::SavedAnswers& saved);

 private:
  // Records that the response to `call` was evicted, so that Find() rejects a retry instead of treating it as new.
  void MarkEvicted(const CallId& call);

  std::map<CallId, std::string> responses_;
  std::deque<CallId> order_;              // The keys of `responses_`, oldest first.
  size_t bytes_ = 0;                      // The total size of the responses.
  std::map<uint64_t, uint64_t> evicted_;  // Maps each caller to the highest sequence whose response is gone.
  std::deque<uint64_t> evicted_callers_;  // The keys of `evicted_`, oldest first.
};

}  // namespace posecast
