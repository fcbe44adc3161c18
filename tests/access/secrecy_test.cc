// What the bytes that reach a viewer give away of the characters that are hidden from it, over each transport.
#include <array>
#include <bit>
#include <set>

#include "access/guarded_server.h"
#include "support/graphs/puppet.h"

namespace posecast::test {
namespace {

constexpr std::array kEncodings = {v1::ENCODING_PLAIN, v1::ENCODING_POSES, v1::ENCODING_RECIPES};

// The worlds "w1" and "w2" each have the characters 1 to 3 from tick 1. Each character's "beat" comes before tick 4.
class Secrecy : public GuardedStreams {
 protected:
  Secrecy() {
    catalog = PuppetFolder(R"("pose": "B")", R"("sockets": {"saddle": {"joint": "spine"}},
        "clips": {"B": {"tracks": [{"events": [{"time": 0.25, "cue": "beat"}]}]}})")
                  .Load();
    Start();
    for (const char* world : {"w1", "w2"}) {
      EXPECT_THAT(control.CreateWorld(world, {.tick_rate = 8, .stepped = true}), IsOk());
      EXPECT_THAT(control.Step(world, {.spawns = {{"main"}, {"main"}, {"main"}}}), IsOk());
    }
  }

  static v1::SubscribeRequest Request(const std::string& world, v1::Encoding encoding = v1::ENCODING_PLAIN) {
    v1::SubscribeRequest request;
    request.mutable_start()->set_world(world);
    request.mutable_start()->set_encoding(encoding);
    request.mutable_start()->set_recipe_version(1000);
    return request;
  }

  std::unique_ptr<RawStream> Watch(const std::string& token, const v1::SubscribeRequest& request) const {
    return Open(token, {request.SerializeAsString()});
  }

  // Returns the stream's next frame, and acknowledges it.
  static v1::Frame NextFrame(RawStream& stream) {
    const v1::Frame frame = Next(stream).frame();
    v1::SubscribeRequest acknowledgement;
    acknowledgement.set_acknowledge(frame.tick());
    stream.Write(acknowledgement.SerializeAsString());
    return frame;
  }

  // Returns a request that resumes "w1" after `frame`, and claims to have had the characters 1 and 2 in view.
  static v1::SubscribeRequest ResumeAfter(const v1::Frame& frame) {
    v1::SubscribeRequest request = Request("w1");
    v1::Resume& resume = *request.mutable_start()->mutable_resume();
    resume.set_world_id(frame.opening().world_id());
    resume.set_tick(frame.tick());
    for (const CharacterId id : {1, 2}) resume.add_characters(id);
    return request;
  }

  // Returns the characters of which `frame` has an event from before its own tick.
  static std::set<CharacterId> PastsIn(const v1::Frame& frame) {
    std::set<CharacterId> characters;
    for (const v1::Event& event : frame.events()) {
      if (event.tick() < frame.tick()) characters.insert(event.character());
    }
    return characters;
  }

  void Step(const std::string& world, const std::vector<CharacterCommands>& commands = {}) const {
    const StepResult result = control.Step(world, {.commands = commands}).value();
    EXPECT_THAT(result.commands, testing::Each(IsOk()));
  }
};
INSTANTIATE_TEST_SUITE_P(Over, Secrecy, EachTransport(), TransportName);

TEST_P(Secrecy, WhereAHiddenCharacterAndItsFollowerGoChangesNoByte) {
  for (const char* world : {"w1", "w2"}) {
    ASSERT_THAT(control.SetView(world, "ann", ViewRule{.hidden = {2}, .owned = {3}}), IsOk());
    Step(world, {{3, {Follow{2, "saddle"}}}});
  }
  std::vector<std::array<std::unique_ptr<RawStream>, 2>> pairs;
  for (const v1::Encoding encoding : kEncodings) {
    pairs.push_back({Watch(ann, Request("w1", encoding)), Watch(ann, Request("w2", encoding))});
    for (const std::unique_ptr<RawStream>& stream : pairs.back()) ASSERT_THAT(NextFrame(*stream).owned(), IsEmpty());
  }
  // Moves the character apart in the two worlds, and returns in how many encodings their next frames differ.
  const auto differences = [&](double distance) {
    Step("w1", {{2, {Place{{{distance, 0, 0}}}}}});
    Step("w2", {{2, {Place{{{0, 0, -distance}}}}}});
    size_t count = 0;
    for (const auto& [one, other] : pairs)
      count += NextFrame(*one).SerializeAsString() != NextFrame(*other).SerializeAsString() ? 1 : 0;
    return count;
  };
  for (int tick = 1; tick <= 8; ++tick) EXPECT_EQ(differences(tick), 0);

  for (const char* world : {"w1", "w2"}) ASSERT_THAT(control.SetView(world, "ann", ViewRule{}), IsOk());
  EXPECT_EQ(differences(9), kEncodings.size());
}

TEST_P(Secrecy, AHiddenCharacterIsAnsweredForLikeOneThatNeverWas) {
  ASSERT_THAT(control.SetView("w1", "ann", ViewRule{.hidden = {2}}), IsOk());
  const auto answer_for = [&](CharacterId id) {
    v1::SubscribeRequest request = Request("w1");
    v1::Interest& interest = *request.mutable_start()->mutable_interest();
    interest.mutable_characters()->add_ids(id);
    interest.set_around(id);
    interest.set_radius(5);
    interest.mutable_centre()->set_x(100);
    return Watch(ann, request)->Read().value();
  };
  EXPECT_EQ(answer_for(2), answer_for(99));
  EXPECT_NE(answer_for(3), answer_for(99));
}

TEST_P(Secrecy, AForgedResumeDoesNotRevealTheTimeThatACharacterWasHidden) {
  ASSERT_THAT(control.SetView("w1", "ann", ViewRule{.hidden = {2}}), IsOk());
  const v1::Frame first = NextFrame(*Watch(ann, Request("w1")));
  for (int i = 0; i < 8; ++i) Step("w1");
  ASSERT_THAT(control.SetView("w1", "ann", ViewRule{}), IsOk());
  Step("w1");

  EXPECT_THAT(PastsIn(NextFrame(*Watch(ann, ResumeAfter(first)))), ElementsAre(1));
  EXPECT_THAT(PastsIn(NextFrame(*Watch(game, ResumeAfter(first)))), ElementsAre(1, 2));
}

TEST_P(Secrecy, AWiderTokenDoesNotOpenThePast) {
  Grant grant{Role::kViewer, {"w1"}, "ann"};
  grant.view = Interest{.characters = std::vector<CharacterId>{1}};
  const std::string narrow = keys.Token(grant);
  const v1::Frame first = NextFrame(*Watch(narrow, Request("w1")));
  for (int i = 0; i < 8; ++i) Step("w1");
  EXPECT_THAT(PastsIn(NextFrame(*Watch(narrow, ResumeAfter(first)))), ElementsAre(1));

  grant.view = Interest{.characters = std::vector<CharacterId>{1, 2}};
  const v1::Frame wider = NextFrame(*Watch(keys.Token(grant), ResumeAfter(first)));
  EXPECT_THAT(PastsIn(wider), IsEmpty());
  EXPECT_EQ(wider.missed().first_tick(), 2);
}

TEST_P(Secrecy, OnlyAnOwnerIsToldTheIdThatDownloadsAGraph) {
  ASSERT_THAT(control.SetView("w1", "bob", ViewRule{.owned = {1}}), IsOk());
  const std::unique_ptr<RawStream> owner = Watch(keys.Token({Role::kViewer, {"w1"}, "bob"}), Request("w1"));
  const v1::Frame frame = NextFrame(*owner);
  ASSERT_THAT(frame.owned(), SizeIs(1));
  ASSERT_THAT(frame.owned(0).graphs(), SizeIs(1));
  v1::SubscribeRequest download;
  download.mutable_download()->add_graphs(frame.owned(0).graphs(0));
  owner->Write(download.SerializeAsString());
  EXPECT_FALSE(ReadFiles(*owner, 1).front().has_error());

  const auto id = std::bit_cast<std::array<char, 8>>(frame.owned(0).graphs(0));
  ASSERT_THAT(frame.SerializeAsString(), HasSubstr(std::string(id.data(), id.size())));
  for (const v1::Encoding encoding : kEncodings)
    EXPECT_THAT(Watch(ann, Request("w1", encoding))->Read(),
                testing::Optional(Not(HasSubstr(std::string(id.data(), id.size())))));

  // Any viewer knows a rig's id, and can work out the hash of a graph's name.
  download.mutable_download()->set_graphs(0, frame.rigs(0).id());
  download.mutable_download()->add_graphs(catalog->Find("main").value()->id);
  const std::unique_ptr<RawStream> other = Watch(ann, Request("w1"));
  NextFrame(*other);
  other->Write(download.SerializeAsString());
  for (const v1::FileChunk& file : ReadFiles(*other, 2)) {
    EXPECT_EQ(file.error().code(), static_cast<int>(absl::StatusCode::kNotFound));
    EXPECT_THAT(file.piece(), IsEmpty());
  }
  Step("w1");
  EXPECT_EQ(NextFrame(*other).tick(), 2);
}

}  // namespace
}  // namespace posecast::test
