// The turn of root motion when the hips are the root, and tumble.
#include <algorithm>
#include <numbers>

#include "support/models/figure_writer.h"
#include "support/models/import_fixture.h"

namespace posecast::test {
namespace {

class Tumbles : public ImportFixture {
 protected:
  using Rotations = std::function<glm::dquat(double)>;

  // Imports a clip of 1 s in which the hips go 3 m along +Z, and turn from their rest pose by `change`.
  void Import(const Rotations& change, const glm::dquat& rest = {1, 0, 0, 0}, const std::string& more = "") {
    FigureWriter person = FigureWriter::Person();
    person["hips"].rotation = rest;
    person.AddClip("Move", 1,
                   {{"hips", [](double u) { return glm::dvec3(0, 0.95, 3 * u); }},
                    {"hips", {}, [&](double u) { return change(u) * rest; }}});
    folder.Write("person.gltf", person.Gltf());
    ASSERT_EQ(
        LoadFile("a.rig.json", R"({"model": "person.gltf", "clips": {"Move": {"root_motion": true)" + more + "}}}"),
        "");
  }

  double DegreesAt(double time) const { return glm::degrees(rig->clips[0].root.Between(0, time).turn); }

  static double Hump(double u) { return std::sin(std::numbers::pi * u); }
};

TEST_F(Tumbles, AStraightOneNeverTurns) {
  const std::vector<Rotations> tumbles = {
      [](double u) { return Turn(360 * u, kX); }, [](double u) { return Turn(20 * Hump(u), kZ) * Turn(360 * u, kX); },
      [](double u) { return Turn(-360 * u, kX) * Turn(15 * Hump(u), kZ); },
      [](double u) { return Turn(10 * Hump(u), kX) * Turn(360 * u, kZ); },
      [](double u) { return Turn(10 * Hump(u), kZ) * Turn(720 * u, kX); },
      // This one goes over a shoulder, and the next is a handstand that comes back down.
      [](double u) { return Turn(360 * u, Turn(35, kZ) * kX); },
      [](double u) { return Turn(5 * Hump(u), kZ) * Turn(175 * Hump(u), kX); },
      // These are a roll about an axle that slopes by 45 degrees, and a leaning dive that comes back up.
      [](double u) { return Turn(360 * u, Turn(45, kZ) * kX); },
      [](double u) { return Turn(125 * Hump(u), kX) * Turn(10 * Hump(u), kZ); },
      // In this one the body lies down, rolls over sideways, and stands up.
      [](double u) {
        return Turn(360 * std::clamp(3 * u - 1, 0.0, 1.0), kZ) * Turn(90 * std::min({3 * u, 1.0, 3 - 3 * u}), kX);
      }};
  for (size_t i = 0; i < tumbles.size(); ++i) {
    for (const glm::dquat& rest : {Turn(0, kX), Turn(-90, kX) * Turn(90, kZ)}) {
      Import(tumbles[i], rest);
      for (int step = 0; step <= 100; ++step) ASSERT_NEAR(DegreesAt(step / 100.0), 0, 0.01) << i << " at " << step;
      EXPECT_NEAR(rig->clips[0].root.Between(0, 1).z, 3, 1e-5);
      EXPECT_THAT(Decompose(Matrix("hips", 0.4)).rotation, IsRotation(tumbles[i](0.4) * rest));
      EXPECT_EQ(rig->import_revision, 2);
    }
  }
}

TEST_F(Tumbles, OneThatTurnsDoesSoWhenAndAsFarAsItsHipsDo) {
  for (const double degrees : {90.0, -180.0, 270.0}) {
    Import([&](double u) { return Turn(degrees * u * u, kY) * Turn(360 * u, kX); });
    EXPECT_NEAR(DegreesAt(0.5), degrees / 4, 1);
    EXPECT_NEAR(DegreesAt(1), degrees, 0.01);
    Import([&](double u) { return Turn(degrees * u, kY) * Turn(8 * Hump(u), kZ) * Turn(360 * u, kX); }, {1, 0, 0, 0},
           R"(, "steady_root": true)");
    EXPECT_NEAR(DegreesAt(1), degrees, 0.01);
  }
}

TEST_F(Tumbles, OneThatEndsOnItsBackKeepsItsHeading) {
  Import([](double u) { return Turn(10 * u, kZ) * Turn(270 * u, kX); });
  for (const double time : {0.3, 0.67, 1.0}) EXPECT_NEAR(DegreesAt(time), 0, 2);
}

TEST_F(Tumbles, OneThatStartsInACrouchAndWobblesKeepsItsHeading) {
  Import([](double u) { return Turn(50 + 310 * u, kX) * Turn(8 * Hump(2 * u), kY); });
  for (const double time : {0.3, 0.67, 1.0}) EXPECT_NEAR(DegreesAt(time), 0, 2);
}

TEST_F(Tumbles, ASpinInADeepLeanStillTurnsAllTheWay) {
  Import([](double u) { return Turn(360 * u, kY) * Turn(85 * Hump(u), kX); });
  for (const double time : {0.25, 0.5, 1.0}) EXPECT_NEAR(DegreesAt(time), 360 * time, 2);
}

TEST_F(Tumbles, AFallIsNoneAndTurnsByItsTwist) {
  Import([](double u) { return Turn(40 * u, kY) * Turn(100 * u, kX); });
  EXPECT_NEAR(DegreesAt(0.5), 20, 0.01);
  EXPECT_EQ(rig->import_revision, 1);
}

}  // namespace
}  // namespace posecast::test
