// Tests that the generated mannequin is sound: its feet stay planted, its clips join up, and nothing sinks into the
// floor.
#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>
#include <vector>

#include <gtest/gtest.h>

#include "posecast/demo/mannequin/mannequin.h"

namespace posecast::mannequin {
namespace {

constexpr float kMillimetre = 0.001f;

// What the rig file says about a gait, which its clip must agree with.
struct GaitRule {
  std::string_view name;
  glm::vec3 velocity;  // The ground speed, in metres a second.
  int stance_frames;   // The length of the rig file's foot windows.
};

constexpr std::array<GaitRule, 5> kGaitRules = {{
    {"Walk", {0, 0, 1.4f}, 18},
    {"Run", {0, 0, 4.5f}, 6},
    {"WalkBack", {0, 0, -1.4f}, 16},
    {"StrafeLeft", {1.4f, 0, 0}, 18},
    {"StrafeRight", {-1.4f, 0, 0}, 18},
}};

const Mannequin& TheMannequin() {
  static const Mannequin mannequin = BuildMannequin();
  return mannequin;
}

const std::vector<Pose>& FramesOf(std::string_view name) {
  const std::vector<Clip>& clips = TheMannequin().clips;
  return clips.at(std::ranges::find(clips, name, &Clip::name) - clips.begin()).frames;
}

glm::vec3 PositionOf(const Pose& pose, Joint joint) { return InModelSpace(pose, joint).translation; }

// Returns the positions of the sole under the heel and under the ball, in model space.
std::array<glm::vec3, 2> SoleOf(const Pose& pose, Side side) {
  return {InModelSpace(pose, OnSide(side, kFootL)) * (kHeel - kAnkle),
          InModelSpace(pose, OnSide(side, kToeL)) * glm::vec3(0, -kBall.y, 0)};
}

// Returns whether the heel or the ball is on the ground in both poses, and has moved just as the ground did.
bool StaysPlanted(const Pose& before, const Pose& after, Side side, const glm::vec3& ground_motion) {
  const std::array from = SoleOf(before, side);
  const std::array to = SoleOf(after, side);
  const auto holds = [&](int i) {
    return std::abs(from[i].y) < kMillimetre && glm::distance(from[i] + ground_motion, to[i]) < kMillimetre;
  };
  return holds(0) || holds(1);
}

// Returns how far apart two poses put any joint or a point near it, with the root's travel left out.
float PoseDistance(Pose a, Pose b) {
  a[kRoot] = b[kRoot];
  float distance = 0;
  for (int i = 0; i < kJointCount; ++i) {
    const auto joint = static_cast<Joint>(i);
    for (const glm::vec3& point : {glm::vec3(0.1f, 0, 0), glm::vec3(0, 0.1f, 0)}) {
      distance = std::max(distance, glm::distance(InModelSpace(a, joint) * point, InModelSpace(b, joint) * point));
    }
  }
  return distance;
}

TEST(MannequinTest, StandsOnTheGroundAtHumanHeight) {
  const Mesh& mesh = TheMannequin().mesh;
  const auto [lowest, highest] = std::ranges::minmax(mesh.vertices, {}, [](const Vertex& v) { return v.position.y; });
  EXPECT_NEAR(lowest.position.y, 0, kMillimetre);
  EXPECT_NEAR(highest.position.y, 1.8f, kMillimetre);
}

TEST(MannequinTest, WeightsSumToOneAndNormalsHaveUnitLength) {
  for (const Vertex& vertex : TheMannequin().mesh.vertices) {
    ASSERT_FLOAT_EQ(vertex.weights[0] + vertex.weights[1], 1);
    ASSERT_NEAR(glm::length(vertex.normal), 1, 1e-5f);
  }
}

TEST(MannequinTest, APlantedFootMovesWithTheGroundAndTheLeftLandsFirst) {
  for (const GaitRule& gait : kGaitRules) {
    const std::vector<Pose>& frames = FramesOf(gait.name);
    const int period = static_cast<int>(frames.size()) - 1;
    const glm::vec3 ground_motion = -gait.velocity / static_cast<float>(kFrameRate);
    for (const Side side : kSides) {
      for (int since_landing = 0; since_landing < period; ++since_landing) {
        const int frame = (since_landing + side * period / 2) % period;
        EXPECT_EQ(StaysPlanted(frames[frame], frames[frame + 1], side, ground_motion),
                  since_landing < gait.stance_frames)
            << gait.name << ", frame " << frame << ", " << NameOf(OnSide(side, kFootL));
      }
    }
  }
}

TEST(MannequinTest, AFootIsAlwaysPlantedInClipsThatStayOnTheGround) {
  for (const std::string_view name : {"Idle", "SwordSwing", "Reload", "HitReaction"}) {
    const std::vector<Pose>& frames = FramesOf(name);
    for (std::size_t i = 1; i < frames.size(); ++i) {
      const auto planted = [&](Side side) { return StaysPlanted(frames[i - 1], frames[i], side, glm::vec3(0)); };
      EXPECT_TRUE(std::ranges::any_of(kSides, planted)) << name << ", frame " << i;
    }
  }
}

TEST(MannequinTest, ArmsSwingAgainstTheLegs) {
  for (const std::string_view name : {"Walk", "Run", "WalkBack"}) {
    for (const Pose& pose : FramesOf(name)) {
      const float left_foot_lead = PositionOf(pose, kFootL).z - PositionOf(pose, kFootR).z;
      const float left_hand_lead = PositionOf(pose, kHandL).z - PositionOf(pose, kHandR).z;
      if (std::abs(left_foot_lead) < 0.5f) continue;  // The limbs are passing each other.
      EXPECT_LT(left_foot_lead * left_hand_lead, 0) << name;
    }
  }
}

TEST(MannequinTest, EveryClipEndsInItsFirstPoseOrElseInTheStance) {
  for (const Clip& clip : TheMannequin().clips) {
    const bool starts_elsewhere =
        clip.name == "SwordBackhand" || clip.name == "SwordChop" || clip.name.starts_with("GetUp");
    const Pose& wanted = starts_elsewhere ? FramesOf("Jump").front() : clip.frames.front();
    EXPECT_LT(PoseDistance(wanted, clip.frames.back()), 1e-4f) << clip.name;
  }
}

TEST(MannequinTest, OneShotsStartInThePoseThatTheyInterrupt) {
  for (const std::string_view name : {"Jump", "Roll", "SwordSwing", "Vault", "HitReaction"}) {
    EXPECT_LT(PoseDistance(FramesOf(name).front(), FramesOf("Idle").front()), 0.03f) << name;
  }
  EXPECT_LT(PoseDistance(FramesOf("Reload").front(), FramesOf("AimForward").front()), 1e-4f);
}

TEST(MannequinTest, OnlyTheRollTheVaultAndTheCutsMoveTheRoot) {
  for (const Clip& clip : TheMannequin().clips) {
    const float travel = clip.name == "Roll"              ? 3
                         : clip.name == "Vault"           ? 2.2f
                         : clip.name.starts_with("Sword") ? 0.8f
                                                          : 0;
    EXPECT_EQ(PositionOf(clip.frames.back(), kRoot), glm::vec3(0, 0, travel)) << clip.name;
  }
}

TEST(MannequinTest, NothingSinksThroughTheFloor) {
  for (const Clip& clip : TheMannequin().clips) {
    for (std::size_t i = 0; i < clip.frames.size(); ++i) {
      EXPECT_GT(LowestPoint(TheMannequin().mesh, clip.frames[i]), -3 * kMillimetre) << clip.name << ", frame " << i;
    }
  }
}

TEST(MannequinTest, AJumpIsInFreeFallFromTakeOffToLanding) {
  const auto height = [](int frame) { return PositionOf(FramesOf("Jump")[frame], kHips).y; };
  for (int i = 16; i < 33; ++i) {  // Between the rig file's cues, at 0.5 s and 1.1 s.
    EXPECT_NEAR((height(i - 1) - 2 * height(i) + height(i + 1)) * kFrameRate * kFrameRate, -9.81f, 0.01f) << i;
  }
}

TEST(MannequinTest, ThePistolPointsAlongTheAim) {
  const auto error = [](std::string_view name, float degrees) {
    const glm::vec3 barrel = InModelSpace(FramesOf(name).front(), kPistol).rotation * glm::vec3(0, 0, 1);
    return glm::distance(barrel, {0, std::sin(glm::radians(degrees)), std::cos(glm::radians(degrees))});
  };
  EXPECT_LT(error("AimUp", 60), 1e-4f);
  EXPECT_LT(error("AimForward", 0), 1e-4f);
  EXPECT_LT(error("AimDown", -60), 1e-4f);
}

}  // namespace
}  // namespace posecast::mannequin
