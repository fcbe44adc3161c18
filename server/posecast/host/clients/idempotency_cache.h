// Lets a client send a call again, after a broken connection or a restart, without the call being applied twice.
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

// Holds the serialized responses to a world's most recent calls, and evicts the oldest when it is full. Only the
// world's thread may use it.
class IdempotencyCache {
 public:
  // Identifies a call, as a v1::CallId does.
  struct CallId {
    uint64_t caller;    // The number that the client has chosen for itself.
    uint64_t sequence;  // A number that rises with each of the client's calls.

    auto operator<=>(const CallId&) const = default;
  };

  // Returns the response to the call, or null if the call is new. Fails with ABORTED if the call is so old that its
  // response may have been evicted. The pointer is valid until the next Store().
  absl::StatusOr<const std::string*> Find(const CallId& call) const;
  // Keeps a response, unless the call has one already.
  void Store(const CallId& call, std::string response);

  // Saves only the newest responses, which are those that a caller may still be waiting for. The others are saved as
  // having been evicted.
  void Save(v1::SavedAnswers& out) const;
  void Load(const v1::SavedAnswers& saved);

 private:
  // Records that the call's response is gone.
  void MarkEvicted(const CallId& call);

  std::map<CallId, std::string> responses_;
  std::deque<CallId> order_;              // The keys of `responses_`, oldest first.
  size_t bytes_ = 0;                      // The total size of the responses.
  std::map<uint64_t, uint64_t> evicted_;  // Maps each caller to the highest sequence whose response is gone.
  std::deque<uint64_t> evicted_callers_;  // The keys of `evicted_`, oldest first.
};

}  // namespace posecast
