#pragma once

#include <memory>
#include <thread>

#include <absl/functional/function_ref.h>

#include "posecast/service/address.h"

namespace httplib {
class Server;
}

namespace posecast {

// Serves plain HTTP on threads of its own, until it goes.
class HttpServer {
 public:
  // Adds the routes.
  using SetUp = absl::FunctionRef<void(httplib::Server& server)>;

  static absl::StatusOr<std::unique_ptr<HttpServer>> Start(Address address, size_t threads, SetUp set_up);
  ~HttpServer();

  const Address& address() const { return address_; }

 private:
  HttpServer();

  std::unique_ptr<httplib::Server> server_;
  Address address_;
  std::thread thread_;
};

}  // namespace posecast
