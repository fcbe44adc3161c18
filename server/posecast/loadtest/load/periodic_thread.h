// The load test's clock, and helpers for sending requests to a server at a fixed rate.
#pragma once

#include <cstdint>
#include <functional>
#include <stop_token>
#include <thread>

namespace posecast::loadtest {

// Returns the time in seconds, on the steady clock that all of a test's measurements use.
double Now();

// A thread that calls a function at a fixed rate. Each iteration is due at a fixed time, however long the earlier ones
// took, so a slow server is not offered less load. An iteration that is over a second late is skipped.
class PeriodicThread {
 public:
  // Tells the function which iteration it is running. The times are those of Now().
  struct Iteration {
    uint64_t number;   // The iteration's number, from 0. Skipped iterations count too.
    double due;        // When the iteration should have begun.
    double free_at;    // The later of `due` and the previous iteration's end. Any delay beyond it is our own.
    uint64_t skipped;  // How many iterations were skipped just before this one.
  };

  // Starts the thread, which calls `work` `rate` times a second until it is stopped or this object is destroyed.
  void Start(double rate, std::function<void(const Iteration&)> work);
  // Asks the thread to stop after its current iteration, and returns at once.
  void RequestStop() { thread_.request_stop(); }
  // Asks the thread to stop, and waits until it has.
  void Stop();

  // Returns when iteration `number` is due. Any thread may call this after Start.
  double DueTimeOf(uint64_t number) const { return start_ + static_cast<double>(number) / rate_; }

 private:
  // The thread's loop, which sleeps until each iteration is due and then calls `work`.
  void Run(const std::stop_token& stop, const std::function<void(const Iteration&)>& work) const;

  double start_ = 0;
  double rate_ = 1;
  std::jthread thread_;
};

// Turns a fractional rate, such as 0.3 shots an iteration, into whole counts by carrying the remainder forward.
class FractionalCounter {
 public:
  // Adds `amount` to the remainder, and takes out and returns the whole part.
  size_t Take(double amount) {
    const auto whole = static_cast<size_t>(remainder_ += amount);
    remainder_ -= static_cast<double>(whole);
    return whole;
  }

 private:
  double remainder_ = 0;
};

}  // namespace posecast::loadtest
