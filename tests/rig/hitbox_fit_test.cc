// Fitted hitboxes and ragdoll bodies cover the body, and nothing that it holds or is posed by.
#include <fmt/core.h>

#include "support/models/figure_writer.h"
#include "support/models/import_fixture.h"

namespace posecast::test {
namespace {

class FittedBodies : public ImportFixture {
 protected:
  // Returns each hitbox and each ragdoll body as a line of text, to a millimetre.
  std::set<std::string> ShapesOf(const FigureWriter& figure) {
    EXPECT_EQ(LoadFile("a.gltf", figure.Gltf()), "");
    std::set<std::string> shapes;
    const auto add = [&](std::string_view kind, const Hitbox& shape) {
      const glm::ivec3 middle = glm::round(1000.0f * shape.offset.translation);
      shapes.insert(fmt::format("{} {} at {} {} {}: {:.3f} by {:.3f}", kind, shape.name, middle.x, middle.y, middle.z,
                                shape.radius, shape.half_extents.y));
    };
    for (const Hitbox& hitbox : rig->info.hitboxes) add("hitbox", hitbox);
    for (const RagdollBody& body : rig->ragdoll) add("body", body.shape);
    return shapes;
  }

  bool HasHitbox(const std::string& name) const {
    return std::ranges::count(rig->info.hitboxes, name, &Hitbox::name) > 0;
  }

  const RagdollBody* BodyOf(const std::string& joint) const {
    const auto body = std::ranges::find(
        rig->ragdoll, joint, [&](const RagdollBody& each) { return rig->skeleton()[each.shape.joint].name; });
    return body != rig->ragdoll.end() ? &*body : nullptr;
  }

  // A hinge sways by a degree or so, and any other joint by 15 or more.
  bool IsHinge(const std::string& joint) const {
    return BodyOf(joint) != nullptr && BodyOf(joint)->limits.most.y < glm::radians(6.0);
  }

  static FigureWriter Fleshed(bool is_smooth) {
    FigureWriter person = FigureWriter::Person();
    person.AddFlesh(is_smooth);
    return person;
  }

  static void AddSword(const std::string& bone, FigureWriter& person) {
    person.AddBox(bone, {-0.83, 1.43, -0.1}, {-0.81, 1.47, 0.9});
  }
};

TEST_F(FittedBodies, AreTheSameWhateverTheCharacterCarries) {
  for (const bool is_smooth : {false, true}) {
    const std::set<std::string> bare = ShapesOf(Fleshed(is_smooth));
    for (const char* part : {"head", "chest", "forearm_l", "hand_r", "shin_l"}) EXPECT_TRUE(HasHitbox(part)) << part;

    FigureWriter skinned_to_the_body = Fleshed(is_smooth);
    AddSword("hand_r", skinned_to_the_body);
    skinned_to_the_body.AddBox("forearm_l", {0.3, 1.52, -0.3}, {0.9, 1.55, 0.3});  // A shield.
    skinned_to_the_body.AddBox("chest", {-0.02, 0.5, -0.2}, {0.02, 2, -0.16});     // A spear on the back.
    EXPECT_EQ(ShapesOf(skinned_to_the_body), bare) << is_smooth;

    FigureWriter on_their_own_joints = Fleshed(is_smooth);
    on_their_own_joints.bones.push_back({"bone_40", "hand_r", {-0.08, 0, 0}});
    AddSword("bone_40", on_their_own_joints);
    on_their_own_joints.bones.push_back({"Quiver", "chest", {0, 0, -0.2}});
    on_their_own_joints.AddBox("Quiver", {-0.1, 1.1, -0.35}, {0.1, 1.5, -0.15});
    on_their_own_joints.bones.push_back({"handIK.l", "", {0.74, 1.45, 0}});
    on_their_own_joints.AddBox("handIK.l", {0.6, 1.3, -0.15}, {0.9, 1.6, 0.15});
    EXPECT_EQ(ShapesOf(on_their_own_joints), bare) << is_smooth;
  }
}

TEST_F(FittedBodies, LeaveOutPropsThatAreTiltedSmallOrThick) {
  struct Prop {
    std::string bone;
    glm::vec3 middle;
    glm::vec3 sides;
    glm::dquat tilt;
  };
  const std::vector<Prop> props = {{"forearm_l", {0.61, 1.51, 0.06}, {0.7, 0.03, 0.7}, Turn(45, kX)},
                                   {"forearm_l", {0.61, 1.51, 0}, {0.34, 0.03, 0.34}, Turn(0, kX)},
                                   {"hand_l", {0.82, 1.5, 0.05}, {0.6, 0.03, 0.6}, Turn(40, kX)},
                                   {"hand_r", {-1, 1.62, 0.2}, {0.04, 0.04, 0.62}, Turn(-45, kY) * Turn(-35, kX)},
                                   {"hand_r", {-0.82, 1.45, 0.25}, {0.26, 0.26, 0.6}, Turn(0, kX)},
                                   {"hips", {0.3, 0.75, -0.18}, {0.04, 0.04, 0.95}, Turn(-25, kY) * Turn(-40, kX)}};
  for (const bool is_smooth : {false, true}) {
    const std::set<std::string> bare = ShapesOf(Fleshed(is_smooth));
    for (size_t i = 0; i < props.size(); ++i) {
      FigureWriter armed = Fleshed(is_smooth);
      armed.AddTiltedBox(props[i].bone, props[i].middle, props[i].sides, glm::quat(props[i].tilt));
      EXPECT_EQ(ShapesOf(armed), bare) << i << ' ' << is_smooth;
    }
  }
}

TEST_F(FittedBodies, LeaveOutAPropOnItsOwnJointWhateverThatIsCalled) {
  const std::set<std::string> bare = ShapesOf(Fleshed(true));
  for (const auto& [parent, offset] : {std::pair<std::string, glm::vec3>("forearm_r", {-0.34, 0, 0}),
                                       {"hips", {-0.82, 0.5, 0}},
                                       {"hips", {0, 0, 0}},
                                       {"", {-0.82, 1.45, 0}}}) {
    FigureWriter armed = Fleshed(true);
    armed.bones.push_back({"Schwert", parent, offset});
    AddSword("Schwert", armed);
    EXPECT_EQ(ShapesOf(armed), bare) << parent;
  }
  FigureWriter armed = Fleshed(true);
  armed.bones.push_back({"Zweihaender", "chest", {0, 0, -0.2}});
  armed.AddBox("Zweihaender", {-0.03, 0.7, -0.22}, {0.03, 2, -0.18});
  armed.bones.push_back({"Schild", "forearm_l", {0.13, 0.06, 0}});
  armed.AddBox("Schild", {0.3, 1.5, -0.3}, {0.9, 1.53, 0.3});
  EXPECT_EQ(ShapesOf(armed), bare);
}

TEST_F(FittedBodies, KeepAPairOfRigidWings) {
  FigureWriter person = Fleshed(true);
  for (const auto& [name, x] : {std::pair<std::string, float>("a", 1), {"b", -1}}) {
    person.bones.push_back({name, "chest", {0.1 * x, 0, -0.1}});
    person.AddBox(name, {0.1 * x, 1.1, -0.12}, {1.1 * x, 1.6, -0.1});
  }
  ShapesOf(person);
  EXPECT_TRUE(HasHitbox("a"));
  EXPECT_TRUE(HasHitbox("b"));
}

TEST_F(FittedBodies, LeaveOutNamelessPolesTargetsAndTwinBladesWithoutAMesh) {
  FigureWriter person = FigureWriter::Person();
  const std::set<std::string> bare = ShapesOf(person);
  person.bones.insert(person.bones.end(), {{"KneePT.L", "hips", {0.1, -0.45, 0.6}},
                                           {"kneeik.r", "thigh_r", {0, -0.42, 0.6}},
                                           {"ziel", "chest", {0, 0, 1.5}},
                                           {"blick", "head", {0, 0, 1}},
                                           {"Klinge_l", "hand_l", {0.05, 0, 0}},
                                           {"Spitze_l", "Klinge_l", {0, 0, 0.9}},
                                           {"Klinge_r", "hand_r", {-0.05, 0, 0}},
                                           {"Spitze_r", "Klinge_r", {0, 0, 0.9}}});
  EXPECT_EQ(ShapesOf(person), bare);
}

TEST_F(FittedBodies, PutTheHeadAboveItsJointWithOrWithoutAMarkerOnTop) {
  FigureWriter person = FigureWriter::Person();
  for (int round = 0; round < 2; ++round) {
    ShapesOf(person);
    ASSERT_TRUE(HasHitbox("head"));
    const Hitbox& head = *std::ranges::find(rig->info.hitboxes, "head", &Hitbox::name);
    EXPECT_THAT(head.offset.translation, IsAt(0, head.radius, 0));
    person.bones.push_back({fmt::format("top_{}", round), "head", {0, 0.22, 0}});
  }
}

TEST_F(FittedBodies, HingeAtTheElbowDespiteALongCollarBoneOrLongFingers) {
  for (const bool has_fingers : {false, true}) {
    FigureWriter person = FigureWriter::Person();
    for (const auto& [side, x] : {std::pair<std::string, float>("_l", 1), {"_r", -1}}) {
      // The collar bone starts at the spine and is longer than the forearm, as in CMU's captures.
      person.bones.insert(person.bones.begin() + 3, {"collar" + side, "chest", {0, 0, 0}});
      person["upper_arm" + side].parent = "collar" + side;
      person["hand" + side].offset.x = 0.17f * x;
      if (!has_fingers) continue;
      for (const auto& [digit, z] : {std::pair<std::string, float>("thumb", 0.04), {"middle", 0}}) {
        person.bones.push_back({digit + side, "hand" + side, {0.05 * x, 0, z}});
        person.bones.push_back({fmt::format("{}_tip{}", digit, side), digit + side, {0.12 * x, 0, z}});
      }
    }
    ShapesOf(person);
    EXPECT_TRUE(IsHinge("forearm_l")) << has_fingers;
    EXPECT_FALSE(IsHinge("upper_arm_l")) << has_fingers;
    for (const char* joint : {"collar_l", "thumb_l", "middle_r"}) EXPECT_EQ(BodyOf(joint), nullptr) << joint;
  }
}

TEST_F(FittedBodies, SurroundTheBoneWhereTheSkinIsOnePoint) {
  FigureWriter person = FigureWriter::Person();
  person.AddBox("thigh_l", {0.16, 0.6, 0}, {0.16, 0.6, 0});
  ShapesOf(person);
  ASSERT_TRUE(HasHitbox("thigh_l"));
  const Hitbox& thigh = *std::ranges::find(rig->info.hitboxes, "thigh_l", &Hitbox::name);
  EXPECT_NEAR(thigh.radius, 0.06, 1e-5);
  EXPECT_NEAR(thigh.half_extents.y, 0.21, 1e-5);
}

TEST_F(FittedBodies, LeaveOutAHeldSwordWhenNoJointHasAName) {
  const auto nameless = [](FigureWriter figure) {
    std::map<std::string, std::string> names = {{"", ""}};
    for (FigureWriter::Bone& bone : figure.bones) {
      bone.parent = names.at(bone.parent);
      bone.name = names.emplace(bone.name, fmt::format("j{}", names.size())).first->second;
    }
    return figure;
  };
  FigureWriter armed = Fleshed(true);
  armed.bones.push_back({"grip", "hand_r", {-0.08, 0, 0}});
  AddSword("grip", armed);
  EXPECT_EQ(ShapesOf(nameless(armed)), ShapesOf(nameless(Fleshed(true))));
}

TEST_F(FittedBodies, LeaveOutTheControlsAndPropsOfASkeletonWithoutAMesh) {
  FigureWriter person = FigureWriter::Person();
  person.bones.insert(person.bones.begin(), {"root", "", {0, 0, 0}});
  person["hips"].parent = "root";
  const std::set<std::string> bare = ShapesOf(person);
  person.bones.insert(person.bones.end(), {{"KneePole.L", "thigh_l", {0, -0.4, 0.6}},
                                           {"KneePole.L_end", "KneePole.L", {0, 0, 0.3}},
                                           {"ik_hand_root", "root", {0, 0, 0}},
                                           {"ik_hand_gun", "ik_hand_root", {-0.74, 1.45, 0}},
                                           {"look", "root", {0, 2, 1}},
                                           {"look_end", "look", {0, 0.3, 0}},
                                           {"bone_40", "hand_r", {0, 0, 0.9}},
                                           {"Shield", "forearm_l", {0.1, 0.1, 0}},
                                           {"rim", "Shield", {0, 0, 0.4}}});
  EXPECT_EQ(ShapesOf(person), bare);
}

TEST_F(FittedBodies, KeepATailABigFistAndAFootThatIsItsOwnControl) {
  FigureWriter person = Fleshed(true);
  person.bones.push_back({"tail", "hips", {0, 0, -0.1}});
  person.AddBox("tail", {-0.03, 0.92, -0.1}, {0.03, 0.98, -1});
  person.AddBox("hand_l", {0.74, 1.25, -0.2}, {1.2, 1.65, 0.2});
  person.bones.push_back({"FootIK.L", "", {0.4, 0.05, 0}});
  person.AddBox("FootIK.L", {0.35, 0, -0.05}, {0.45, 0.1, 0.2});
  ShapesOf(person);
  EXPECT_TRUE(HasHitbox("tail"));
  EXPECT_TRUE(HasHitbox("FootIK.L"));
  EXPECT_GT(std::ranges::find(rig->info.hitboxes, "hand_l", &Hitbox::name)->radius, 0.2);
}

TEST_F(FittedBodies, IncludeHipsThatRestAtTheOrigin) {
  FigureWriter person = FigureWriter::Person();
  person["hips"].offset = {0, 0, 0};
  ShapesOf(person);
  EXPECT_TRUE(HasHitbox("hips"));
}

TEST_F(FittedBodies, CoverAPropIfTheRigAsksForABodyThere) {
  FigureWriter person = Fleshed(true);
  person.bones.push_back({"sword", "hand_r", {-0.08, 0, 0}});
  AddSword("sword", person);
  folder.Write("a.gltf", person.Gltf());
  ASSERT_EQ(LoadFile("a.rig.json", R"({"model": "a.gltf", "ragdoll": {"bodies": {"sword": {}}}})"), "");
  EXPECT_NEAR(rig->ragdoll.at(0).shape.half_extents.y, 0.5, 0.03);
}

}  // namespace
}  // namespace posecast::test
