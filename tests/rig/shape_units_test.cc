// Sockets, hitboxes and ragdoll bodies on joints that the rest pose scales.
#include "harness/folders.h"
#include "posecast/authoring/starter.h"
#include "posecast/base/files.h"
#include "support/models/figure_writer.h"
#include "support/models/import_fixture.h"

namespace posecast::test {
namespace {

class ShapeUnits : public ImportFixture {
 protected:
  void WriteModel(const glm::vec3& armature_scale) {
    person.armature_scale = armature_scale;
    folder.Write("person.gltf", person.Gltf());
  }

  std::string LoadRig(const std::string& members) {
    return LoadFile("a.rig.json", R"({"model": "person.gltf", )" + members + "}");
  }

  glm::mat4 InModel(int joint, const Transform& offset, double time = 0) const {
    return Matrix(rig->skeleton()[joint].name, time) * offset;
  }
  glm::vec3 SocketPlace(const std::string& name, double time = 0) const {
    return InModel(rig->FindSocket(name)->joint, rig->FindSocket(name)->offset, time)[3];
  }

  // Returns the shape in model space, as hit queries see it.
  Hitbox InModel(Hitbox shape) const {
    shape.offset = Decompose(InModel(shape.joint, shape.offset));
    const glm::vec3 scale = glm::abs(shape.offset.scale);
    shape.half_extents *= scale;
    shape.radius *= std::max({scale.x, scale.y, scale.z});
    return shape;
  }

  // Expects the hitboxes to be as large as those that are fitted to the bare model, and in the same places.
  void ExpectFittedSizes() {
    const std::shared_ptr<const Rig> written = rig;
    ASSERT_EQ(LoadFile("person.gltf", person.Gltf()), "");
    ASSERT_THAT(written->info.hitboxes, Not(IsEmpty()));
    for (const Hitbox& hitbox : written->info.hitboxes) {
      const auto fitted = std::ranges::find(rig->info.hitboxes, hitbox.name, &Hitbox::name);
      ASSERT_NE(fitted, rig->info.hitboxes.end()) << hitbox.name;
      EXPECT_NEAR(InModel(hitbox).radius, InModel(*fitted).radius, 1e-3) << hitbox.name;
      EXPECT_THAT(InModel(hitbox).offset.translation, IsWithin(1e-3, InModel(*fitted).offset.translation));
    }
  }

  FigureWriter person = FigureWriter::Person();
};

TEST_F(ShapeUnits, AreMetresUnderAnyArmature) {
  for (const glm::vec3& scale : {glm::vec3(0.01f), glm::vec3(100.0f), glm::vec3(0.01f, 0.02f, 0.015f)}) {
    WriteModel(scale);
    ASSERT_EQ(
        LoadRig(R"("sockets": {"tip": {"joint": "hand_r", "position": [0.1, 0.85, 0], "rotation": [0, 0.6, 0, 0.8]}},
        "hitboxes": {"horn": {"joint": "head", "to": [0, 0.3, 0.4], "radius": 0.11}},
        "ragdoll": {"bodies": {"chest": {"size": [0.4, 0.3, 0.2]}}})"),
        "");
    EXPECT_THAT(SocketPlace("tip"), IsAt(-0.64, 2.3, 0));
    const Socket& tip = *rig->FindSocket("tip");
    EXPECT_THAT(Decompose(InModel(tip.joint, tip.offset)).rotation, IsRotation(glm::dquat(0.8, 0, 0.6, 0)));
    const Hitbox horn = InModel(rig->info.hitboxes.at(0));
    EXPECT_NEAR(horn.radius, 0.11, 1e-5);
    EXPECT_THAT(horn.offset.translation + horn.offset.rotation * horn.half_extents, IsAt(0, 1.9, 0.4));
    EXPECT_THAT(InModel(rig->ragdoll.at(0).shape).half_extents, IsAt(0.2, 0.15, 0.1));
  }
}

TEST_F(ShapeUnits, AreMetresInARigThatScalesItsModel) {
  WriteModel(glm::vec3(0.01f));
  ASSERT_EQ(LoadRig(R"("scale": 2, "sockets": {"tip": {"joint": "hand_r", "position": [0, 0.85, 0]}})"), "");
  EXPECT_THAT(SocketPlace("tip"), IsAt(-1.48, 2.9 + 0.85, 0));
}

TEST_F(ShapeUnits, StillFollowAStretchedLimbAnAnimatedScaleAndAStowedProp) {
  person["hand_l"].scale = glm::vec3(1.5f);
  person.bones.push_back({"stowed", "hand_r", {0, 0, 0}, {1, 0, 0, 0}, glm::vec3(0.01f)});
  person.bones.push_back({"in_metres", "hand_r", {0, 0, 0}, {1, 0, 0, 0}, glm::vec3(100.0f)});
  person.AddClip("Grow", 1,
                 {{"head", {}, {}, [](double u) { return glm::dvec3(1 + 5 * u); }},
                  {"stowed", {}, {}, [](double u) { return glm::dvec3(u); }}});
  WriteModel(glm::vec3(0.01f));
  ASSERT_EQ(LoadRig(R"("sockets": {"a": {"joint": "hand_l", "position": [0, 0.2, 0]},
      "b": {"joint": "head", "position": [0, 0.2, 0]}, "c": {"joint": "stowed", "position": [0, 0.2, 0]},
      "d": {"joint": "in_metres", "position": [0, 0.2, 0]}})"),
            "");
  EXPECT_NEAR(SocketPlace("a").y, 1.45 + 0.3, 1e-4);
  EXPECT_NEAR(SocketPlace("b", 1).y, 1.6 + 1.2, 1e-3);
  EXPECT_NEAR(SocketPlace("c", 1).y, 1.45 + 0.2, 1e-4);
  EXPECT_NEAR(SocketPlace("d").y, 1.45 + 0.2, 1e-4);
}

TEST_F(ShapeUnits, ARigThatIsEvidentlyInJointUnitsKeepsItsSizesAndSaysHowToUpdate) {
  for (const auto& [scale, length] : {std::pair(0.01f, "85"), {100.0f, "0.0085"}}) {
    WriteModel(glm::vec3(scale));
    const std::string sockets =
        R"("sockets": {"tip": {"joint": "hand_r", "position": [0, )" + std::string(length) + ", 0]}}";
    EXPECT_THAT(LoadRig(sockets), HasSubstr("They keep their sizes. To update the file, multiply their lengths by"));
    EXPECT_THAT(SocketPlace("tip"), IsAt(-0.74, 2.3, 0));
    EXPECT_EQ(LoadRig(sockets + R"(, "shape_units": "joint")"), "");
    EXPECT_THAT(SocketPlace("tip"), IsAt(-0.74, 2.3, 0));
    EXPECT_EQ(LoadRig(sockets + R"(, "shape_units": "metres")"), "");
    EXPECT_NEAR(SocketPlace("tip").y, 1.45 + std::stod(length), 1e-3);
  }
}

TEST_F(ShapeUnits, ARigThatCouldBeInEitherIsInMetresAndSaysSo) {
  WriteModel(glm::vec3(2.0f));
  EXPECT_THAT(LoadRig(R"("sockets": {"tip": {"joint": "hand_r", "position": [0, 0.85, 0]}})"),
              HasSubstr("They are now in metres"));
  EXPECT_THAT(SocketPlace("tip"), IsAt(-0.74, 2.3, 0));
}

TEST_F(ShapeUnits, ASphereAroundTheWholeCharacterIsInMetres) {
  for (const float scale : {0.01f, 0.0254f, 0.1f}) {
    WriteModel(glm::vec3(scale));
    LoadRig(R"("sockets": {"tip": {"joint": "hand_r", "position": [0, 0.85, 0]}},
               "hitboxes": {"bubble": {"joint": "hips", "radius": 2}})");
    EXPECT_THAT(SocketPlace("tip"), IsAt(-0.74, 2.3, 0)) << scale;
    EXPECT_NEAR(InModel(rig->info.hitboxes.at(0)).radius, 2, 1e-4) << scale;
  }
}

// The first release's `init` wrote these files, for a person with smooth flesh under an armature of that scale.
TEST_F(ShapeUnits, ARigFromTheFirstReleasesInitKeepsItsSizesAlsoAfterEdits) {
  person.AddFlesh(true);
  for (const auto& [scale, name] : {std::pair(0.01f, "centimetres"), {2.0f, "doubled"}}) {
    WriteModel(glm::vec3(scale));
    std::string text = ReadWhole(SourceFolder() / "tests/rig/first_release" / name += ".rig.json").value();
    text.insert(text.find("\"hitboxes\""), R"("sockets": {"hat": {"joint": "head", "position": [0, 0.5, 0]}}, )");
    EXPECT_THAT(LoadFile("a.rig.json", text), HasSubstr("They keep their sizes")) << name;
    EXPECT_THAT(SocketPlace("hat"), IsAt(0, 1.6 + 0.5 * scale, 0));
    ExpectFittedSizes();
  }
}

TEST_F(ShapeUnits, InitWritesMetres) {
  person.AddFlesh(true);
  for (const glm::vec3& scale : {glm::vec3(0.01f), glm::vec3(2.0f), glm::vec3(1, 2, 1)}) {
    WriteModel(scale);
    Diagnostics diagnostics;
    const std::string text = authoring::GenerateStarter(folder.path() / "person.gltf", {}, folder.path(), diagnostics)
                                 .value_or(authoring::GeneratedFiles())["person.rig.json"];
    // The head's box is 0.2 m square, so its corners are 0.141 m from its axis.
    EXPECT_THAT(text, HasSubstr(R"("joint": "head", "radius": 0.141)"));
    ASSERT_EQ(LoadFile("a.rig.json", text), "");
    ExpectFittedSizes();
  }
}

}  // namespace
}  // namespace posecast::test
