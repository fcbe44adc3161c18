#include <memory>
#include <thread>

#include <gtest/gtest.h>

#include "posecast/base/per_thread.h"

namespace posecast {
namespace {

TEST(PerThread, EachThreadKeepsItsOwnValue) {
  const PerThread<int> numbers;
  numbers.Get() = 7;
  std::thread([&] {
    EXPECT_EQ(numbers.Get(), 0);
    numbers.Get() = 8;
    EXPECT_EQ(numbers.Get(), 8);
  }).join();
  EXPECT_EQ(numbers.Get(), 7);
}

TEST(PerThread, AValueEndsWithItsThreadOrItsOwner) {
  const auto shared = std::make_shared<int>();
  {
    const PerThread<std::shared_ptr<int>> copies;
    copies.Get() = shared;
    std::thread([&] {
      copies.Get() = shared;
      EXPECT_EQ(shared.use_count(), 3);
    }).join();
    EXPECT_EQ(shared.use_count(), 2);
  }
  EXPECT_EQ(shared.use_count(), 1);
}

}  // namespace
}  // namespace posecast
