// A UDP relay that puts a bad network between a test's client and its server.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <thread>

#include "harness/lossy_link.h"

namespace posecast::test {

// A UDP socket on a free port of 127.0.0.1, which sends only to other ports of that address.
class LoopbackSocket {
 public:
  LoopbackSocket();
  LoopbackSocket(const LoopbackSocket&) = delete;
  LoopbackSocket& operator=(const LoopbackSocket&) = delete;
  ~LoopbackSocket();

  int descriptor() const { return descriptor_; }
  int port() const { return port_; }
  void Send(std::string_view datagram, int port) const;
  // Returns a datagram and the port that it is from, or nothing if none comes within `seconds`.
  std::optional<std::pair<std::string, int>> Receive(double seconds) const;

 private:
  int descriptor_;
  int port_;
};

// Returns the port of an address such as "127.0.0.1:7423".
inline int PortOf(const std::string& address) { return std::stoi(address.substr(address.rfind(':') + 1)); }

// Forwards datagrams to a port of 127.0.0.1 on a thread of its own. Any thread may call its functions.
class UdpProxy {
 public:
  // Starts to listen on a free port. It drops everything until it has been given a target.
  explicit UdpProxy(const LossyConditions& conditions = {}, uint32_t seed = 1);
  ~UdpProxy();

  // Returns the address for clients to connect to.
  std::string address() const { return "127.0.0.1:" + std::to_string(listener_.port()); }
  void SetTarget(const std::string& address) { target_port_ = PortOf(address); }
  void SetConditions(const LossyConditions& conditions);
  // Makes the server see each client at another port from now on. What it sends to the old ports is lost.
  void ChangeAddress();
  // Sends the server a datagram from each client's address, and each client one from the server's.
  void Forge(const std::string& datagram);

  // Returns how many bytes have been sent, in both directions together, and with those that were lost.
  uint64_t bytes() const;
  size_t largest_datagram() const;

 private:
  struct Client {
    std::unique_ptr<LoopbackSocket> upstream;
    LossyLink up;
    LossyLink down;
  };

  void Run();
  // Forwards all that has come due, and returns when more will.
  double Forward(double now);

  const LoopbackSocket listener_;
  std::atomic<int> target_port_ = 0;
  std::atomic<bool> must_stop_ = false;

  mutable std::mutex mutex_;  // Guards all that follows, except the thread.
  LossyConditions conditions_;
  uint32_t seed_;
  std::map<int, Client> clients_;                           // By the client's port.
  std::vector<std::unique_ptr<LoopbackSocket>> abandoned_;  // They stay open, so that the system refuses nothing.

  std::thread thread_;
};

}  // namespace posecast::test
