// Runs the HTTP library's server in the background, without exposing that library's large header.
#pragma once

#include <memory>
#include <thread>

#include <absl/functional/function_ref.h>

#include "posecast/service/address.h"

namespace httplib {
class Server;
}

namespace posecast {

// Serves plain HTTP on threads of its own, until it is destroyed.
class HttpServer {
 public:
  // A function that adds the routes and settings to the server. It is called once, before the first request is served.
  using SetUp = absl::FunctionRef<void(httplib::Server& server)>;

  // Binds the address, and returns once the server is listening. A port of 0 takes any port that is free.
  static absl::StatusOr<std::unique_ptr<HttpServer>> Start(Address address, size_t threads, SetUp set_up);
  ~HttpServer();

  // Returns the address that is being served, with the real port.
  const Address& address() const { return address_; }

 private:
  HttpServer();

  std::unique_ptr<httplib::Server> server_;
  Address address_;
  std::thread thread_;
};

}  // namespace posecast
