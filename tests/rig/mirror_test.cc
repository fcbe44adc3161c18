// Clips that are the mirror images of others.
#include "support/models/bodies.h"
#include "support/models/import_fixture.h"

namespace posecast::test {
namespace {

class Mirrored : public ImportFixture {
 protected:
  // Imports a person whose clip "Walk" drifts 0.5 m to the left and waves the left arm. A `seed` other than 0 gives
  // every joint its own axes.
  std::string Load(const std::string& clips, unsigned seed = 0) {
    FigureWriter person = FigureWriter::Person();
    std::vector<FigureWriter::Channel> channels = PlantedWalk();
    channels[0].translation = [](double u) { return glm::dvec3(0.5 * u, 0.88, u); };
    channels.push_back({"upper_arm_l", {}, [](double u) { return Turn(70 * u, kZ) * Turn(-40 * u, kY); }});
    channels.push_back({"chest", {}, [](double u) { return Turn(30 * u, kY); }});
    if (seed != 0) ScrambleAxes(person, channels, seed);
    person.AddClip("Walk", 1, channels);
    folder.Write("person.gltf", person.Gltf());
    return LoadFile("a.rig.json", R"({"model": "person.gltf", "clips": {)" + clips + "}}");
  }
};

TEST_F(Mirrored, EachJointIsWhereItsTwinsImageIsWhateverTheirAxes) {
  for (const unsigned seed : {0, 1, 2, 3}) {
    ASSERT_EQ(Load(R"("Other": {"from": "Walk", "mirror": true})", seed), "");
    for (const std::string& joint : VisibleJoints()) {
      std::string twin = joint;
      if (twin.ends_with("_l") || twin.ends_with("_r")) twin.back() = twin.back() == 'l' ? 'r' : 'l';
      for (const double time : {0.0, 0.4, 1.0}) {
        EXPECT_THAT(Place(joint, time, "Other"), IsWithin(0.002, Place(twin, time, "Walk") * glm::vec3(-1, 1, 1)))
            << joint << " with the seed " << seed;
      }
    }
  }
}

TEST_F(Mirrored, RootMotionFootEventsAndSyncMarkersChangeSides) {
  ASSERT_EQ(Load(R"("Other": {"from": "Walk", "mirror": true}, "Walk": {"root_motion": true, "tracks": [
      {"sync": true, "events": [{"time": 0, "end": 0.4, "foot": "left_down"}, {"time": 0.5, "end": 0.9, "foot": "right_down"}]},
      {"events": [{"time": 0.25, "cue": "step", "payload": {"side": "left"}}]}]})"),
            "");
  const RigClip& walk = *rig->FindClip("Walk");
  const RigClip& other = *rig->FindClip("Other");
  EXPECT_NEAR(other.root.Between(0, 1).x, -0.5, 1e-3);
  EXPECT_NEAR(other.root.Between(0, 1).z, 1, 1e-3);

  std::vector<std::string> events;
  for (const AuthoredEvent& event : other.Describe().events) events.push_back(event.name + event.payload);
  EXPECT_THAT(events, ElementsAre("right_down", R"(step{"side":"right"})", "left_down"));
  // The first marker is still the left foot's.
  EXPECT_THAT(walk.markers, ElementsAre(0, 0.5));
  EXPECT_THAT(other.markers, ElementsAre(0.5, 0));
}

TEST_F(Mirrored, AMissingClipOrAnotherMirrorIsRefused) {
  EXPECT_THAT(Load(R"("Other": {"from": "Wlak", "mirror": true})"), HasSubstr("did you mean 'Walk'"));
  EXPECT_THAT(Load(R"("Other": {"from": "Walk", "mirror": true}, "Third": {"from": "Other", "mirror": true})"),
              HasSubstr("mirror"));
  EXPECT_EQ(rig, nullptr);
}

}  // namespace
}  // namespace posecast::test
