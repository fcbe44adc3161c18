// A server's UDP socket, which answers each client from the address that the client has sent to.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/udp.hpp>

namespace posecast {

// The two ends of one client's datagrams. A machine may have several addresses, and a client drops an answer that comes
// from another than the one it has used.
struct UdpRoute {
  boost::asio::ip::udp::endpoint peer;
  boost::asio::ip::address local;
};

// A socket that never blocks. Only its context's thread may use it.
class UdpSocket {
 public:
  // Binds `endpoint`. Throws boost::system::system_error if it cannot.
  UdpSocket(boost::asio::io_context& context, const boost::asio::ip::udp::endpoint& endpoint);

  int port() const { return socket_.local_endpoint().port(); }
  // Calls `on_readable` once, when a datagram is waiting.
  void AwaitDatagram(std::function<void()> on_readable);
  // Reads a datagram into `buffer`, and returns it. Returns nothing if none is waiting.
  std::optional<std::string_view> Receive(std::span<char> buffer, UdpRoute& route);
  // Sends a datagram, or drops it if the system has no room for it.
  void Send(std::string_view datagram, const UdpRoute& route);

 private:
  boost::asio::ip::udp::socket socket_;
};

}  // namespace posecast
