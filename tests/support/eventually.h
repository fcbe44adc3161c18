// Waiting in tests, for changes that give no signal when they happen.
#pragma once

#include <chrono>
#include <thread>

namespace posecast::test {

// Polls the predicate `holds` until it returns true. Returns false if that times out after a minute.
bool Eventually(const auto& holds) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (!holds()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return true;
}

}  // namespace posecast::test
