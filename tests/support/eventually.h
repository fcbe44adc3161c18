#pragma once

#include <chrono>
#include <thread>

namespace posecast::test {

// For what gives no sign when it happens: asks until it holds, or a minute has passed.
bool Eventually(const auto& holds) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (!holds()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return true;
}

}  // namespace posecast::test
