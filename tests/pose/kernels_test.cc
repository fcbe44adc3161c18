#include <random>

#include "oracle/oracle.h"
#include "posecast/pose/batch.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

using Kind = Operation::Kind;

enum class Scale : uint8_t { kNone, kUniform, kUneven };

// A person-sized skeleton, with clips that each animate a different number of its joints.
class RandomRig {
 public:
  RandomRig(uint32_t seed, int joints, Scale scale) : random_(seed), scale_(scale) {
    std::vector<Joint> list;
    list.reserve(joints);
    for (int joint = 0; joint < joints; ++joint) {
      const int parent = joint == 0 ? kNoJoint : Below(joint);
      list.push_back({std::to_string(joint), parent, {Vector(0.2f), Rotation(180), Stretch()}});
    }
    skeleton = Skeleton(std::move(list));
    for (int clip = 0; clip < kClips; ++clip) library_.clips.push_back(MakeClip(clip % 2 == 0));
    std::vector<float> weights(joints);
    for (float& weight : weights) weight = std::clamp(Between(-1, 2), 0.0f, 1.0f);
    library_.masks.emplace_back(weights);
    std::ranges::reverse(weights);
    library_.masks.emplace_back(weights);
  }

  Recipe MakeRecipe(std::vector<Operation>& operations) {
    AppendRandomPose(operations, 3);
    if (Below(3) == 0) {
      for (int axis = 0; axis < 3; ++axis) operations.push_back({Kind::kArgument, 0, 0, Between(-40, 40)});
      operations.push_back({Kind::kRotate, 0, static_cast<uint16_t>(Below(skeleton.size())), Between(0, 1)});
    }
    return {operations, {&libraries_, 1}};
  }

  Skeleton skeleton;

 private:
  static constexpr int kClips = 5;

  float Between(float lowest, float highest) { return std::uniform_real_distribution(lowest, highest)(random_); }
  int Below(int count) { return static_cast<int>(random_() % count); }
  glm::vec3 Vector(float most) { return {Between(-most, most), Between(-most, most), Between(-most, most)}; }
  glm::quat Rotation(float degrees) {
    return glm::angleAxis(glm::radians(Between(0, degrees)), glm::normalize(Vector(1)));
  }
  glm::vec3 Stretch() {
    if (scale_ == Scale::kUneven) return 1.0f + Vector(0.1f);
    return glm::vec3(scale_ == Scale::kUniform ? Between(0.9f, 1.1f) : 1);
  }

  std::shared_ptr<const Clip> MakeClip(bool evenly_spaced) {
    const int turned = Below(skeleton.size() + 1);
    const int moved = Below(skeleton.size() + 1);
    std::vector<float> times;
    std::vector<Transform> poses;
    for (int key = 0; key < 5; ++key) {
      times.push_back(0.25f * key + (evenly_spaced || key == 0 ? 0 : Between(0, 0.2f)));
      for (int joint = 0; joint < skeleton.size(); ++joint) {
        Transform pose = skeleton[joint].rest;
        // Either sign is the same rotation.
        if (joint < turned) pose.rotation = pose.rotation * Rotation(30) * (Below(2) == 0 ? 1.0f : -1.0f);
        if (joint < moved) pose = {Vector(0.2f), pose.rotation, Stretch()};
        poses.push_back(pose);
      }
    }
    return std::make_shared<const Clip>(skeleton, times, poses);
  }

  void AppendRandomPose(std::vector<Operation>& operations, int depth) {
    const int choice = depth == 0 ? 0 : Below(5);
    if (choice == 0)
      return operations.push_back({Kind::kSample, 0, static_cast<uint16_t>(Below(kClips)), Between(0, 1.3f)});
    if (choice == 1) return operations.push_back({Kind::kRest});
    for (int input = 0; input < (choice == 2 ? 2 : 3); ++input) AppendRandomPose(operations, depth - 1);
    if (choice == 3) {
      operations.push_back({Kind::kArgument, 0, Operation::kNone, Between(0, 0.5f)});
      return operations.push_back({Kind::kMixThree, 0, Operation::kNone, Between(0, 0.5f)});
    }
    const uint16_t mask = Below(2) == 0 ? 0 : Operation::kNone;
    if (mask == 0 && Below(2) == 0) operations.push_back({Kind::kBlendMask, 0, 1, Between(0, 1)});
    operations.push_back({choice == 2 ? Kind::kMix : Kind::kAdd, 0, mask, Between(0, 1)});
  }

  std::mt19937 random_;
  Scale scale_;
  Library library_;
  const Library* libraries_ = &library_;
};

// Poses are compared at the joints, and 10 cm along each of their axes.
double WorstError(const PoseBatch& batch, int character, std::span<const glm::mat4> expected) {
  double worst = 0;
  for (int joint = 0; joint < std::ssize(expected); ++joint) {
    const glm::mat4 difference = batch.ModelMatrix(character, joint) - expected[joint];
    for (int axis = 0; axis < 4; ++axis) {
      const double error = glm::length(difference[axis]) * (axis == 3 ? 1 : 0.1);
      if (!(error <= worst)) worst = error;
    }
  }
  return worst;
}

class Kernels : public testing::TestWithParam<std::string> {
  void SetUp() override { UseInstructionSet(GetParam()); }
  void TearDown() override { UseInstructionSet(InstructionSets().front()); }
};

TEST_P(Kernels, AreTheOnesAskedFor) { EXPECT_EQ(InstructionSet(), GetParam()); }

TEST_P(Kernels, AgreeWithThePlainEvaluatorToAHundredthOfAMillimetre) {
  PoseBatch batch;  // Shared, so that what one run leaves behind would show in the next.
  uint32_t seed = 0;
  for (const int joints : {53, 1, 15, 16, 17, 130}) {
    for (const Scale scale : {Scale::kNone, Scale::kUniform, Scale::kUneven}) {
      RandomRig rig(++seed, joints, scale);
      Oracle oracle(rig.skeleton);
      for (const int count : {PoseBatch::kCapacity, 1, 5}) {
        std::vector<std::vector<Operation>> operations(count);
        std::vector<Recipe> recipes;
        recipes.reserve(count);
        for (std::vector<Operation>& own : operations) recipes.push_back(rig.MakeRecipe(own));
        batch.Run(rig.skeleton, recipes);
        batch.ToModelSpace();
        for (int i = 0; i < count; ++i) {
          ASSERT_LT(WorstError(batch, i, oracle.ModelPose(recipes[i])), 1e-5) << "seed " << seed << ", character " << i;
        }
      }
    }
  }
}

TEST_P(Kernels, FollowTheArcBetweenTheWidestKeys) {
  const Skeleton skeleton({{"only"}});
  const std::vector<Transform> poses = {{}, {.rotation = glm::quat(Turn(60, kY))}};
  const Library library{{std::make_shared<const Clip>(skeleton, std::vector{0.0f, 1.0f}, poses)}};
  const Library* libraries = &library;
  PoseBatch batch;
  for (const float time : {0.0f, 0.2f, 0.5f, 0.8f, 1.0f}) {
    const Operation sample{Kind::kSample, 0, 0, time};
    batch.Run(skeleton, {{Recipe{{&sample, 1}, {&libraries, 1}}}});
    EXPECT_THAT(batch.Local(0, 0).rotation, IsTurn(60 * time, kY));
  }
}

INSTANTIATE_TEST_SUITE_P(EveryInstructionSet, Kernels, testing::ValuesIn(InstructionSets()));

}  // namespace
}  // namespace posecast::test
