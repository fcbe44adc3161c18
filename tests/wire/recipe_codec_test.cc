// The shapes of recipe operations on the wire, and the escape for operations that later releases will add.
#include "posecast/codec/recipe_codec.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

using Operations = std::vector<Operation>;

// Two kinds that no release has: the next one that is free, and the last one that the wire format can carry.
constexpr auto kNextKind = static_cast<Operation::Kind>(kOperationKinds);
constexpr auto kLastKind = static_cast<Operation::Kind>(UINT8_MAX);

// Returns the table of a later release, which has those two. One names a mask, and the other takes a point.
std::vector<OperationInfo> LaterTable() {
  using enum OperationInfo::Vector;
  using enum OperationInfo::Index;
  std::vector<OperationInfo> table(kOperationTable.begin(), kOperationTable.end());
  table.resize(UINT8_MAX, {"next", kRecipeVersion + 1, 0, 0, kPlain, kMask, OperationInfo::Effect::kKeeps, 10});
  table.push_back({"last", kRecipeVersion + 2, 0, 3, kPoint, kJoint, OperationInfo::Effect::kKeeps, 4096});
  return table;
}

// Returns the bytes that `write` puts into a BitWriter.
std::string BytesOf(const auto& write) {
  std::string bytes;
  wire::BitWriter bits(bytes);
  write(bits);
  bits.Align();
  return bytes;
}

// An encoder that has the later release's table.
class RecipeEscape : public testing::Test {
 protected:
  std::string Update(const Operations& operations) {
    return BytesOf([&](wire::BitWriter& bits) { encoder.Encode({operations}, bits, table); });
  }
  std::string Key() const {
    return BytesOf([&](wire::BitWriter& bits) { encoder.WriteState(bits); });
  }

  const std::vector<OperationInfo> table = LaterTable();
  wire::RecipeCodec encoder;
};

TEST_F(RecipeEscape, LaterOperationsComeBackFromUpdatesAndKeys) {
  using enum Operation::Kind;
  const Operation argument{kArgument, 0, Operation::kNone, 0.25f};
  const std::vector<std::pair<Operations, uint32_t>> recipes = {
      {{{kRest}}, 1},
      {{{kRest}, {kNextKind, 3, 7, 0.5f}}, kRecipeVersion + 1},
      {{{kRest}, {kNextKind, 3, 7, 1.5f}}, kRecipeVersion + 1},
      {{{kRest}, argument, argument, argument, {kLastKind, 0, 2, 1}, {kNextKind, 3, 7, 2}, {kRest}, {kMix}},
       kRecipeVersion + 2},
      {{{kRest}, {kRest}, {kMix}}, 1}};
  wire::RecipeCodec follower;
  for (const auto& [operations, version] : recipes) {
    const std::string update = Update(operations);
    EXPECT_EQ(encoder.version(), version);
    wire::BitReader update_bits(update);
    follower.Decode(update_bits, table);
    ASSERT_TRUE(update_bits.ok());
    EXPECT_EQ(follower.Operations(table), operations);

    const std::string key = Key();
    wire::BitReader key_bits(key);
    wire::RecipeCodec joiner;
    joiner.ReadState(key_bits, table);
    ASSERT_TRUE(key_bits.ok());
    EXPECT_EQ(joiner.Operations(table), operations);
  }
}

TEST_F(RecipeEscape, TheTableSaysHowALaterOperationIsRounded) {
  const auto argument = [](float value) { return Operation{Operation::Kind::kArgument, 0, Operation::kNone, value}; };
  Update({{kNextKind, 1, 0, 0.54f}, argument(4e5f), argument(0), argument(-2e5f), {kLastKind, 9, 2, 1}});
  EXPECT_EQ(encoder.Operations(table),
            (Operations{{kNextKind, 1, 0, 0.5f}, argument(1e5f), argument(0), argument(-5e4f), {kLastKind, 0, 2, 1}}));
}

TEST_F(RecipeEscape, IsAsDocumentedAndLeavesTheFirstVersionsShapesAlone) {
  Update({{Operation::Kind::kRest}, {Operation::Kind::kArgument, 0, 4}, {kNextKind, 3, 7}});
  EXPECT_EQ(Key(), BytesOf([](wire::BitWriter& bits) {
              const auto after_kind = [&](uint64_t library, uint64_t index_plus_one) {
                bits.Count(library);
                bits.Count(index_plus_one);
                wire::Channel().WriteState(bits);
              };
              bits.Count(3);
              bits.Bits(0, 4);
              after_kind(0, 0);
              bits.Bits(15, 4);
              after_kind(0, 5);
              for (int zero = 0; zero < 69; ++zero) bits.Flag(false);
              bits.Count(kOperationKinds - 16);
              after_kind(3, 8);
            }));
}

TEST_F(RecipeEscape, ThisReleaseRefusesAKindThatItLacks) {
  const std::string update = Update({{Operation::Kind::kRest}, {kNextKind, 3, 7}});
  const std::string key = Key();
  wire::BitReader update_bits(update);
  wire::BitReader key_bits(key);
  wire::RecipeCodec().Decode(update_bits);
  wire::RecipeCodec().ReadState(key_bits);
  EXPECT_FALSE(update_bits.ok());
  EXPECT_FALSE(key_bits.ok());
}

// The decoders from before the escape read every shape as Bits(4) and two Counts, and refuse a frame once the reader
// fails.
TEST_F(RecipeEscape, ADecoderFromBeforeItFailsAtTheFirstLaterShape) {
  for (size_t opcode = kOperationKinds; opcode < UINT8_MAX; ++opcode) {
    // Each further operation before it moves the escape to another bit of its byte.
    Operations operations(1 + opcode % 8, {Operation::Kind::kRest, 0, 0});
    operations.push_back({static_cast<Operation::Kind>(opcode), 3, 7});
    Update(operations);
    const std::string key = Key();
    wire::BitReader bits(key);
    ASSERT_EQ(bits.Length(), operations.size());
    for (size_t i = 0; i < operations.size(); ++i) {
      ASSERT_TRUE(bits.ok());
      bits.Bits(4);
      bits.Count();
      ASSERT_EQ(bits.ok(), i + 1 < operations.size()) << opcode;
      bits.Count();
      wire::Channel().ReadState(bits);
    }
    EXPECT_FALSE(bits.ok());
  }
}

}  // namespace
}  // namespace posecast::test
