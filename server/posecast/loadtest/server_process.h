// Runs the server for a load test that was given no --target.
#pragma once

#include <sys/types.h>

#include <memory>
#include <string>
#include <thread>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

namespace posecast::loadtest {

// Runs `posecast serve` on loopback. It is a separate process, so that its CPU time and memory can be measured apart
// from the load generator's. The process ends when this object is destroyed, or when the thread that started it ends.
class ServerProcess {
 public:
  // Starts a server of the assets in `folder`, and returns once it listens. Gives up if `is_stopped` returns true.
  static absl::StatusOr<std::unique_ptr<ServerProcess>> Start(const std::string& folder,
                                                              const std::vector<std::string>& flags,
                                                              absl::FunctionRef<bool()> is_stopped);
  ~ServerProcess();

  const std::string& address() const { return address_; }
  // Returns the address of the server's WebSocket port, or an empty string if its flags opened none.
  const std::string& websocket_address() const { return websocket_address_; }

 private:
  ServerProcess() = default;

  // Starts the process, with its standard error going to the pipe `log_`.
  absl::Status Launch(std::vector<std::string> arguments);
  // Waits for more of the server's log, and appends it to `text`. Returns false once the log has ended.
  bool ReadLog(std::string& text) const;

  pid_t pid_ = -1;
  int log_ = -1;  // The read end of the pipe from the server's standard error.
  std::string address_;
  std::string websocket_address_;
  std::thread drain_;  // Discards the rest of the log, so that the server never blocks on a full pipe.
};

}  // namespace posecast::loadtest
