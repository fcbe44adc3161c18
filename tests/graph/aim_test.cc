// Aiming a socket, and what an aim or a look does with a target behind the character.
#include <cmath>

#include <fmt/core.h>

#include "support/graphs/athlete.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

// Returns an athlete who walks with its pistol out, and aims that with the joints of `chain`.
TestCharacter Shooter(const std::string& chain, const std::string& grip = R"("hand_l")") {
  return TestCharacter(AthleteFolder(fmt::format(R"("parameters": {{"mark": {{"type": "target"}}}},
      "pose": {{"aim": {{"target": "mark", "socket": "muzzle", "max_yaw": 120, "chain": [{}], "grip": {},
        "pose": {{"layers": {{"base": "Walk", "layers": [{{"mask": "upper", "pose": "AimForward"}}]}}}}}}}})",
                                                 chain, grip)),
                       {.graph = "main", .placement = {{30, 2, -7}, Turn(130, kY)}});
}

double DegreesBetween(const glm::dvec3& a, const glm::dvec3& b) {
  return glm::degrees(std::atan2(glm::length(glm::cross(a, b)), glm::dot(a, b)));
}

// Returns the point `metres` from the character's chest, that many degrees to its left and up.
glm::dvec3 PointAround(const TestCharacter& actor, double yaw, double pitch, double metres) {
  const Placement& at = actor.placement();
  return at.position + 1.4 * kY + at.rotation * Turn(yaw, kY) * Turn(-pitch, kX) * (metres * kZ);
}

TEST(Aim, PointsTheMuzzleWithinADegreeAndKeepsTheOtherHandOnTheGun) {
  for (const char* chain : {R"("spine", "chest")", R"("spine", "chest", {"joint": "upper_arm_r", "weight": 0.3})"}) {
    TestCharacter aiming = Shooter(chain);
    TestCharacter resting = Shooter(chain);
    const auto hand_on_gun = [](TestCharacter& actor) {
      const Placement gun = SocketInWorld(actor, "muzzle");
      return glm::conjugate(gun.rotation) * (JointInWorld(actor, "hand_l").position - gun.position);
    };
    for (const double metres : {1.5, 5.0, 300.0}) {
      for (const double yaw : {-10, 0, 38, 80}) {
        for (const double pitch : {-50, 0, 60}) {
          SCOPED_TRACE(fmt::format("{}: {} m, {} to the left, {} up", chain, metres, yaw, pitch));
          const glm::dvec3 mark = PointAround(aiming, yaw, pitch, metres);
          const Placement muzzle = SocketInWorld(aiming.Set("mark", InWorld(mark)).Step(), "muzzle");
          EXPECT_LT(DegreesBetween(muzzle.rotation * kZ, mark - muzzle.position), 1);
          EXPECT_THAT(hand_on_gun(aiming), IsWithin(0.005, hand_on_gun(resting.Step())));
        }
      }
    }
  }
}

TEST(Aim, PutsTheOtherHandOnASocket) {
  TestCharacter actor = Shooter(R"("spine", "chest")", R"({"joint": "hand_l", "socket": "grip"})");
  actor.Set("mark", InWorld(PointAround(actor, -40, 20, 10))).Step();
  EXPECT_THAT(JointInWorld(actor, "hand_l").position, IsWithin(0.001, SocketInWorld(actor, "grip").position));
}

TEST(Aim, DoesNotSnapAsItsTargetPassesBehind) {
  for (const char* node : {R"("aim": {"socket": "muzzle",)", R"("look_at": {)", R"("look_at": {"max_yaw": 180,)"}) {
    TestCharacter actor(AthleteFolder(fmt::format(R"("parameters": {{"mark": {{"type": "target"}}}},
        "pose": {{{} "target": "mark", "chain": ["spine", "chest"], "pose": {{"still": {{"clip": "AimForward"}}}}}}}})",
                                                  node)));
    std::optional<glm::dvec3> last;
    for (int yaw = 0; yaw <= 360; ++yaw) {
      actor.Set("mark", InWorld(PointAround(actor, yaw, 10, 6))).Step();
      const glm::dvec3 ahead = JointInWorld(actor, "spine").rotation * kZ;
      ASSERT_LT(DegreesBetween(ahead, last.value_or(ahead)), 5) << node << " at " << yaw;
      last = ahead;
    }
  }
}

TEST(Aim, NamesWhatIsWrongWithIt) {
  const auto problems = [](const std::string& members) {
    return AthleteFolder(
               fmt::format(R"j("pose": {{"aim": {{"pose": "Idle", "target": "vec(0, 1, 5)", {}}}}})j", members))
        .Problems();
  };
  EXPECT_THAT(problems(R"("socket": "muzzle", "chain": ["neck"])"), HasSubstr("'neck'"));
  EXPECT_THAT(problems(R"("socket": "muzzle", "chain": ["spine"], "grip": "hand_r")"), HasSubstr("the other hand"));
  EXPECT_THAT(problems(R"("socket": "muzzle", "chain": ["spine"], "max_yaw": 170)"), HasSubstr("at most 135"));
}

}  // namespace
}  // namespace posecast::test
