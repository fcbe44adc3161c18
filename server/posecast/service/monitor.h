#pragma once

#include <functional>
#include <memory>
#include <string>
#include <thread>

#include "posecast/service/address.h"

namespace httplib {
class Server;
}

namespace posecast {

// Serves /metrics, /livez and /readyz over plain HTTP, to anyone who can reach it.
class Monitor {
 public:
  struct Sources {
    std::function<std::string()> metrics;
    std::function<bool()> is_ready;
  };

  static absl::StatusOr<std::unique_ptr<Monitor>> Start(Address address, const Sources& sources);
  ~Monitor();

  const Address& address() const { return address_; }

 private:
  Monitor();

  std::unique_ptr<httplib::Server> server_;
  Address address_;
  std::thread thread_;
};

}  // namespace posecast
