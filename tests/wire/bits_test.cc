#include "posecast/codec/bits.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

TEST(Bits, CodesAreAsDocumented) {
  std::string bytes;
  {
    wire::BitWriter bits(bytes);
    bits.Count(0);       // 1
    bits.Count(6);       // 0001 01
    bits.Number(5, 1);   // 001 1
    bits.Number(13, 1);  // 00001 101
  }
  EXPECT_EQ(bytes, std::string({0b0101'0001, 0b0000'0110 | static_cast<char>(0x80), 0b101}));
}

TEST(Bits, NumbersOfEverySizeComeBack) {
  std::string bytes;
  const auto each = [](auto visit) {
    for (int size = 0; size < 64; ++size) {
      for (const uint64_t number : {uint64_t{1} << size, ~uint64_t{0} >> size}) visit(number, size % 25);
    }
  };
  {
    wire::BitWriter bits(bytes);
    each([&](uint64_t number, int width) {
      bits.Count(number);
      bits.Number(static_cast<uint32_t>(number), width);
    });
  }
  wire::BitReader bits(bytes);
  each([&](uint64_t number, int width) {
    EXPECT_EQ(bits.Count(), number);
    EXPECT_EQ(bits.Number(width), static_cast<uint32_t>(number));
  });
  EXPECT_TRUE(bits.ok());
  bits.Bits(8);
  EXPECT_FALSE(bits.ok());
}

}  // namespace
}  // namespace posecast::test
