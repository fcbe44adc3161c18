// The server's UDP port.
#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <thread>

#include "posecast/service/transport/credential_store.h"
#include "posecast/service/udp/dtls_listener.h"
#include "posecast/service/udp/udp_call.h"
#include "posecast/service/udp/udp_socket.h"

namespace posecast {

// Accepts DTLS connections, and serves all their streams on a thread of its own. docs/udp.md lists its limits.
class UdpEndpoint {
 public:
  // The arguments must outlive the endpoint.
  UdpEndpoint(Host& host, AdmissionControl& admission_control, const CredentialStore& credentials);
  // NOLINTNEXTLINE(bugprone-exception-escape): only running out of memory can throw here.
  ~UdpEndpoint() { Close(); }

  // Binds the port.
  absl::Status Open(const Address& address);
  void StartAccepting();
  // Stops accepting connections, gives clients half a second to read the ends of their streams, and then cuts them off.
  void Close();

  // Any thread may call the rest.

  // Has every connection check its deadlines. Call it several times a second.
  void Poll();
  // Returns the address that Open() bound, with the port that the system chose if it was given port 0.
  const Address& address() const { return address_; }
  // Returns the number of connections, with those that are still shaking hands.
  size_t size() const;

 private:
  struct Client {
    std::shared_ptr<UdpCall> call;
    std::string random;  // That of its ClientHello.
  };

  // The rest run on the port's thread.

  // Handles the datagrams that are waiting, and then waits for more.
  void ReadDatagrams(UdpSocket& socket);
  void Dispatch(std::string_view datagram, UdpSocket& socket, const UdpRoute& route);
  // Handles the ClientHello of a connection that the endpoint does not have.
  void Greet(std::string_view hello, std::string_view random, UdpSocket& socket, const UdpRoute& route);
  // Returns whether another handshake may start. It may close a connection that has had its time to be admitted.
  bool MakeRoom();
  void PollCalls();
  std::vector<std::shared_ptr<UdpCall>> ListCalls() const;

  Host& host_;
  AdmissionControl& admission_control_;
  const CredentialStore& credentials_;
  Address address_;
  boost::asio::io_context context_{1};
  std::deque<UdpSocket> sockets_;
  DtlsListener listener_;
  RateLimiter handshakes_;
  // The connections that have not been admitted, oldest first. Some that have been are still listed.
  std::deque<std::weak_ptr<UdpCall>> lobby_;
  std::atomic<bool> is_accepting_ = false;
  std::atomic<bool> is_polling_ = false;  // Whether a poll has been posted, and has not run yet.
  std::thread thread_;

  // Guards `clients_`. Only the port's thread changes that, and so reads it without the lock.
  mutable std::mutex mutex_;
  std::condition_variable call_finished_;
  std::map<boost::asio::ip::udp::endpoint, Client> clients_;
};

}  // namespace posecast
