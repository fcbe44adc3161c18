// What `posecast init` guesses about a model.
#include <nlohmann/json.hpp>

#include "posecast/authoring/starter.h"
#include "posecast/folder/graph_folder.h"
#include "support/graphs/test_character.h"
#include "support/models/fbx_writer.h"
#include "support/models/figure_writer.h"
#include "support/models/import_fixture.h"

namespace posecast::test {
namespace {

class Starters : public ImportFixture {
 protected:
  // Writes the starter files for a model, and returns the rig file.
  nlohmann::json Init(const std::string& bytes, const std::string& name = "hero.gltf",
                      const std::vector<std::filesystem::path>& clip_files = {}) {
    const std::filesystem::path out = folder.path() / std::to_string(++runs);
    Diagnostics diagnostics(Diagnostics::Advice::kGiven);
    Diagnostics of_draft;
    const authoring::GeneratedFiles drafts =
        authoring::GenerateStarter(folder.Write(name, bytes), clip_files, out, of_draft)
            .value_or(authoring::GeneratedFiles());
    EXPECT_THAT(authoring::WriteGeneratedFiles(drafts, out), IsOk());
    game = GraphFolder::Load(out, diagnostics);
    EXPECT_THAT(diagnostics.lines(), IsEmpty());
    return nlohmann::json::parse(drafts.at("hero.rig.json"), nullptr, true, true);
  }

  TestCharacter Spawn() const { return {game->catalog(), {"hero"}, 30}; }
  glm::dvec3 VelocityAt(double speed) const {
    return Spawn().Set("speed", speed).Step(300).placement().position / 10.0;
  }

  static void AddIdle(FigureWriter& figure) { figure.AddClip("Idle", 6, Swaying()); }

  // Adds a walk of 1.4 m/s in which the whole body is turned by so many degrees.
  static void AddTurnedWalk(FigureWriter& figure, double degrees, const std::string& name = "Walk") {
    std::vector<FigureWriter::Channel> walk = FigureWriter::Gait(0);
    walk.front().translation = [=](double u) { return Turn(degrees, kY) * glm::dvec3(0, 0.95, 1.4 * u); };
    walk.push_back({"hips", {}, [=](double) { return Turn(degrees, kY); }});
    figure.AddClip(name, 1, walk);
  }

  // Adds a walk of 1.4 m/s that goes so many degrees to the left of the way that the body faces.
  static void AddStrafe(FigureWriter& figure, double degrees, const std::string& name) {
    std::vector<FigureWriter::Channel> walk = FigureWriter::Gait(0);
    walk.front().translation = [=](double u) { return Turn(degrees, kY) * glm::dvec3(0, 0.95, 1.4 * u); };
    figure.AddClip(name, 1, walk);
  }

  static std::vector<FigureWriter::Channel> Swaying() {
    return {{"spine", {}, [](double u) { return Turn(3 * u * (1 - u), kX); }}};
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
    TestCharacter actor = Spawn();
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
  EXPECT_EQ(late["start"], 8);
  for (const int foot : {0, 1}) {
    EXPECT_NEAR(late["tracks"][0]["events"][foot]["time"], early["tracks"][0]["events"][foot]["time"], 0.02);
  }
}

TEST_F(Starters, AnActionWhoseKeysStartLateBeginsAtOnce) {
  AddIdle(person);
  person.AddClip("Nod", 2, {{"head", [](double u) { return glm::dvec3(0, 0.1, u); }}}, 7);
  Init(person.Gltf());
  EXPECT_NEAR(Spawn().Set("action", "Nod").Set("act", true).Step(30).Joint("head").translation.z, 0.5, 0.02);
}

TEST_F(Starters, TheWalkIsTheClipThatGoesTheWayTheBodyFaces) {
  AddIdle(person);
  for (const auto& [name, degrees] :
       {std::pair("Walk_B", 180), {"Walk_L", 90}, {"Walk_45", 45}, {"Walk_Fwd", 0}, {"Run_R", -90}})
    AddStrafe(person, degrees, name);
  Init(person.Gltf());
  for (const double speed : {1.4, 3.0}) EXPECT_THAT(VelocityAt(speed), IsWithin(0.03, speed * kZ));
}

TEST_F(Starters, AWalkOnTheSpotIsChosenByTheWayItsFeetPush) {
  std::vector<FigureWriter::Channel> backwards = FigureWriter::Gait(0);
  for (FigureWriter::Channel& channel : backwards) {
    if (channel.rotation) channel.rotation = [forwards = channel.rotation](double u) { return forwards(1 - u); };
  }
  person.AddClip("Walk_B", 1, backwards);
  person.AddClip("Walk_F", 1, FigureWriter::Gait(0));
  Init(person.Gltf());
  // A quarter of the way through the forward walk, the left leg is straight below the hip.
  TestCharacter actor = Spawn();
  EXPECT_NEAR(actor.Step(7).Joint("foot_l").translation.y, 0.06, 0.01);
}

TEST_F(Starters, GaitsAreFoundByTheirMotionInAnyLanguage) {
  for (const auto& [idle, walk, run] : {std::tuple("Reposo", "Caminar", "Correr"),
                                        {"idle01", "walkforward", "runforward"},
                                        {"Breathing Idle", "Walking", "Running"}}) {
    person = FigureWriter::Person();
    person.AddClip("Golpe", 1, {{"upper_arm_l", {}, [](double u) { return Turn(-120 * u, kY); }}});
    person.AddClip(run, 0.6, FigureWriter::Gait(2.4, 30));
    person.AddClip(walk, 1, FigureWriter::Gait(1.4));
    person.AddClip(idle, 2, Swaying());
    Init(person.Gltf());
    for (const double speed : {0.0, 1.4, 4.0}) EXPECT_THAT(VelocityAt(speed), IsWithin(0.04, speed * kZ)) << walk;
    EXPECT_NEAR(Spawn().Step(15).Joint("hand_l").translation.x, 0.74, 1e-3) << idle;
  }
}

TEST_F(Starters, AStrafeWhoseHipsTurnKeepsItsHeading) {
  AddIdle(person);
  std::vector<FigureWriter::Channel> strafe = FigureWriter::Gait(0);
  strafe.front().translation = [](double u) { return glm::dvec3(1.4 * u, 0.95, 0); };
  strafe.push_back({"hips", {}, [](double) { return Turn(90, kY); }});
  strafe.push_back({"spine", {}, [](double) { return Turn(-90, kY); }});
  person.AddClip("Walk_L", 1, strafe);
  person.AddClip("Walk_Fwd", 1, FigureWriter::Gait(1.4));
  EXPECT_FALSE(Init(person.Gltf())["clips"]["Walk_L"].contains("heading"));
  EXPECT_THAT(VelocityAt(1.4), IsWithin(0.02, 1.4 * kZ));
}

TEST_F(Starters, ACaptureWithAnyNameIsTurnedToWalkForwards) {
  AddTurnedWalk(person, 40, "subject12_trial3");
  EXPECT_EQ(Init(person.Gltf())["clips"]["subject12_trial3"]["heading"], 40);
  EXPECT_THAT(VelocityAt(1.4), IsWithin(0.02, 1.4 * kZ));
}

TEST_F(Starters, IfOneGaitOfTheBlendTravelsTheyAllDo) {
  AddIdle(person);
  person.AddClip("Walk", 1, FigureWriter::Gait(0));
  person.AddClip("Run_RM", 0.6, FigureWriter::Gait(2.4, 30));
  for (const bool has_travelling_walk : {false, true}) {
    if (has_travelling_walk) person.AddClip("Walk_RM", 1, FigureWriter::Gait(1.4));
    EXPECT_EQ(Init(person.Gltf())["clips"]["Walk"].contains("root_track"), !has_travelling_walk);
    for (const double speed : {1.4, 3.0, 5.0}) EXPECT_THAT(VelocityAt(speed), IsWithin(0.01 * speed, speed * kZ));
  }
}

TEST_F(Starters, TheRootIsNotOneThatAWalkLeavesBehind) {
  person.bones.insert(person.bones.begin(), {"root", "", {0, 0, 0}});
  person["hips"].parent = "root";
  person.AddClip("Walk", 1, FigureWriter::Gait(1.4));
  person.AddClip("Dodge", 1, {{"root", [](double u) { return glm::dvec3(0, 0, 2 * u); }}});
  const nlohmann::json written = Init(person.Gltf());
  EXPECT_EQ(written["root_joint"], "hips");
  EXPECT_EQ(written["clips"]["Dodge"]["root_motion"], true);
  EXPECT_THAT(VelocityAt(1.4), IsWithin(0.02, 1.4 * kZ));
}

TEST_F(Starters, TheTakeThatMovesGetsItsFilesName) {
  for (const std::string take : {"mixamo.com", "Hero"}) {
    const auto write = [&](const std::string& name, const std::vector<FigureWriter::Channel>& channels) {
      FigureWriter figure = person;
      if (take != "Hero") figure.AddClip("Take 001", 3, {{"hips", [](double) { return glm::dvec3(0, 0.95, 0); }}});
      figure.AddClip(take, 1, channels);
      return folder.Write(name, figure.Gltf());
    };
    const nlohmann::json written =
        Init(person.Gltf(), "hero.gltf", {write("Walk.gltf", FigureWriter::Gait(1.4)), write("Idle.gltf", Swaying())});
    EXPECT_EQ(written["clips"]["Walk"]["from"], take == "Hero" ? "Hero" : "Walk_2");
    EXPECT_EQ(written["clips"]["Idle"]["from"], take == "Hero" ? "Idle.Hero" : "Idle_2");
    for (const double speed : {0.0, 1.0}) EXPECT_THAT(VelocityAt(speed), IsWithin(0.01, speed * kZ));
  }
}

TEST_F(Starters, AProneClipDoesNotLayAStandingPersonDown) {
  for (const double height : {0.2, 1.0}) {
    person = FigureWriter::Person();
    person.AddClip("mixamo.com", 1,
                   {{"hips", [=](double u) { return glm::dvec3(0, height, u); }},
                    {"hips", {}, [](double u) { return Turn(88 + u, kX); }}});
    EXPECT_FALSE(Init(person.Gltf()).contains("up")) << height;
  }
}

TEST_F(Starters, AClipThatStandsOnAnotherFloorStillSaysWhichWayIsUp) {
  person.AddClip("mixamo.com", 1, {{"hips", [](double) { return glm::dvec3(0, 0, 0.95); }}, {"hips", {}, [](double u) {
                                                                                               return Turn(90 + u, kX);
                                                                                             }}});
  EXPECT_EQ(Init(person.Gltf())["up"], "+z");
}

TEST_F(Starters, ASealIsNotStoodOnItsTail) {
  FigureWriter seal;
  seal.bones = {{"root", "", {0, 0.1, 0}}, {"spine", "root", {0, 0, 0.3}}, {"head", "spine", {0, 0, 0.3}}};
  for (const auto& [side, x] : {std::pair<std::string, double>("_l", 0.03), {"_r", -0.03}}) {
    seal.bones.push_back({"thigh" + side, "root", {x, 0, -0.25}});
    seal.bones.push_back({"foot" + side, "thigh" + side, {x, 0, -0.5}});
  }
  AddIdle(seal);
  EXPECT_FALSE(Init(seal.Gltf()).contains("up"));
}

TEST_F(Starters, AStanceThatIsTurnedAsideDoesNotOutvoteTheRestPose) {
  for (const double degrees : {-65, 90}) {
    person = FigureWriter::Person();
    person.AddClip("Idle", 1, {{"hips", {}, [=](double u) { return Turn(degrees + u, kY); }}});
    EXPECT_FALSE(Init(person.Gltf()).contains("forward")) << degrees;
  }
}

TEST_F(Starters, ToesTurnACharacterRoundAndNamesAloneDoNot) {
  for (FigureWriter::Bone& bone : person.bones) bone.offset *= glm::vec3(-1, 1, -1);
  AddIdle(person);
  EXPECT_EQ(Init(person.Gltf())["forward"], "-z");
  std::erase_if(person.bones, [](const FigureWriter::Bone& bone) { return bone.name.starts_with("toe"); });
  EXPECT_FALSE(Init(person.Gltf()).contains("forward"));
  person.AddClip("Caminar", 1, FigureWriter::Gait(1.4));
  Init(person.Gltf());
  EXPECT_THAT(VelocityAt(1.4), IsWithin(0.02, 1.4 * kZ));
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
  EXPECT_EQ(authoring::GenerateStarter(folder.path() / "hero.gltf", {&missing, 1}, folder.path(), diagnostics),
            std::nullopt);
  EXPECT_THAT(diagnostics.lines(), ElementsAre(HasSubstr("lost.fbx: there is no such file")));
}

}  // namespace
}  // namespace posecast::test
