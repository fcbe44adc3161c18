// Clips whose first key is after time 0.
#include "harness/gltf_writer.h"
#include "posecast/rig/packed_rig.h"
#include "posecast/v1/pack.pb.h"
#include "support/models/fbx_writer.h"
#include "support/models/figure_writer.h"
#include "support/models/import_fixture.h"

namespace posecast::test {
namespace {

class LateKeys : public ImportFixture {
 protected:
  // The walk covers 2 m between 8 s and 9 s, while the head rises by 0.1 m.
  LateKeys() {
    FigureWriter person = FigureWriter::Person();
    folder.Write("still.gltf", person.Gltf());
    std::vector<FigureWriter::Channel> walk = FigureWriter::Gait(2);
    walk.push_back({"head", [](double u) { return glm::dvec3(0, 0.1 + 0.1 * u, 0); }});
    person.AddClip("Walk", 1, walk, 8);
    folder.Write("person.gltf", person.Gltf());
  }

  const RigClip& Walk(const std::string& members) {
    EXPECT_EQ(LoadFile("a.rig.json", R"({"model": "person.gltf", "clips": {"Walk": {)" + members + "}}}"), "");
    return rig->clips.at(0);
  }
};

TEST_F(LateKeys, StartTheLoopAndKeepTheirTimes) {
  const RigClip& walk = Walk(R"("root_motion": true)");
  EXPECT_EQ(walk.loop_start, 8);
  EXPECT_EQ(walk.duration(), 9);
  EXPECT_NEAR(walk.root.Between(0, 8.5).z, 1, 1e-5);
  EXPECT_NEAR(walk.ground_speed.value_or(0), 2, 1e-5);
  EXPECT_EQ(rig->import_revision, 2);
}

TEST_F(LateKeys, CountFromACutAndComeFromOtherFiles) {
  EXPECT_EQ(Walk(R"("start": 7.5)").loop_start, 0.5);
  EXPECT_EQ(Walk(R"("start": 8.25)").loop_start, 0);
  EXPECT_EQ(Walk(R"("end": 8.5)").loop_start, 8);
  EXPECT_EQ(Walk(R"("end": 8)").loop_start, 0);
  ASSERT_EQ(LoadFile("a.rig.json", R"({"model": "still.gltf", "animations": "person.gltf"})"), "");
  EXPECT_EQ(rig->clips.at(0).loop_start, 8);
}

TEST_F(LateKeys, BoundASteadyRootAndTheClosingOfALoop) {
  const RigClip& walk = Walk(R"("root_motion": true, "steady_root": true, "close_loop": 5)");
  EXPECT_NEAR(walk.root.Between(0, 8).z, 0, 1e-5);
  EXPECT_NEAR(walk.root.Between(8, 8.5).z, 1, 1e-5);
  for (const double time : {4.0, 8.0, 8.5, 9.0})
    EXPECT_THAT(Place("head", time), IsWithin(5e-4, glm::dvec3(0, 1.6, 0)));
  EXPECT_EQ(rig->import_revision, 2);
}

TEST_F(LateKeys, AreKeptInPacksWithTheImportersRevision) {
  Walk(R"("root_motion": true, "steady_root": true)");
  v1::PackedRig packed;
  PackRig(*rig, packed);
  EXPECT_EQ(UnpackRig(packed).value()->clips.at(0).loop_start, 8);
  EXPECT_EQ(UnpackRig(packed).value()->import_revision, 2);
  packed.clear_import_revision();
  EXPECT_EQ(UnpackRig(packed).value()->import_revision, 1);
  packed.mutable_clips(0)->set_loop_start(9);
  EXPECT_THAT(UnpackRig(packed), Fails(absl::StatusCode::kDataLoss, "malformed clip"));
}

TEST_F(LateKeys, AreNotHiddenByAConstantChannel) {
  GltfWriter file;
  const GltfWriter::Channel late{0, "translation", {0.5f, 1}, {0, 0, 0, 1, 0, 0}};
  file.Animation("late", {late, {0, "scale", {0}, {1, 1, 1}}});
  file.Animation("held first", {{0, "translation", {0, 0.5f, 1}, {0, 0, 0, 0, 0, 0, 1, 0, 0}}});
  file.Animation("pose", {{0, "translation", {0.5f}, {1, 0, 0}}});
  file.Animation("two keys", {late, {0, "scale", {0, 1}, {1, 1, 1, 1, 1, 1}}});
  file.Animation("held around", {late, {0, "scale", {0, 3}, {1, 1, 1, 1, 1, 1}}});
  ASSERT_EQ(LoadFile("a.gltf", file.Gltf(R"("nodes": [{}])")), "");
  EXPECT_EQ(rig->clips.at(0).loop_start, 0.5);
  EXPECT_EQ(rig->clips.at(1).loop_start, 0);
  EXPECT_EQ(rig->clips.at(2).loop_start, 0);
  EXPECT_EQ(rig->clips.at(3).loop_start, 0.5);
  EXPECT_EQ(rig->clips.at(4).loop_start, 0);
}

TEST_F(LateKeys, CountFromTheStartOfAnFbxTake) {
  FbxWriter file;
  const int bone = file.Bone("hips", 0);
  file.Take("walk", 2, 4);
  file.Animate(bone, "Lcl Translation", "Z", {{2.25, 0}, {4, 1}});
  file.Animate(bone, "Lcl Rotation", "X", {{2, 10}, {4, 10}});
  ASSERT_EQ(LoadFile("a.fbx", file.Text()), "");
  EXPECT_EQ(rig->clips.at(0).loop_start, 0.25);
}

}  // namespace
}  // namespace posecast::test
