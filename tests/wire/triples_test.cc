#include <random>

#include "posecast/codec/kernels.h"
#include "posecast/pose/batch.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

using Triple = std::array<wire::Channel, 3>;

// Decodes an update one channel at a time, as MoveTriples in docs/wire.md does.
void MoveAsDocumented(std::span<Triple> triples, wire::BitReader& bits) {
  for (; !triples.empty(); triples = triples.subspan(std::min<size_t>(64, triples.size()))) {
    const std::span<Triple> group = triples.first(std::min<size_t>(64, triples.size()));
    std::vector<bool> sent(group.size());
    for (size_t next = 0, gap = bits.Count(); gap > 0; next += gap, gap = bits.Count()) sent.at(next + gap - 1) = true;
    for (size_t i = 0; i < group.size(); ++i) {
      const int level = group[i][0].level() + group[i][1].level() + group[i][2].level();
      if (level > 0) sent[i] = level > 9 || bits.Flag();
    }
    std::vector<int> heads(3 * group.size());
    for (size_t i = 0; i < heads.size(); ++i) heads[i] = sent[i / 3] ? bits.Head(group[i / 3][i % 3].width()) : 0;
    for (size_t i = 0; i < heads.size(); ++i) {
      wire::Channel& channel = group[i / 3][i % 3];
      channel.Move(sent[i / 3] ? bits.Tail(heads[i], channel.width()) : 0);
    }
  }
}

// Makes up values for triples. Each triple now and then takes up another way of moving, from none at all to jumps
// across the whole range.
class RandomTriples {
 public:
  explicit RandomTriples(int size) : stride_(internal::RowStride(size)), values_(3 * stride_), widths_(size) {}

  wire::ValueRows Next() {
    for (size_t i = 0; i < widths_.size(); ++i) {
      if (random_() % 16 == 0) widths_[i] = random_() % 2 == 0 ? random_() % 3 : random_() % 33;
      for (int axis = 0; axis < 3 && widths_[i] > 0; ++axis) {
        int32_t& value = values_[axis * stride_ + i];
        const auto step = static_cast<uint32_t>(static_cast<int32_t>(random_()) >> (32 - widths_[i]));
        value = static_cast<int32_t>(static_cast<uint32_t>(value) + step);
      }
    }
    return {values_.data(), stride_};
  }
  glm::ivec3 operator[](int i) const { return {values_[i], values_[stride_ + i], values_[2 * stride_ + i]}; }

 private:
  std::mt19937 random_{1};
  int stride_;
  std::vector<int32_t> values_;
  std::vector<uint32_t> widths_;
};

class TripleKernels : public testing::TestWithParam<std::string> {
  void SetUp() override { UseInstructionSet(GetParam()); }
  void TearDown() override { UseInstructionSet(InstructionSets().front()); }
};

TEST_P(TripleKernels, WriteAndReadWhatTheFormatSays) {
  for (const int size : {4, 63, 64, 65, 200}) {
    RandomTriples random_triples(size);
    wire::TripleChannels encoder(size);
    wire::TripleChannels decoder(size);
    std::vector<Triple> documented(size);
    for (int update = 0; update < 150; ++update) {
      std::string bytes;
      wire::BitWriter writer(bytes);
      wire::EncodeTriples(encoder, random_triples.Next(), writer);
      writer.Bits(0x5a5, 12);
      writer.Align();

      wire::BitReader fast(bytes);
      wire::BitReader plain(bytes);
      wire::DecodeTriples(decoder, fast);
      MoveAsDocumented(documented, plain);
      ASSERT_EQ(fast.Bits(12), 0x5a5);
      ASSERT_EQ(plain.Bits(12), 0x5a5);
      for (int i = 0; i < size; ++i) {
        const auto& [x, y, z] = documented[i];
        ASSERT_EQ(decoder.value(i), random_triples[i]) << i << " of " << size << " in update " << update;
        ASSERT_EQ(glm::ivec3(x.value(), y.value(), z.value()), random_triples[i]);
      }
    }
  }
}

TEST_P(TripleKernels, RefuseToWakeATripleThatIsNotThere) {
  std::string bytes;
  wire::BitWriter writer(bytes);
  for (const uint64_t count : {5, 0, 0, 0, 0}) writer.Count(count);
  writer.Align();
  wire::TripleChannels four(4);
  wire::BitReader bits(bytes);
  wire::DecodeTriples(four, bits);
  EXPECT_FALSE(bits.ok());
}

INSTANTIATE_TEST_SUITE_P(, TripleKernels, testing::ValuesIn(InstructionSets()));

}  // namespace
}  // namespace posecast::test
