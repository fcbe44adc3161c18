// A TCP proxy that puts a bad network between a test's client and its server.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <thread>

#include "harness/network_conditions.h"

namespace posecast::test {

// Forwards TCP connections to a port of 127.0.0.1 on a thread of its own, with the delays of a NetworkConditions.
class Proxy {
 public:
  // Starts to listen on a free port. `target` is the server's address, such as "127.0.0.1:7420".
  explicit Proxy(const std::string& target, const NetworkConditions& link = {});
  ~Proxy();

  // Returns the address for clients to connect to.
  const std::string& address() const { return address_; }
  // Returns how many bytes have been delivered, in both directions together.
  uint64_t bytes() const { return bytes_; }

  // Stops or resumes all reading and writing. The connections stay open meanwhile.
  void Freeze(bool is_frozen) { is_frozen_ = is_frozen; }
  // Closes all connections and drops the bytes in flight. Returns once that is done.
  void Cut();

 private:
  // The thread's loop: accepts connections and forwards their bytes, until the proxy is destroyed.
  void Run();

  NetworkConditions link_;
  int target_port_;
  int listener_;
  std::string address_;
  std::atomic<uint64_t> bytes_ = 0;
  std::atomic<bool> is_frozen_ = false;
  std::atomic<bool> must_cut_ = false;
  std::atomic<bool> must_stop_ = false;
  std::thread thread_;
};

}  // namespace posecast::test
