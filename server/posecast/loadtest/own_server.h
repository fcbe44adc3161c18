#pragma once

#include <sys/types.h>

#include <memory>
#include <string>
#include <thread>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

namespace posecast::loadtest {

// `posecast serve` on loopback, as a process of its own so that its CPU and memory are. It ends when this goes, or
// when the thread that started it does.
class OwnServer {
 public:
  // Returns once it listens.
  static absl::StatusOr<std::unique_ptr<OwnServer>> Start(const std::string& folder,
                                                          const std::vector<std::string>& flags,
                                                          absl::FunctionRef<bool()> is_stopped);
  ~OwnServer();

  const std::string& address() const { return address_; }

 private:
  OwnServer() = default;

  absl::Status Launch(std::vector<std::string> arguments);
  // False once its log has ended.
  bool ReadLog(std::string& text) const;

  pid_t id_ = -1;
  int log_ = -1;
  std::string address_;
  std::thread drain_;
};

}  // namespace posecast::loadtest
