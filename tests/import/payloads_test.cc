// Checking and writing the payloads of cues and native events.
#include "support/graphs/test_character.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

constexpr const char* kCueTypes =
    R"("cues": {"plain": {}, "step": {"side": {"type": "string", "one_of": ["left", "right"]}, "volume": {"type": "float", "default": 1}},
  "all": {"on": "bool", "n": "int", "at": "vector", "more": "any"}},)";

PuppetFolder WithEvent(const std::string& event) {
  return PuppetFolder(R"("pose": "A")",
                      kCueTypes + (R"("clips": {"A": {"tracks": [{"events": [{"time": 0, )" + event + "}]}]}}"));
}

std::string PayloadOf(const std::string& event) {
  return TestCharacter(WithEvent(event)).Step().Events().at(0).payload;
}

TEST(CuePayload, GetsItsDefaultsAndItsDeclaredTypes) {
  EXPECT_EQ(PayloadOf(R"("cue": "plain")"), "");
  EXPECT_EQ(PayloadOf(R"("cue": "step", "payload": {"side": "left"})"), R"({"side":"left","volume":1})");
  EXPECT_EQ(PayloadOf(R"("cue": "all", "payload": {"on": "TRUE", "n": "2", "at": [1, "2.5", 3], "more": ["2"]})"),
            R"({"at":[1,2.5,3],"more":["2"],"n":2,"on":true})");
}

TEST(CuePayload, HasSpacesInEachListOfThreeThatIsNoVector) {
  EXPECT_EQ(PayloadOf(R"("cue": "all", "payload": {"on": true, "n": 1, "at": [1, 2, 3], "more": {"x": [4, 5, 6]}})"),
            R"({"at":[1,2,3],"more":{"x":[4, 5, 6]},"n":1,"on":true})");
  EXPECT_EQ(PayloadOf(R"("native": "AE_OWN", "payload": {"path": [[1, 2, 3]], "sparkColor": [1, 0, 0]})"),
            R"({"path":[[1,2,3]],"sparkColor":[1, 0, 0]})");
}

TEST(CuePayload, ThatDoesNotFitItsTypeIsAnError) {
  EXPECT_THAT(WithEvent(R"("cue": "stpe")").Problems(),
              HasSubstr("error: there is no cue type 'stpe'; did you mean 'step'?"));
  EXPECT_THAT(WithEvent(R"("cue": "step")").Problems(), HasSubstr("error: this event's payload needs 'side'"));
  EXPECT_THAT(WithEvent(R"("cue": "step", "payload": {"side": "lfet", "volum": 1})").Problems(),
              testing::AllOf(HasSubstr("did you mean 'left'?"), HasSubstr("did you mean 'volume'?")));
  EXPECT_THAT(WithEvent(R"("cue": "all", "payload": {"on": 1, "n": 1.5, "at": [1, 2], "more": 0})").Problems(),
              testing::AllOf(HasSubstr("'on' must be true or false"), HasSubstr("'n' must be a whole number"),
                             HasSubstr("'at' must be [x, y, z]")));
}

TEST(NativePayload, IsCheckedAgainstWhatItsNameStandsFor) {
  EXPECT_EQ(
      WithEvent(R"("native": "AE_FOOTSTEP", "payload": {"Foot": 0, "attachment": "toe", "volume": 0.5})").Problems(),
      "");
  EXPECT_EQ(PayloadOf(R"("native": "AE_GENERIC_EVENT", "payload": {"TypeName": "t", "Int": "3"})"),
            R"({"Int":3,"TypeName":"t"})");
  EXPECT_THAT(WithEvent(R"("native": "AE_SV_PLAYSOUND", "payload": {"name": 3})").Problems(),
              HasSubstr("error: 'name' must be text"));
  EXPECT_THAT(WithEvent(R"("native": "AE_CL_PLAYSOUND")").Problems(),
              HasSubstr("warning: this event's payload needs 'name'"));
  EXPECT_THAT(WithEvent(R"("native": "AE_FOOTSTEPS")").Problems(),
              HasSubstr("warning: there is no conventional native event"));
  EXPECT_THAT(WithEvent(R"("native": "AE_MANAGED_EVENT")").Problems(),
              HasSubstr("error: AE_MANAGED_EVENT is reserved"));
}

}  // namespace
}  // namespace posecast::test
