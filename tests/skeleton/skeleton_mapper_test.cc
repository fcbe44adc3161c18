// Tests that an engine which is given the mapper's transforms skins its mesh as the rig does.
#include <algorithm>
#include <cctype>
#include <cmath>
#include <functional>
#include <limits>
#include <random>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "posecast/skeleton/skeleton_mapper.h"
#include "skeleton/engines.h"

namespace posecast::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr double kSkinTolerance = 2e-5;  // In metres.
const glm::vec3 kX(1, 0, 0);
const glm::vec3 kY(0, 1, 0);
const glm::vec3 kZ(0, 0, 1);

SkeletonMapper Bind(const Skeleton& rig, const ImportedModel& model) {
  return SkeletonMapper::Create(rig, model.joints, model.options).value();
}

std::string Refusal(const Skeleton& rig, const ImportedModel& model) {
  const absl::Status status = SkeletonMapper::Create(rig, model.joints, model.options).status();
  EXPECT_EQ(status.code(), absl::StatusCode::kInvalidArgument);
  return std::string(status.message());
}

std::vector<Transform> Mapped(const SkeletonMapper& mapper, const Skeleton& rig, std::span<const Transform> pose) {
  std::vector<Transform> local(mapper.rig_joints().size());
  EXPECT_TRUE(mapper.Map(JointMatrices(rig, pose), local));
  return local;
}

std::vector<int> Copy(std::span<const int> joints) { return {joints.begin(), joints.end()}; }

int JointOf(const Skeleton& rig, const std::string& name) { return rig.Find("mixamorig:" + name).value_or(kNoJoint); }

Skeleton Edited(const Skeleton& rig, const std::function<void(std::vector<Joint>&)>& edit) {
  std::vector<Joint> joints(rig.joints().begin(), rig.joints().end());
  edit(joints);
  return Skeleton(std::move(joints));
}

// Returns a chain of joints that are named a, b, c and so on, with these translations.
Skeleton ChainOf(const std::vector<glm::vec3>& bones) {
  std::vector<Joint> joints(bones.size());
  for (int i = 0; i < std::ssize(bones); ++i)
    joints[i] = {std::string(1, static_cast<char>('a' + i)), i - 1, {bones[i]}};
  return Skeleton(std::move(joints));
}

double Difference(const glm::dmat4& a, const glm::dmat4& b) {
  double sum = 0;
  for (int column = 0; column < 4; ++column) sum += glm::distance(a[column], b[column]);
  return sum;
}

// Expects the rig's rest pose to give the engine's, apart from the roots, which have the root correction.
void ExpectRestPose(const SkeletonMapper& mapper, const Skeleton& rig, const ImportedModel& model) {
  const std::vector<Transform> local = Mapped(mapper, rig, rig.rest_pose());
  const std::vector<glm::dmat4> posed = EngineMatrices(model, local);
  const std::vector<glm::dmat4> rest = EngineMatrices(model, RestPose(model));
  for (size_t joint = 0; joint < local.size(); ++joint) {
    SCOPED_TRACE(model.joints[joint].name);
    EXPECT_LT(glm::distance(posed[joint][3], mapper.root_correction() * rest[joint][3]),
              kSkinTolerance * glm::length(model.options.axes[0]));
    if (model.joints[joint].parent == kNoJoint) continue;
    const Transform& expected = model.joints[joint].rest;
    EXPECT_LT(glm::length(local[joint].rotation - expected.rotation), 1e-5);
    EXPECT_LE(glm::distance(local[joint].scale, expected.scale), 1e-5 * glm::length(expected.scale));
  }
}

// Expects every joint to find the one that it was made of, and the mesh to follow the rig's at rest and in random
// poses.
SkeletonMapper ExpectFollows(const Skeleton& rig, const ImportedModel& model, double tolerance = kSkinTolerance) {
  SkeletonMapper mapper = Bind(rig, model);
  EXPECT_EQ(Copy(mapper.rig_joints()), model.sources);
  EXPECT_THAT(Copy(mapper.misplaced_joints()), IsEmpty());
  ExpectRestPose(mapper, rig, model);
  std::mt19937 random(2);
  for (int i = 0; i < 3; ++i) {
    const std::vector<Transform> pose = RandomPose(rig, random);
    EXPECT_LT(SkinError(rig, pose, model, Mapped(mapper, rig, pose)), tolerance);
    std::vector<Transform> local(model.joints.size());
    if (mapper.TryMapLocal(pose, local)) {
      EXPECT_LT(SkinError(rig, pose, model, local), tolerance);
    }
  }
  return mapper;
}

struct Importer {
  const char* name;
  ImportedModel (*import)(const Skeleton&);
};

class EachImporter : public testing::TestWithParam<Importer> {
 protected:
  static ImportedModel Import(const Skeleton& rig) { return GetParam().import(rig); }

  std::mt19937 random{3};
};

INSTANTIATE_TEST_SUITE_P(SkeletonMapper, EachImporter,
                         testing::Values(Importer{"Unchanged", ImportUnchanged}, Importer{"Unity", ImportToUnity},
                                         Importer{"UnrealGltf", ImportToUnrealFromGltf},
                                         Importer{"UnrealFbx", ImportToUnrealFromFbx}),
                         [](const auto& test) { return test.param.name; });

TEST_P(EachImporter, SkinsAsTheRigDoes) {
  for (const bool has_armature : {false, true}) {
    const Skeleton rig = Humanoid(has_armature);
    const ImportedModel model = Import(rig);
    const SkeletonMapper mapper = ExpectFollows(rig, model);
    EXPECT_EQ(mapper.mismatches(), "");
    EXPECT_TRUE(mapper.is_fit_determined());
    EXPECT_LT(Difference(mapper.fit(), model.mesh), 1e-5 * glm::length(model.mesh[0]));
  }
}

TEST_P(EachImporter, CopesWithAnArmatureThatWasBakedAway) {
  const Skeleton rig = Humanoid(true);
  ImportedModel model = Import(rig);
  model.Drop(0);
  for (int joint = 0; joint < std::ssize(model.joints); ++joint)
    model.Reorient(joint, glm::quat(1, 0, 0, 0), 1 / model.joints[joint].rest.scale.x);
  EXPECT_EQ(ExpectFollows(rig, model).mismatches(), "");
}

TEST_P(EachImporter, CopesWithAnArmatureThatTheEngineKeepsOutsideItsSkeleton) {
  const Skeleton rig = Humanoid(true);
  ImportedModel model = Import(rig);
  const Transform armature = std::exchange(model.joints[0].rest, {});
  model.Drop(0);
  model.options.root_parent = armature;
  model.mesh = glm::inverse(glm::dmat4(ToMatrix(armature))) * model.mesh;
  ExpectFollows(rig, model);
}

TEST_P(EachImporter, CopesWithRewrittenAxesAndAnyOrder) {
  const Skeleton rig = Humanoid();
  ImportedModel model = Import(rig);
  for (int joint = 0; joint < rig.size(); ++joint) model.Reorient(joint, RandomRotation(random));
  model.Shuffle(random);
  ExpectFollows(rig, model);
}

TEST_P(EachImporter, HelperJointsAreNamedAndKeepTheirRestPose) {
  const Skeleton rig = Humanoid();
  ImportedModel model = Import(rig);
  const int root = model.InsertAbove(0, "RootNode", {.rotation = Turn(-90, kX), .scale = glm::vec3(100)});
  const int pivot = model.InsertAbove(JointOf(rig, "LeftArm"), "mixamorig:LeftArm_$AssimpFbx$_PreRotation",
                                      {{0.02f, 0, 0}, Turn(30, kZ)});
  const int end = model.Add("mixamorig:Head_end", JointOf(rig, "Head"), {{0, 0.2f, 0}});
  const SkeletonMapper mapper = ExpectFollows(rig, model);
  EXPECT_THAT(Copy(mapper.unmatched_joints()), ElementsAre(root, pivot, end));
  EXPECT_THAT(mapper.mismatches(), AllOf(HasSubstr("'RootNode'"), HasSubstr("'mixamorig:Head_end'")));
  const std::vector<Transform> local = Mapped(mapper, rig, RandomPose(rig, random));
  EXPECT_LT(Difference(ToMatrix(local[pivot]), ToMatrix(model.joints[pivot].rest)), 1e-6);
  EXPECT_EQ(local[end], model.joints[end].rest);
}

TEST_P(EachImporter, DroppedJointsAreNamedAndStillMoveTheirChildren) {
  const Skeleton rig = Humanoid();
  ImportedModel model = Import(rig);
  model.Drop(model.Find(rig, "mixamorig:Spine.001"));
  model.Drop(model.Find(rig, "mixamorig:LeftToeBase"));
  const SkeletonMapper mapper = ExpectFollows(rig, model);
  EXPECT_THAT(Copy(mapper.missing_joints()), ElementsAre(JointOf(rig, "Spine.001"), JointOf(rig, "LeftToeBase")));
  EXPECT_EQ(mapper.mismatches(), "the engine lacks these joints: 'mixamorig:Spine.001', 'mixamorig:LeftToeBase'");
}

TEST_P(EachImporter, GivesTheSizeAndFacingThatOnlyTheRigFileAsksFor) {
  // The engine imports a file that is 100 times too large, lies on its back, and is off its origin.
  const Skeleton rig = Humanoid();
  const Transform in_file{{30, 0, 5}, Turn(180, kZ) * Turn(90, kX), glm::vec3(100)};
  ImportedModel model = Import(Edited(rig, [&](std::vector<Joint>& joints) {
    joints[0].rest = Decompose(ToMatrix(in_file) * ToMatrix(joints[0].rest));
  }));
  model.mesh *= glm::dmat4(ToMatrix(in_file));
  ExpectFollows(rig, model);
}

TEST_P(EachImporter, MapsLocalTransformsThroughOtherAxesHelpersAndDroppedJoints) {
  const Skeleton rig = Humanoid(true);
  ImportedModel model = Import(rig);
  for (int joint = 0; joint < rig.size(); ++joint) model.Reorient(joint, RandomRotation(random));
  model.InsertAbove(JointOf(rig, "LeftArm"), "Pivot", {{0.02f, 0, 0}, Turn(30, kZ), glm::vec3(2)});
  model.Drop(model.Find(rig, "mixamorig:Spine.001"));
  const SkeletonMapper mapper = Bind(rig, model);
  std::vector<Transform> pose = RandomPose(rig, random);
  std::vector<Transform> local(model.joints.size());
  ASSERT_TRUE(mapper.TryMapLocal(pose, local));
  EXPECT_LT(SkinError(rig, pose, model, local), kSkinTolerance);

  EXPECT_FALSE(mapper.TryMapLocal(std::span(pose).first(2), local));
  EXPECT_FALSE(mapper.TryMapLocal(pose, std::span(local).first(2)));
  // With these axes, an uneven scale would need shear.
  pose[JointOf(rig, "Spine")].scale *= glm::vec3(0.7f, 1.5f, 1);
  EXPECT_FALSE(mapper.TryMapLocal(pose, local));
}

TEST(SkeletonMapper, CopiesLocalTransformsToASkeletonThatWasImportedUnchanged) {
  const Skeleton rig = Humanoid();
  const ImportedModel model = ImportUnchanged(rig);
  std::mt19937 random(3);
  std::vector<Transform> pose = RandomPose(rig, random);
  pose[JointOf(rig, "LeftHand")].scale = {0.7f, 1.5f, 1};
  std::vector<Transform> local(model.joints.size());
  ASSERT_TRUE(Bind(rig, model).TryMapLocal(pose, local));
  EXPECT_LT(SkinError(rig, pose, model, local), kSkinTolerance);
}

TEST(SkeletonMapper, LocalTransformsKeepTheBonesOfMisplacedJoints) {
  const Skeleton rig = Humanoid();
  ImportedModel model = ImportToUnity(rig);
  const int hand = JointOf(rig, "LeftHand");
  model.joints[hand].rest.translation *= 1.5f;
  const SkeletonMapper mapper = Bind(rig, model);
  std::vector<Transform> local(model.joints.size());
  ASSERT_TRUE(mapper.TryMapLocal(rig.rest_pose(), local));
  EXPECT_LT(glm::distance(local[hand].translation, model.joints[hand].rest.translation), 1e-5);
}

TEST_P(EachImporter, KeepsUnevenScale) {
  const Skeleton rig = Edited(Humanoid(), [](std::vector<Joint>& joints) { joints[2].rest.scale = {1.2f, 1, 0.8f}; });
  const ImportedModel model = Import(rig);
  const SkeletonMapper mapper = ExpectFollows(rig, model);
  std::vector<Transform> pose = RandomPose(rig, random);
  pose[JointOf(rig, "LeftArm")].scale = {0.7f, 1.5f, 1};
  pose[JointOf(rig, "RightLeg")].scale = {1, -1, 1};
  EXPECT_LT(SkinError(rig, pose, model, Mapped(mapper, rig, pose)), kSkinTolerance);
}

TEST_P(EachImporter, KeepsTheNegativeScaleOfAMirroredLimb) {
  const int arm = JointOf(Humanoid(), "RightArm");
  const Skeleton rig = Edited(Humanoid(), [&](std::vector<Joint>& joints) { joints[arm].rest.scale = {1, -1, 1}; });
  ExpectFollows(rig, Import(rig));
}

TEST_P(EachImporter, JointsCanBeScaledToNothing) {
  const Skeleton rig = Humanoid();
  const ImportedModel model = Import(rig);
  std::vector<Transform> pose = RandomPose(rig, random);
  pose[JointOf(rig, "LeftForeArm")].scale = glm::vec3(0);
  pose[JointOf(rig, "RightForeArm")].scale = glm::vec3(1e-4f);
  pose[JointOf(rig, "Head")].scale = {1, 0, 1};
  pose[JointOf(rig, "LeftToeBase")].scale = {0, 0, 2};
  pose[JointOf(rig, "RightToeBase")].scale = {0, 1, 2};
  EXPECT_LT(SkinError(rig, pose, model, Mapped(Bind(rig, model), rig, pose)), kSkinTolerance);
}

TEST_P(EachImporter, APropThatIsHiddenAtRestCanBeShown) {
  for (const float stowed : {0.0f, 1e-4f}) {
    const int hand = JointOf(Humanoid(), "RightHand");
    const int pistol = Humanoid().size();
    const Skeleton rig = Edited(Humanoid(), [&](std::vector<Joint>& joints) {
      joints.push_back({"pistol", hand, {{0, 0.1f, 0}, Turn(70, kX), glm::vec3(stowed)}});
      joints.push_back({"magazine", pistol, {{0, 0.05f, 0.02f}}});
    });
    const ImportedModel model = Import(rig);
    const SkeletonMapper mapper = Bind(rig, model);
    ExpectRestPose(mapper, rig, model);
    std::vector<Transform> pose = RandomPose(rig, random);
    pose[pistol].scale = glm::vec3(1);
    const std::vector<glm::dmat4> posed = EngineMatrices(model, Mapped(mapper, rig, pose));
    const glm::dvec4 magazine = glm::dmat4(model.options.axes) * glm::dvec4(JointMatrices(rig, pose).back()[3]);
    EXPECT_LT(glm::distance(posed.back()[3], magazine), kSkinTolerance * glm::length(model.options.axes[0]));
  }
}

TEST_P(EachImporter, AFlatSkeletonTakesItsHandednessFromTheAxes) {
  const Skeleton rig = ChainOf({{0, 1, 0}, {0.2f, 0.3f, 0}, {0.4f, 0, 0}, {-0.1f, -0.5f, 0}});
  EXPECT_TRUE(ExpectFollows(rig, Import(rig)).is_fit_determined());
}

TEST_P(EachImporter, ALineThatIsNotUprightIsTurnedAboutTheUpAxis) {
  for (const Skeleton& rig : {ChainOf({{0, 0, 0}, kZ, kZ}), ChainOf({{0, 0, 0}, {1, 1, 0}}), ChainOf({{0, 1, 0.5f}})})
    EXPECT_FALSE(ExpectFollows(rig, Import(rig)).is_fit_determined());
  const Skeleton off_origin = ChainOf({kZ, kY, kY});
  EXPECT_TRUE(ExpectFollows(off_origin, Import(off_origin)).is_fit_determined());
}

TEST(SkeletonMapper, AnUprightLineOrAPointFacesAsTheEngineShowsIt) {
  for (const Skeleton& rig : {ChainOf({kY, kY, kY}), ChainOf({{0, 0, 0}, kY}), ChainOf({{0, 0, 0}}), ChainOf({kY}),
                              ChainOf({kY, {0, 0, 0}, {0, 0, 0}})}) {
    EXPECT_FALSE(ExpectFollows(rig, ImportToUnity(rig)).is_fit_determined());
    // Unreal's models face +Y, so its users turn the mesh component to face the actor's +X.
    ImportedModel model = ImportToUnrealFromGltf(rig);
    model.options.root_parent.rotation = Turn(-90, kZ);
    EXPECT_FALSE(ExpectFollows(rig, model).is_fit_determined());
  }
}

TEST(SkeletonMapper, OneJointShowsTheScaleByItsDistanceFromTheOrigin) {
  const Skeleton rig = ChainOf({kY});
  ExpectFollows(rig, ImportWith(rig, glm::dmat3(100.0)));
}

TEST(SkeletonMapper, TheRootCorrectionTurnsUnrealsModelsAndLeavesUnitysAlone) {
  const Skeleton rig = Humanoid();
  EXPECT_LT(Difference(Bind(rig, ImportToUnity(rig)).root_correction(), glm::dmat4(1.0)), 1e-5);
  const glm::dmat4 from_y_to_x(glm::dmat3(0, -1, 0, 1, 0, 0, 0, 0, 1));
  EXPECT_LT(Difference(Bind(rig, ImportToUnrealFromFbx(rig)).root_correction(), from_y_to_x), 1e-3);
}

TEST(SkeletonMapper, AMirrorThatTheAxesLackGoesIntoTheRoot) {
  const Skeleton rig = Humanoid();
  ImportedModel model = ImportToUnity(rig);
  model.options = {};
  EXPECT_LT(glm::determinant(ExpectFollows(rig, model).root_correction()), 0);
}

TEST(SkeletonMapper, CopesWithRandomConversions) {
  for (int seed = 0; seed < 100; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const auto similarity = [&] {
      const glm::dmat3 turn = glm::mat3_cast(glm::normalize(glm::dquat(RandomRotation(random))));
      return turn * std::pow(10.0, Uniform(random, -2, 2)) * (random() % 2 == 0 ? 1.0 : -1.0);
    };
    const Skeleton rig = Humanoid(seed % 2 == 0);
    ImportedModel model = ImportWith(rig, similarity());
    model.options = {similarity(), {.rotation = RandomRotation(random), .scale = glm::vec3(Uniform(random, 0.5f, 2))}};
    for (int joint = 0; joint < rig.size(); ++joint)
      model.Reorient(joint, RandomRotation(random), Uniform(random, 0.5f, 2));
    for (int i = 0; i < 5; ++i) {
      model.Drop(static_cast<int>(random() % model.joints.size()));
      const int joint = static_cast<int>(random() % model.joints.size());
      model.InsertAbove(joint, "helper", {model.joints[joint].rest.translation / 2.0f, RandomRotation(random)});
    }
    model.Shuffle(random);
    ExpectFollows(rig, model, 5e-5);
  }
}

TEST(SkeletonMapper, MapsTheLargestSkeletons) {
  // A full binary tree needs the most frames at once, and a chain with a leaf on each joint is the deepest.
  for (const bool is_deep : {false, true}) {
    std::mt19937 random(4);
    std::vector<Joint> joints = {{"j0"}};
    for (int i = 1; i < (is_deep ? 400 : kMaxJoints); ++i) {
      const int parent = is_deep ? std::max(0, (i - 2) | 1) : (i - 1) / 2;
      joints.push_back(
          {"j" + std::to_string(i), parent, {RandomRotation(random) * kX * 0.02f, RandomRotation(random)}});
    }
    const Skeleton rig(std::move(joints));
    ImportedModel model = ImportToUnity(rig);
    model.Shuffle(random);
    const std::vector<Transform> pose = RandomPose(rig, random);
    EXPECT_LT(SkinError(rig, pose, model, Mapped(Bind(rig, model), rig, pose)), 1e-4);
  }
}

TEST(SkeletonMapper, FollowsAJointThatTheEngineGaveAnotherParent) {
  const Skeleton rig = Humanoid();
  ImportedModel model = ImportToUnity(rig);
  const int foot = JointOf(rig, "LeftFoot");
  model.joints[foot] = {model.joints[foot].name, kNoJoint, Decompose(EngineMatrices(model, RestPose(model))[foot])};
  ExpectFollows(rig, model);
}

TEST(SkeletonMapper, ShearThatTheEngineCannotHoldMovesNoJoint) {
  const Skeleton rig = Humanoid();
  ImportedModel model = ImportToUnity(rig);
  std::mt19937 random(5);
  for (int joint = 0; joint < rig.size(); ++joint) model.Reorient(joint, RandomRotation(random));
  std::vector<Transform> pose = RandomPose(rig, random);
  pose[JointOf(rig, "Spine")].scale = {0.7f, 1.5f, 1};
  EXPECT_LT(SkinError(rig, pose, model, Mapped(Bind(rig, model), rig, pose), 0), kSkinTolerance);
}

TEST(SkeletonMapper, ArmsInAnotherRestPoseAreNamedAndDoNotTiltTheBody) {
  const Skeleton rig = Humanoid();
  for (const float degrees : {45.0f, 90.0f}) {
    ImportedModel model = ImportToUnrealFromGltf(rig);
    std::vector<int> moved;
    for (const int arm : {JointOf(rig, "LeftArm"), JointOf(rig, "RightArm")}) {
      model.joints[arm].rest.rotation *= Turn(degrees, kZ);
      for (int joint = 0; joint < rig.size(); ++joint) {
        if (rig.IsAbove(arm, joint)) moved.push_back(joint);
      }
    }
    const SkeletonMapper mapper = Bind(rig, model);
    EXPECT_EQ(Copy(mapper.misplaced_joints()), moved);
    EXPECT_THAT(mapper.mismatches(), AllOf(HasSubstr("rest somewhere else"), HasSubstr("'mixamorig_RightHandPinky4'")));
    EXPECT_LT(Difference(mapper.fit(), model.mesh), 1e-3);
    ExpectRestPose(mapper, rig, model);
  }
}

TEST(SkeletonMapper, AMisplacedJointKeepsItsBoneAndMovesNoOther) {
  const Skeleton rig = Humanoid();
  ImportedModel model = ImportToUnity(rig);
  const int knee = JointOf(rig, "LeftLeg");
  const int foot = JointOf(rig, "LeftFoot");
  const glm::vec3 shift(0.05f, 0, 0);
  model.joints[knee].rest.translation += model.joints[knee].rest.rotation * shift;
  model.joints[foot].rest.translation -= shift;
  const SkeletonMapper mapper = Bind(rig, model);
  EXPECT_THAT(Copy(mapper.misplaced_joints()), ElementsAre(knee));
  ExpectRestPose(mapper, rig, model);

  std::vector<Transform> pose(rig.rest_pose().begin(), rig.rest_pose().end());
  pose[knee].rotation *= Turn(80, kY);
  const std::vector<Transform> local = Mapped(mapper, rig, pose);
  EXPECT_LT(glm::distance(local[knee].translation, model.joints[knee].rest.translation), 1e-5);
  model.sources[knee] = kNoJoint;
  EXPECT_LT(SkinError(rig, pose, model, local), kSkinTolerance);
}

TEST(SkeletonMapper, ABodyOfOtherProportionsIsReportedAndStandsUpright) {
  const Skeleton rig = Humanoid();
  ImportedModel model = ImportToUnrealFromFbx(rig);
  std::mt19937 random(6);
  for (EngineJoint& joint : model.joints)
    joint.rest.translation += RandomRotation(random) * joint.rest.translation * 0.2f;
  const SkeletonMapper mapper = Bind(rig, model);
  EXPECT_FALSE(mapper.is_fit_determined());
  EXPECT_GT(mapper.misplaced_joints().size(), 55U);
  for (int axis = 0; axis < 3; ++axis)
    EXPECT_LT(glm::distance(glm::normalize(mapper.fit()[axis]), glm::normalize(model.mesh[axis])), 1e-9);
  EXPECT_EQ(mapper.fit()[3], glm::dvec4(0, 0, 0, 1));
  ExpectRestPose(mapper, rig, model);
}

TEST(SkeletonMapper, AHiddenNodeThatTheEngineMovedIsNoMatch) {
  const Skeleton rig = Humanoid(true);
  ImportedModel model = ImportToUnity(rig);
  model.Drop(0);
  model.InsertAbove(0, "Armature", {{0, 0.5f, 0}});
  ExpectFollows(rig, model);
}

std::string Replaced(std::string name, const std::string& from, const std::string& to) {
  const size_t at = name.find(from);
  return at == std::string::npos ? name : name.replace(at, from.size(), to);
}

TEST(JointNames, SurviveWhatImportersDoToThem) {
  const std::vector<std::function<std::string(std::string)>> renames = {
      [](const std::string& name) { return Replaced(name, ":", "_"); },
      [](const std::string& name) { return Replaced(Replaced(name, ":", ""), ".", ""); },
      [](const std::string& name) { return Replaced(name, "mixamorig:", ""); },
      [](const std::string& name) { return Replaced(name, "mixamorig:", "mixamorig1:"); },
      [](const std::string& name) { return Replaced(name, "mixamorig:", "Armature_"); },
      [](const std::string& name) { return "Armature|" + Replaced(name, ":", "_"); },
      [](const std::string& name) { return name + "_1"; },
      [](const std::string& name) { return Replaced(name, "Spine.001", "Spine001 1"); },
      [](std::string name) {
        for (char& letter : name) letter = static_cast<char>(std::toupper(letter));
        return name;
      }};
  for (const auto& rename : renames) {
    SCOPED_TRACE(rename("mixamorig:Spine.001"));
    const Skeleton rig = Humanoid();
    ImportedModel model = ImportToUnity(rig);
    model.Rename(rename);
    ExpectFollows(rig, model);
    const Skeleton renamed_rig = Edited(rig, [&](std::vector<Joint>& joints) {
      for (Joint& joint : joints) joint.name = rename(joint.name);
    });
    ExpectFollows(renamed_rig, ImportToUnity(rig));
  }
}

TEST(JointNames, AMeshThatTookAJointsNameIsNotThatJoint) {
  const Skeleton rig = Humanoid();
  for (const char* suffix : {"_1", ""}) {
    ImportedModel model = ImportUnchanged(rig);
    model.joints[JointOf(rig, "Head")].name += suffix;
    model.Add("mixamorig:Head", kNoJoint, {});
    ExpectFollows(rig, model);
  }
}

TEST(JointNames, NamesakesAreToldApartByPositionAndParent) {
  const int count = Humanoid().size();
  const int left = JointOf(Humanoid(), "LeftArm");
  const int right = JointOf(Humanoid(), "RightArm");
  const Skeleton rig = Edited(Humanoid(), [&](std::vector<Joint>& joints) {
    joints.push_back({"twist", left, {kY * 0.1f}});
    joints.push_back({"twist_70", right, {kY * 0.1f}});
    joints.push_back({"twist_71", count + 1});
  });
  for (const auto& names : {std::vector{"twist", "twist", "twist"}, {"twist_3", "twist", "twist_2"}}) {
    ImportedModel model = ImportToUnity(rig);
    for (int i = 0; i < 3; ++i) model.joints[count + i].name = names[i];
    ExpectFollows(rig, model);
  }
}

TEST(JointNames, NamesThatOnlyLookAlikeDoNotMatch) {
  const Skeleton rig = Humanoid();
  ImportedModel model = ImportUnchanged(rig);
  model.Drop(model.Find(rig, "mixamorig:Spine.002"));
  model.Drop(model.Find(rig, "mixamorig:LeftHand"));
  model.Add("mixamorig:Spine.003", 0, {kY});
  model.Add("ik_LeftHand", 0, {kX});
  ExpectFollows(rig, model);
}

TEST(JointNames, NamesInOtherScriptsStayDistinct) {
  const Skeleton rig = Edited(ChainOf({kY, kX, kZ}), [](std::vector<Joint>& joints) {
    joints[0].name = "左.腕";
    joints[1].name = "左.ひじ";
    joints[2].name = "左.手首";
  });
  ExpectFollows(rig, ImportToUnrealFromGltf(rig));
}

TEST(SkeletonRefusals, AmbiguousNames) {
  const Skeleton rig = Edited(Humanoid(), [](std::vector<Joint>& joints) {
    joints.push_back({"a:prop", 0, {kX}});
    joints.push_back({"b:prop", 0, {kX}});
  });
  EXPECT_THAT(Refusal(rig, ImportToUnrealFromFbx(rig)),
              AllOf(HasSubstr("ambiguous"), HasSubstr("'prop', 'prop'"), HasSubstr("'a:prop', 'b:prop'")));

  ImportedModel two_heads = ImportUnchanged(Humanoid());
  const EngineJoint head = two_heads.joints[JointOf(rig, "Head")];
  two_heads.Add(head.name, head.parent, head.rest);
  EXPECT_THAT(Refusal(Humanoid(), two_heads), AllOf(HasSubstr("ambiguous"), HasSubstr("'mixamorig:Head'")));
}

TEST(SkeletonRefusals, NothingMatches) {
  EXPECT_THAT(Refusal(Humanoid(), ImportUnchanged(ChainOf({kY, kY}))),
              AllOf(HasSubstr("no joint"), HasSubstr("'a', 'b'"), HasSubstr("'mixamorig:Hips'")));
  ImportedModel only_armature = ImportUnchanged(ChainOf({{0, 0, 0}, kY}));
  only_armature.joints[0].name = "Armature";
  EXPECT_THAT(Refusal(Humanoid(true), only_armature), HasSubstr("no joint"));
  EXPECT_THAT(Refusal(Humanoid(), {}), HasSubstr("the engine's skeleton has no joints"));
  EXPECT_THAT(Refusal(Skeleton(), only_armature), HasSubstr("the rig has no joints"));
}

TEST(SkeletonRefusals, BadParents) {
  const Skeleton rig = ChainOf({kY, kX, kZ, kY});
  const auto refusal = [&](int joint, int parent) {
    ImportedModel model = ImportUnchanged(rig);
    model.joints[joint].parent = parent;
    return Refusal(rig, model);
  };
  EXPECT_THAT(refusal(1, 4), HasSubstr("'b' has the parent 4"));
  EXPECT_THAT(refusal(1, -2), HasSubstr("'b' has the parent -2"));
  EXPECT_THAT(refusal(2, 2), testing::EndsWith("cycle: 'c'"));
  EXPECT_THAT(refusal(1, 2), testing::EndsWith("cycle: 'b', 'c'"));
}

TEST(SkeletonRefusals, BadNumbers) {
  constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  const Skeleton rig = ChainOf({kY, kX, kZ});
  for (const Transform& bad : {Transform{.translation = {0, kNan, 0}},
                               {.rotation = {0, 0, 0, 0}},
                               {.rotation = {kNan, 0, 0, 0}},
                               {.scale = {1, 1, kInfinity}}}) {
    ImportedModel model = ImportUnchanged(rig);
    model.joints[1].rest = bad;
    EXPECT_THAT(Refusal(rig, model), HasSubstr("the engine's joint 'b'"));
    model = ImportUnchanged(rig);
    model.options.root_parent = bad;
    EXPECT_THAT(Refusal(rig, model), HasSubstr("'root_parent'"));
  }
  ImportedModel model = ImportUnchanged(rig);
  model.joints[2].rest.scale = glm::vec3(1e30f);
  EXPECT_THAT(Refusal(rig, model), AllOf(HasSubstr("'c'"), HasSubstr("too large")));
  EXPECT_THAT(Refusal(ChainOf({kY, {kNan, 0, 0}}), ImportUnchanged(rig)), HasSubstr("the rig's joint 'b'"));
  for (const glm::dmat3& axes : {glm::dmat3(0.0), glm::dmat3(kNan), glm::dmat3(1, 0, 0, 0, 2, 0, 0, 0, 1)}) {
    model = ImportUnchanged(rig);
    model.options.axes = axes;
    EXPECT_THAT(Refusal(rig, model), HasSubstr("'axes'"));
  }
}

TEST(SkeletonRefusals, APoseOfAnotherSize) {
  const Skeleton rig = ChainOf({kY, kX, kZ});
  const SkeletonMapper mapper = Bind(rig, ImportUnchanged(rig));
  std::vector<Transform> local(3);
  EXPECT_FALSE(mapper.Map(std::vector<glm::mat4>(2, glm::mat4(2)), local));
  EXPECT_FALSE(mapper.Map(JointMatrices(rig, rig.rest_pose()), std::span(local).first(2)));
  EXPECT_EQ(local, std::vector<Transform>(3));
}

}  // namespace
}  // namespace posecast::test
