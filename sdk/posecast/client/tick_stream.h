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
  // Lets the server send only each tick's number and events, which is much faster for a large world.
  bool events_only = false;
};

// Receives the report of every tick of a world, in order. Reports arrive on a background thread. If the connection
// breaks, the stream reconnects and resumes after the last report.
class TickStream {
 public:
  // Opens a stream, which will report every tick that ends after this call returns.
  static absl::StatusOr<TickStream> Open(const std::string& address, const std::string& world,
                                         const TickStreamOptions& options = {});

  TickStream(TickStream&& other) noexcept;
  TickStream& operator=(TickStream&& other) noexcept;
  ~TickStream();

  // Returns the reports that have arrived since the last call. If there are none, waits up to `wait_seconds` for one.
  // Fails once the stream has ended permanently, with DATA_LOSS if it fell more than a minute behind.
  absl::StatusOr<std::vector<TickReport>> Take(double wait_seconds = 0);
  // Sets the token that the stream reconnects with when its current token expires.
  void SetToken(std::string token);

 private:
  class Reader;
  explicit TickStream(std::unique_ptr<Reader> reader);

  std::unique_ptr<Reader> reader_;
};

}  // namespace posecast
