#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <thread>

namespace posecast::loadtest {

// Seconds, on the one clock that a test uses.
double Now();

// A thread that does something at a fixed rate. Its turns are due when they are, however long those before took, so a
// server that is slow is not offered less. Those that are over a second late are given up.
class Beat {
 public:
  struct Turn {
    uint64_t number;
    double due;
    double free_at;    // When it was due and the one before had ended. Any later is the generator's own delay.
    uint64_t skipped;  // Just before it.
  };

  ~Beat() { Stop(); }

  void Start(double rate, std::function<void(const Turn&)> work);
  // Returns at once.
  void Halt();
  void Stop();

  double DueOf(uint64_t number) const { return start_ + static_cast<double>(number) / rate_; }

 private:
  void Run(const std::function<void(const Turn&)>& work);

  double start_ = 0;
  double rate_ = 1;
  std::mutex mutex_;
  std::condition_variable halted_;
  bool is_halted_ = false;
  std::thread thread_;
};

// Turns a rate into whole numbers, and keeps what is left over.
class Drip {
 public:
  size_t Take(double more) {
    const auto whole = static_cast<size_t>(owed_ += more);
    owed_ -= static_cast<double>(whole);
    return whole;
  }

 private:
  double owed_ = 0;
};

}  // namespace posecast::loadtest
