// Keeps the relays of one C handle, which callers name by their ids.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <absl/status/statusor.h>

#include "posecast/base/status_macros.h"

namespace posecast::c {

// Owns objects of type Relay or RemoteRelay. Ids count from 1, and are never reused. A function that takes an id fails
// with NOT_FOUND unless that relay is open.
template <typename AnyRelay>
class RelayTable {
 public:
  uint64_t Add(AnyRelay relay) { return relays_.emplace(++last_id_, std::move(relay)).first->first; }

  absl::Status Remove(uint64_t id) {
    POSECAST_TRY(Check(id));
    relays_.erase(id);
    return absl::OkStatus();
  }

  absl::Status Receive(uint64_t id, std::string_view message) {
    POSECAST_TRY(Check(id));
    relays_.at(id).Receive(message);
    return absl::OkStatus();
  }

  // Returns the relay's next message, or an empty string if it has none.
  absl::StatusOr<std::string> TakeMessage(uint64_t id) {
    POSECAST_TRY(Check(id));
    return relays_.at(id).TakeMessage().value_or("");
  }

  std::map<uint64_t, AnyRelay>& by_id() { return relays_; }

 private:
  absl::Status Check(uint64_t id) const {
    return relays_.contains(id) ? absl::OkStatus() : absl::NotFoundError("there is no relay " + std::to_string(id));
  }

  std::map<uint64_t, AnyRelay> relays_;
  uint64_t last_id_ = 0;
};

}  // namespace posecast::c
