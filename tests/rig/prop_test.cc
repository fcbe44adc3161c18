// Which rigs are props, and so let shots through while they follow a character.
#include "support/models/figure_writer.h"
#include "support/models/import_fixture.h"

namespace posecast::test {
namespace {

class PropRigs : public ImportFixture {
 protected:
  bool IsProp(const FigureWriter& figure, const std::string& members = "") {
    folder.Write("a.gltf", figure.Gltf());
    EXPECT_EQ(LoadFile("a.rig.json", R"({"model": "a.gltf")" + members + "}"), "");
    return rig->is_prop;
  }

  static FigureWriter WithBones(std::vector<FigureWriter::Bone> bones) {
    FigureWriter figure;
    figure.bones = std::move(bones);
    return figure;
  }
};

TEST_F(PropRigs, AGunHasNoLegs) {
  EXPECT_TRUE(IsProp(WithBones({{"root", "", {0, 0, 0}},
                                {"body", "root", {0, 0.05, 0.1}},
                                {"barrel", "body", {0, 0, 0.4}},
                                {"muzzle", "barrel", {0, 0, 0.2}},
                                {"mag", "body", {0, -0.17, 0.1}},
                                {"grip", "body", {0, -0.16, -0.1}},
                                {"trigger", "body", {0, -0.04, -0.03}},
                                {"bolt", "body", {0.02, 0.02, 0}},
                                {"scope", "body", {0, 0.09, 0}},
                                {"stock", "body", {0, 0, -0.35}}})));
  EXPECT_TRUE(IsProp(WithBones({{"root", "", {0, 0, 0}},
                                {"barrel", "root", {0, 0, 0.9}},
                                {"bipod_leg_l", "barrel", {0.02, 0, 0}},
                                {"bipod_foot_l", "bipod_leg_l", {0.05, -0.15, 0}},
                                {"bipod_leg_r", "barrel", {-0.02, 0, 0}},
                                {"bipod_foot_r", "bipod_leg_r", {-0.05, -0.15, 0}}})));
}

TEST_F(PropRigs, RidersAndPetsAreNone) {
  EXPECT_FALSE(IsProp(FigureWriter::Person()));
  EXPECT_FALSE(
      IsProp(WithBones({{"spine", "", {0, 0, 0}}, {"head", "spine", {0, 0, 0.4}}, {"tail", "spine", {0, 0, -0.4}}})));
  FigureWriter nameless = WithBones({{"a", "", {0, 0.3, 0}}, {"b", "a", {0, 0, 0.5}}});
  for (const auto& [leg, x] : {std::pair<std::string, float>("a1", 0.1), {"a2", -0.1}, {"b1", 0.1}, {"b2", -0.1}}) {
    nameless.bones.push_back({leg, leg.substr(0, 1), {x, 0, 0}});
    nameless.bones.push_back({leg + "0", leg, {0, -0.3, 0}});
  }
  EXPECT_FALSE(IsProp(nameless));
}

TEST_F(PropRigs, HitboxesCountAsAskedForUnlessTheyAreTheDefaultFit) {
  FigureWriter sword = WithBones({{"blade", "", {0, 0, 0}}});
  sword.AddBox("blade", {-0.03, 0, -0.04}, {0.03, 1, 0.04});
  // The corners are 0.05 m from the axis, and a fitted capsule's ends lie 0.8 of its radius inside the mesh.
  const auto declared = [](const std::string& name, const std::string& radius) {
    return R"(, "hitboxes": {")" + name + R"(": {"joint": "blade", "position": [0, 0.04, 0], "to": [0, 0.96, 0], )" +
           R"("radius": )" + radius + "}}";
  };
  EXPECT_TRUE(IsProp(sword));
  EXPECT_TRUE(IsProp(sword, declared("blade", "0.05")));
  EXPECT_FALSE(IsProp(sword, declared("blade", "0.06")));
  EXPECT_FALSE(IsProp(sword, declared("parry", "0.05")));
  EXPECT_FALSE(IsProp(sword, declared("blade", "0.05") + R"(, "fit_hitboxes": "none")"));
  EXPECT_FALSE(IsProp(sword, R"(, "fit_hitboxes": "mesh")"));
}

TEST_F(PropRigs, AreFittedWhole) {
  FigureWriter sword = WithBones({{"grip", "", {0, 0, 0}}});
  sword.AddBox("grip", {-0.03, -0.1, -0.03}, {0.03, 0.1, 0.03});
  sword.AddBox("grip", {-0.02, 0.1, -0.01}, {0.02, 1, 0.01});
  EXPECT_TRUE(IsProp(sword));
  EXPECT_NEAR(rig->info.hitboxes.at(0).offset.translation.y, 0.45, 1e-4);
}

}  // namespace
}  // namespace posecast::test
