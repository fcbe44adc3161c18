// Accepts TCP connections, for each of the server's ports.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>

#include "posecast/service/address.h"

namespace posecast {

// Accepts TCP connections on a thread of its own, until it is destroyed. Asynchronous reads and writes on those sockets
// complete on that thread too.
class Listener {
 public:
  using Socket = boost::asio::ip::tcp::socket;

  // The owner's callbacks, which run on the listener's thread.
  struct Handlers {
    std::function<void(Socket)> on_accept;
    // While this returns false, new connections wait in the kernel's listen backlog.
    std::function<bool()> has_room = [] { return true; };
  };

  // Binds every address that the host's name resolves to.
  static absl::StatusOr<std::unique_ptr<Listener>> Open(const Address& address);
  ~Listener() { Stop(); }

  // Starts accepting connections on the listener's thread.
  void Start(Handlers handlers);
  // Runs `task` on the listener's thread. Any thread may call this.
  void Post(std::function<void()> task);
  // Ends the listener's thread, and closes the port. The destructor calls this too.
  void Stop();
  // Returns the address, with the port that the system chose if Open() was given port 0.
  const Address& address() const { return address_; }
  // Returns the file descriptor of the first listening socket, which this object still owns.
  int descriptor() { return acceptors_.front().native_handle(); }

 private:
  using Acceptor = boost::asio::ip::tcp::acceptor;

  // Adds an acceptor for one of the host's addresses.
  void Bind(const boost::asio::ip::address& host);
  // Waits asynchronously for the next connection, and goes on doing so after each.
  void Accept(Acceptor& acceptor);
  // Calls Accept() after a short pause.
  void AcceptLater(Acceptor& acceptor);

  Address address_;
  Handlers handlers_;
  boost::asio::io_context context_{1};
  std::vector<Acceptor> acceptors_;
  std::thread thread_;
};

// Calls `bind` for every address that the host's name resolves to, and fails unless one of those calls succeeds. `bind`
// fails by throwing boost::system::system_error. "0.0.0.0" and "::" both stand for all interfaces.
absl::Status BindEach(const Address& address, absl::FunctionRef<void(const boost::asio::ip::address& host)> bind);

// Returns the socket's remote address, in the form in which gRPC names a call's peer.
std::string PeerOf(const Listener::Socket& socket);

}  // namespace posecast
