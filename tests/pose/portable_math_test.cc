// The trigonometry that gives the same bits on every machine.
#include <cmath>

#include <gtest/gtest.h>

#include "posecast/pose/portable_math.h"

namespace posecast::portable {
namespace {

TEST(PortableMath, AgreesWithTheStandardLibrary) {
  for (int step = -2000; step <= 2000; ++step) {
    const double angle = step * 0.00731;
    const auto [sine, cosine] = SinCos(angle);
    ASSERT_NEAR(sine, std::sin(angle), 1e-14);
    ASSERT_NEAR(cosine, std::cos(angle), 1e-14);
    ASSERT_NEAR(Atan2(3 * sine, 5 * cosine), std::atan2(3 * sine, 5 * cosine), 1e-14);
  }
  EXPECT_EQ(Atan2(0, 0), 0);
}

TEST(PortableMath, DecayAgreesWithTheStandardLibrary) {
  for (int i = 0; i < 1000; ++i) EXPECT_NEAR(portable::Decay(i * 0.057) / std::exp(-i * 0.057), 1, 1e-13);
  EXPECT_EQ(portable::Decay(1e300), 0);
}

}  // namespace
}  // namespace posecast::portable
