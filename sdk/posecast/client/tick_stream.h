// Lets a game server follow the ticks of a world that runs on its own clock.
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
  // Lets the server send only each tick's number and events, which takes a large world far less time.
  bool events_only = false;
};

// Receives the report of every tick of a world, in order. Reports arrive on a background thread. If the connection
// breaks, the stream connects again and goes on from the last report.
class TickStream {
 public:
  // Opens a stream, which will have every tick that ends after this call returns.
  static absl::StatusOr<TickStream> Open(const std::string& address, const std::string& world,
                                         const TickStreamOptions& options = {});

  TickStream(TickStream&& other) noexcept;
  TickStream& operator=(TickStream&& other) noexcept;
  ~TickStream();

  // Returns the reports that have arrived. If there are none, it waits up to that long for one. It fails once the
  // stream has ended for good, with DATA_LOSS if it was more than a minute behind.
  absl::StatusOr<std::vector<TickReport>> Take(double wait_seconds = 0);
  // Sets the token that the stream goes on with when its present one expires.
  void SetToken(std::string token);

 private:
  class Reader;
  explicit TickStream(std::unique_ptr<Reader> reader);

  std::unique_ptr<Reader> reader_;
};

}  // namespace posecast
