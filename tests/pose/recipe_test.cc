// The checks that the table of operations drives.
#include "posecast/pose/recipe.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

// The skeleton is a chain of three joints, and the one library has one clip and one mask.
class WellFormedRecipe : public testing::Test {
 protected:
  using enum Operation::Kind;

  // Returns whether these operations are well formed after the rest pose has been pushed.
  bool Accepts(std::vector<Operation> operations) const {
    operations.insert(operations.begin(), {kRest});
    const Library* const libraries = &library_;
    return Recipe{operations, {&libraries, 1}}.IsWellFormed(skeleton_);
  }

  // Returns an argument with each of these indices, and then the operation.
  static std::vector<Operation> WithArguments(const std::vector<uint16_t>& indices, const Operation& operation) {
    std::vector<Operation> operations(indices.size(), {kArgument});
    for (size_t i = 0; i < indices.size(); ++i) operations[i].index = indices[i];
    operations.push_back(operation);
    return operations;
  }

 private:
  Skeleton skeleton_{{{"upper"}, {"middle", 0}, {"end", 1}}};
  Library library_{{nullptr}, {Mask({1, 1, 1})}};
};

TEST_F(WellFormedRecipe, HasOnlyKindsThatExist) {
  for (size_t opcode = kOperationKinds; opcode <= UINT8_MAX; ++opcode)
    EXPECT_FALSE(Accepts({{static_cast<Operation::Kind>(opcode)}}));
}

TEST_F(WellFormedRecipe, LeavesOnePoseAndNamesClipsAndMasksThatExist) {
  EXPECT_TRUE(Accepts({{kSample, 0, 0}, {kMix}}));
  EXPECT_TRUE(Accepts({{kRest}, {kRest}, {kBlendMask, 0, 0}, {kAdd, 0, 0}}));
  EXPECT_FALSE(Accepts({{kRest}}));
  EXPECT_FALSE(Accepts({{kMix}, {kRest}}));
  EXPECT_FALSE(Accepts({{kSample, 0, 1}, {kMix}}));
  EXPECT_FALSE(Accepts({{kSample, 1, 0}, {kMix}}));
  EXPECT_FALSE(Accepts({{kRest}, {kMix, 0, 1}}));
  EXPECT_FALSE(Accepts({{kRest}, {kBlendMask}, {kMix}}));
}

TEST_F(WellFormedRecipe, HasItsArgumentsAndNamesJointsThatFit) {
  EXPECT_TRUE(Accepts(WithArguments({0}, {kScale, 0, 2})));
  EXPECT_FALSE(Accepts(WithArguments({0}, {kScale, 0, 3})));
  EXPECT_FALSE(Accepts(WithArguments({0, 0}, {kRotate, 0, 2})));

  EXPECT_TRUE(Accepts(WithArguments({Operation::kNone, 0, 1}, {kTwoBoneIk, 0, 2})));
  EXPECT_FALSE(Accepts(WithArguments({3, 0, 1}, {kTwoBoneIk, 0, 2})));
  EXPECT_FALSE(Accepts(WithArguments({0, 1, 0}, {kPole, 0, 2})));
  EXPECT_TRUE(Accepts(WithArguments({3, 0, 1}, {kPlaceFoot, 0, 2})));

  EXPECT_TRUE(Accepts(WithArguments({0, 9, 9, 9, 9, 9, 9, 9, 1, 2}, {kLookAt, 0, 2})));
  EXPECT_FALSE(Accepts(WithArguments({0, 9, 9, 9, 9, 9, 9, 9, 3, 2}, {kLookAt, 0, 2})));
  EXPECT_FALSE(Accepts(WithArguments({0, 9, 9, 9, 9, 9, 9, 9}, {kLookAt, 0, 0})));
}

}  // namespace
}  // namespace posecast::test
