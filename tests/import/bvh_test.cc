// Reading BVH files.
#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include "support/models/import_fixture.h"

namespace posecast::test {
namespace {

using Bvh = ImportFixture;

std::string Arm(const std::string& root_channels, const std::string& tip_channels, const std::string& frames,
                int count = 1) {
  return fmt::format(
      "HIERARCHY\nROOT rig:base bone\n{{\n OFFSET 0 5 0\n CHANNELS {}\n JOINT tip\n {{\n OFFSET 1 2 3\n CHANNELS {}\n"
      " End Site\n {{\n OFFSET 0 1 0\n }}\n }}\n}}\nMOTION\nFrames: {}\nFrame Time: 0.5\n{}\n",
      root_channels, tip_channels, count, frames);
}

TEST_F(Bvh, ChannelsTurnInTheOrderThatTheyAreListed) {
  std::string order = "XYZ";
  do {
    ASSERT_EQ(
        LoadFile("a.bvh", Arm(fmt::format("4 {}rotation Xposition {}rotation {}rotation", order[0], order[1], order[2]),
                              "0", "20 7 30 40")),
        "");
    const auto about = [&](int place, double degrees) { return Turn(degrees, glm::dmat3(1.0)[order[place] - 'X']); };
    EXPECT_THAT(Place("tip"),
                IsWithin(1e-4, glm::dvec3(7, 5, 0) + about(0, 20) * about(1, 30) * about(2, 40) * glm::dvec3(1, 2, 3)))
        << order;
  } while (std::ranges::next_permutation(order).found);
  EXPECT_THAT(VisibleJoints(), ElementsAre("rig:base bone", "tip"));
}

TEST_F(Bvh, RotationsTakeTheShortWayBetweenFrames) {
  ASSERT_EQ(LoadFile("a.bvh", Arm("1 Yrotation", "0", "170\n-170", 2)), "");
  EXPECT_EQ(rig->FindClip("animation_0")->duration(), 0.5);
  EXPECT_THAT(Place("tip", 0.25), IsWithin(1e-3, glm::dvec3(-1, 7, -3)));
}

TEST_F(Bvh, PositionsMayHoldTheirOffsetsOrBeAddedToThem) {
  const std::string positions = "3 Xposition Yposition Zposition";
  for (const std::string& file :
       {Arm(positions, positions, "9 5.5 0  1 2 3"), Arm(positions, positions, "9 0.5 0  0 0 0"),
        Arm(positions, "0", "9 5.5 0"), Arm(positions, "0", "9 0.5 0")}) {
    ASSERT_EQ(LoadFile("a.bvh", file), "");
    EXPECT_THAT(Place("tip"), IsAt(10, 7.5, 3)) << file;
  }
}

TEST_F(Bvh, AFirstFrameOnTheFloorOrOfZerosDoesNotDoubleTheHeight) {
  for (const std::string frames : {"0.8\n3\n5", "0\n4.9\n5"}) {
    ASSERT_EQ(LoadFile("a.bvh", Arm("1 Yposition", "0", frames, 3)), "");
    EXPECT_THAT(Place("tip", 1), IsAt(1, 7, 3)) << frames;
  }
}

TEST_F(Bvh, ABodyThatNeverStandsIsKeptNearTheGround) {
  const auto leg = [](const std::string& frame) {
    return "HIERARCHY ROOT hips\n{ OFFSET 0 1 0 CHANNELS 2 Yposition Xrotation JOINT foot\n{ OFFSET 0 -1 0 } }"
           " MOTION Frames: 1 Frame Time: 1\n" +
           frame;
  };
  // The body lies with its hips 0.1 m up, and then is 0.3 m into a jump. Each position is given as absolute, and then
  // as added to the offset.
  for (const auto& [frame, height] : {std::pair("0.1 90", 0.1), {"-0.9 90", 0.1}, {"1.3 0", 1.3}, {"0.3 0", 1.3}}) {
    ASSERT_EQ(LoadFile("a.bvh", leg(frame)), "");
    EXPECT_THAT(Place("hips"), IsAt(0, height, 0)) << frame;
  }
}

TEST_F(Bvh, IsTheSameHoweverItWasSaved) {
  const std::string saved = absl::StrReplaceAll(
      Arm("1 Zposition", "0", "+1.5E0 \n2.5", 2),
      {{"\n{", "{"}, {"\n", "\r\n\r\n"}, {" ", " \t"}, {".", ","}, {"Frames:", "FRAMES :"}, {"OFFSET", "Offset"}});
  ASSERT_EQ(LoadFile("A.BVH", "\xEF\xBB\xBF" + saved), "");
  EXPECT_THAT(Place("tip", 0.25), IsAt(1, 7, 5));
}

TEST_F(Bvh, NumbersThatDoNotFitTheChannelsAreRefused) {
  const std::string two = "2 Xrotation Yrotation";
  EXPECT_THAT(LoadFile("a.bvh", Arm(two, "0", "1 2\n3", 3)), HasSubstr("cut short: it has 1 of its 3 frames"));
  EXPECT_THAT(LoadFile("a.bvh", Arm(two, "0", "1 2 3\n4 5 6", 2)),
              HasSubstr("line 19 has '3' where the end of a frame should be"));
  EXPECT_THAT(LoadFile("a.bvh", Arm(two, "0", "1 2 3")), HasSubstr("more numbers"));
  EXPECT_THAT(LoadFile("a.bvh", Arm(two, "0", "1 nan")), HasSubstr("'nan'"));
  EXPECT_THAT(LoadFile("a.bvh", Arm("1 Wrotation", "0", "1")), HasSubstr("line 5 has 'wrotation' where a channel"));
  EXPECT_THAT(LoadFile("a.bvh", Arm(two, "0", "1 2", 100'000'000)), HasSubstr("limit"));
  EXPECT_THAT(LoadFile("a.bvh", Arm(two, "0", "1 2\n3 4")), HasSubstr("warning: it says that it has 1 frames"));
}

}  // namespace
}  // namespace posecast::test
