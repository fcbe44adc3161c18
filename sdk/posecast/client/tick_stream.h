#pragma once

#include <memory>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "posecast/client/credentials.h"
#include "posecast/wire/tick.h"

namespace posecast {

struct TickStreamOptions {
  Credentials credentials;
  bool events_only = false;  // Reports may then have nothing else, which takes a large world far less time.
};

// Every tick's report of a world, in order, for the game server of one that runs on its own clock. They arrive in the
// background, and if the connection breaks it goes on from the last.
class TickStream {
 public:
  // It has every tick that ends after this returns.
  static absl::StatusOr<TickStream> Open(const std::string& address, const std::string& world,
                                         const TickStreamOptions& options = {});

  TickStream(TickStream&& other) noexcept;
  TickStream& operator=(TickStream&& other) noexcept;
  ~TickStream();

  // Those that have arrived; if there are none, it waits up to that long for one. It fails once the stream has ended
  // for good, with DATA_LOSS if it was more than a minute behind.
  absl::StatusOr<std::vector<TickReport>> Take(double wait_seconds = 0);
  // The token to go on with, when the one before expires.
  void SetToken(std::string token);

 private:
  class Reader;
  explicit TickStream(std::unique_ptr<Reader> reader);

  std::unique_ptr<Reader> reader_;
};

}  // namespace posecast
