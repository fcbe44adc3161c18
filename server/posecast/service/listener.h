#pragma once

#include <functional>
#include <memory>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include <absl/status/statusor.h>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>

#include "posecast/service/address.h"

namespace posecast {

// Accepts TCP connections on a thread of its own. Asynchronous reads and writes on those sockets complete on that
// thread too.
class Listener {
 public:
  using Socket = boost::asio::ip::tcp::socket;

  struct Handlers {
    std::function<void(Socket)> take;
    // While this says no, new connections wait in the system's queue.
    std::function<bool()> has_room = [] { return true; };
  };

  // Binds every address that the host's name has. "0.0.0.0" and "::" both stand for all interfaces.
  static absl::StatusOr<std::unique_ptr<Listener>> Open(Address address);
  ~Listener();

  void Start(Handlers handlers);
  // With the port that it was given.
  const Address& address() const { return address_; }

 private:
  using Acceptor = boost::asio::ip::tcp::acceptor;

  boost::system::error_code Bind(const boost::asio::ip::address& host);
  void Accept(Acceptor& acceptor);
  void AcceptLater(Acceptor& acceptor);

  Address address_;
  Handlers handlers_;
  boost::asio::io_context context_{1};
  std::vector<Acceptor> acceptors_;
  std::thread thread_;
};

}  // namespace posecast
