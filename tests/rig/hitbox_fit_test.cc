// Fitted hitboxes and ragdoll bodies cover the body, and nothing that it holds or is posed by.
#include <fmt/core.h>

#include "support/figure_writer.h"
#include "support/importing.h"

namespace posecast::test {
namespace {

class FittedBodies : public Importing {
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
