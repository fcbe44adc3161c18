#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <thread>

#include "harness/link.h"

namespace posecast::test {

// Forwards TCP connections to a port of 127.0.0.1, as a bad network would.
class Proxy {
 public:
  // `target` is such as "127.0.0.1:7420".
  explicit Proxy(const std::string& target, const Link& link = {});
  ~Proxy();

  const std::string& address() const { return address_; }
  // Carried both ways.
  uint64_t bytes() const { return bytes_; }

  // While it is frozen it neither reads nor writes.
  void Freeze(bool is_frozen) { is_frozen_ = is_frozen; }
  // Closes its connections, and loses what is on its way. It has by the time that this returns.
  void Cut();

 private:
  void Run();

  Link link_;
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
