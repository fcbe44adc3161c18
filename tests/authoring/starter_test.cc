// What `posecast init` guesses about a model.
#include <nlohmann/json.hpp>

#include "posecast/authoring/starter.h"
#include "posecast/folder/graph_folder.h"
#include "support/actor.h"
#include "support/fbx_writer.h"
#include "support/figure_writer.h"
#include "support/importing.h"

namespace posecast::test {
namespace {

class Starters : public Importing {
 protected:
  // Writes the starter files for a model, and returns the rig file.
  nlohmann::json Init(const std::string& bytes, const std::string& name = "hero.gltf",
                      const std::vector<std::filesystem::path>& clip_files = {}) {
    const std::filesystem::path out = folder.path() / std::to_string(++runs);
    Diagnostics diagnostics(Diagnostics::Advice::kGiven);
    Diagnostics of_draft;
    const authoring::Drafts drafts =
        authoring::DraftStarter(folder.Write(name, bytes), clip_files, out, of_draft).value_or(authoring::Drafts());
    EXPECT_THAT(authoring::WriteDrafts(drafts, out), IsOk());
    game = GraphFolder::Load(out, diagnostics);
    EXPECT_THAT(diagnostics.lines(), IsEmpty());
    return nlohmann::json::parse(drafts.at("hero.rig.json"), nullptr, true, true);
  }

  Actor Spawn() const { return {game->catalog(), {"hero"}, 30}; }
  glm::dvec3 VelocityAt(double speed) const {
    return Spawn().Set("speed", speed).Step(300).placement().position / 10.0;
  }

  static void AddIdle(FigureWriter& figure) {
    figure.AddClip("Idle", 6, {{"spine", {}, [](double u) { return Turn(3 * u * (1 - u), kX); }}});
  }

  // Adds a walk of 1.4 m/s in which the whole body is turned by so many degrees.
  static void AddTurnedWalk(FigureWriter& figure, double degrees) {
    std::vector<FigureWriter::Channel> walk = FigureWriter::Gait(0);
    walk.front().translation = [=](double u) { return Turn(degrees, kY) * glm::dvec3(0, 0.95, 1.4 * u); };
    walk.push_back({"hips", {}, [=](double) { return Turn(degrees, kY); }});
    figure.AddClip("Walk", 1, walk);
  }

  FigureWriter person = FigureWriter::Person();
  std::shared_ptr<GraphFolder> game;
  int runs = 0;
};

TEST_F(Starters, TheBlendGoesAtItsSpeedBelowBetweenAndAboveItsGaits) {
  AddIdle(person);
  person.AddClip("Walk", 1, FigureWriter::Gait(0.7, 9));
  person.AddClip("Run", 0.6, FigureWriter::Gait(2.4, 30));
  Init(person.Gltf());
  for (const double speed : {0.0, 0.2, 0.7, 2.0, 4.0, 7.0})
    EXPECT_THAT(VelocityAt(speed), IsWithin(0.01 * speed + 1e-6, speed * kZ));
}

TEST_F(Starters, AGaitOnTheSpotStepsFasterAboveItsOwnSpeed) {
  AddIdle(person);
  person.AddClip("Walk", 1, FigureWriter::Gait(0));
  const double own_speed = Init(person.Gltf())["clips"]["Walk"]["ground_speed"];
  // At twice its speed a cycle takes 15 ticks, and at half its speed it keeps its 30.
  for (const auto& [factor, ticks] : {std::pair(2.0, 15), {0.5, 30}}) {
    Actor actor = Spawn();
    const float first = actor.Set("speed", factor * own_speed).Step(ticks).Joint("shin_l").translation.z;
    EXPECT_GT(first, 0.05);
    EXPECT_LT(actor.Step(ticks / 2).Joint("shin_l").translation.z, -0.05);
    EXPECT_NEAR(actor.Step(ticks - ticks / 2).Joint("shin_l").translation.z, first, 1e-3);
  }
}

TEST_F(Starters, AGaitWhoseKeysStartLateIsMeasuredFromItsFirstKey) {
  person.AddClip("Walk", 1, FigureWriter::Gait(0));
  const nlohmann::json early = Init(person.Gltf())["clips"]["Walk"];
  person = FigureWriter::Person();
  person.AddClip("Walk", 1, FigureWriter::Gait(0), 8);
  const nlohmann::json late = Init(person.Gltf())["clips"]["Walk"];
  EXPECT_NEAR(late["ground_speed"], early["ground_speed"], 0.02);
  for (const int foot : {0, 1}) {
    EXPECT_NEAR(late["tracks"][0]["events"][foot]["time"], 8 + early["tracks"][0]["events"][foot]["time"].get<double>(),
                0.02);
  }
}

TEST_F(Starters, AnEmptyTakeIsNotPlayed) {
  FbxWriter file;
  const int hips = file.Bone("Hips", 0, "Lcl Translation=0,1,0");
  file.Bone("Head", hips, "Lcl Translation=0,0.6,0");
  file.Take("Take 001", 0, 3);
  file.Take("mixamo.com", 0, 1);
  file.Animate(hips, "Lcl Rotation", "X", {{0, 0}, {1, 60}});
  Init(file.Text(), "hero.fbx");
  EXPECT_NEAR(Spawn().Step(15).Joint("Head").translation.z, 0.3, 1e-3);
}

TEST_F(Starters, ALowAnimalStaysOnItsFeetWhicheverAxisIsUp) {
  FigureWriter animal;
  animal.bones = {{"root", "", {0, 0, 0}},
                  {"hips", "root", {0, 0.38, -0.44}},
                  {"chest", "hips", {0, 0, 0.8}},
                  {"head", "chest", {0, 0.09, 1.17}},
                  {"tail", "hips", {0, 0, -1}}};
  for (const auto& [leg, x] :
       {std::pair<std::string, double>("back_l", 0.2), {"back_r", -0.2}, {"front_l", 0.2}, {"front_r", -0.2}}) {
    animal.bones.push_back({"leg_" + leg, leg.starts_with("back") ? "hips" : "chest", {x, -0.1, 0}});
    animal.bones.push_back({"foot_" + leg, "leg_" + leg, {0, -0.24, -0.05}});
  }
  EXPECT_EQ(LoadFile("animal.gltf", animal.Gltf(), true), "");
  for (const double degrees : {0, 90}) {
    animal["root"].rotation = Turn(degrees, kX);
    Init(animal.Gltf());
    EXPECT_THAT(Spawn().Joint("head").translation, IsAt(0, 0.47, 1.53)) << degrees;
  }
}

TEST_F(Starters, TheRootIsNeitherAFootNorAControl) {
  person.bones.insert(person.bones.begin(), {{"Foot.L", "", {0.1, 0.05, 0}}, {"ik_target", "", {0, 1, 1}}});
  AddIdle(person);
  EXPECT_EQ(Init(person.Gltf())["root_joint"], "hips");
}

TEST_F(Starters, SidesThatAreNamedFromTheFrontDoNotTurnTheCharacterRound) {
  for (FigureWriter::Bone& bone : person.bones) bone.offset.x = -bone.offset.x;
  EXPECT_FALSE(Init(person.Gltf()).contains("forward"));
  std::erase_if(person.bones, [](const FigureWriter::Bone& bone) { return bone.name.starts_with("toe"); });
  person.AddClip("Walk", 1, FigureWriter::Gait(0));
  EXPECT_FALSE(Init(person.Gltf()).contains("forward"));
}

TEST_F(Starters, ACaptureWalksForwardsWhicheverWayItHeaded) {
  for (const double degrees : {-90, 90, 180, 40}) {
    for (const bool has_idle : {false, true}) {
      person = FigureWriter::Person();
      if (has_idle) AddIdle(person);
      AddTurnedWalk(person, degrees);
      Init(person.Gltf());
      EXPECT_THAT(VelocityAt(1.4), IsWithin(0.02, 1.4 * kZ)) << degrees;
      EXPECT_NEAR(Spawn().Joint("thigh_l").translation.x, 0.1, 1e-3) << degrees;
    }
  }
}

TEST_F(Starters, CheckNamesAGaitThatHeadsAnotherWayThanTheOtherClips) {
  AddIdle(person);
  AddTurnedWalk(person, -90);
  EXPECT_THAT(LoadFile("a.gltf", person.Gltf(), true),
              HasSubstr(R"('Walk' does not head along +z; give it "heading": -90)"));
}

TEST_F(Starters, MoreFilesOfClipsFeedTheGraph) {
  FigureWriter walker = person;
  walker.AddClip("mixamo.com", 1, FigureWriter::Gait(1.4));
  AddIdle(person);
  const nlohmann::json written = Init(person.Gltf(), "hero.gltf", {folder.Write("anims/Walking.gltf", walker.Gltf())});
  EXPECT_EQ(written["animations"].dump(), R"(["../anims/Walking.gltf"])");
  EXPECT_THAT(VelocityAt(1), IsWithin(0.01, kZ));

  Diagnostics diagnostics;
  const std::filesystem::path missing = folder.path() / "lost.fbx";
  EXPECT_EQ(authoring::DraftStarter(folder.path() / "hero.gltf", {&missing, 1}, folder.path(), diagnostics),
            std::nullopt);
  EXPECT_THAT(diagnostics.lines(), ElementsAre(HasSubstr("lost.fbx: there is no such file")));
}

}  // namespace
}  // namespace posecast::test
