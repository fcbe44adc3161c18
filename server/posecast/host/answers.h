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

// A world's answers to its recent calls, so that one which is sent again is not applied again.
class Answers {
 public:
  struct Call {
    uint64_t caller;
    uint64_t sequence;

    auto operator<=>(const Call&) const = default;
  };

  // Null for a call that is new. Fails for one so old that this cannot tell.
  absl::StatusOr<const std::string*> Find(const Call& call) const;
  void Keep(const Call& call, std::string answer);

  // Only the newest, which are those that a caller may still be waiting for.
  void Save(v1::SavedAnswers& out) const;
  void Load(const v1::SavedAnswers& saved);

 private:
  void Forget(const Call& call);

  std::map<Call, std::string> answers_;
  std::deque<Call> order_;
  size_t bytes_ = 0;
  // Each caller's highest sequence that has been dropped.
  std::map<uint64_t, uint64_t> forgotten_;
  std::deque<uint64_t> callers_;
};

}  // namespace posecast
