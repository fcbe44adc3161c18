// What a viewer's token lets it see and do, over each transport.
#include "posecast/client/control.h"
#include "posecast/client/stream.h"
#include "posecast/client/tick_stream.h"
#include "posecast/service/server.h"
#include "support/eventually.h"
#include "support/graphs/streams.h"
#include "support/matchers.h"
#include "support/servers/test_credentials.h"
#include "support/servers/transports.h"

namespace posecast::test {
namespace {

using enum absl::StatusCode;
using Ids = std::vector<CharacterId>;

// Characters 1 to 4 stand at x = 0, 5, 10 and 100.
class Viewers : public testing::TestWithParam<StreamTransport> {
 protected:
  Viewers() {
    EXPECT_THAT(control.CreateWorld("w", {.tick_rate = 8, .stepped = true}), IsOk());
    for (const double x : {0, 5, 10, 100})
      EXPECT_THAT(control.Spawn("w", {.graph = "main", .placement = {{x, 0, 0}}}), IsOk());
    EXPECT_THAT(control.Step("w"), IsOk());
  }

  absl::StatusOr<Stream> Watch(const StreamOptions& options) const {
    return SubscribeOver(GetParam(), *server, options);
  }

  absl::StatusOr<Stream> Join(const Grant& grant, const Interest& interest = {}, const std::string& name = "") const {
    return Watch({.world = "w", .interest = interest, .name = name, .credentials = keys.For(grant)});
  }

  Ids Seen(Stream& stream) const {
    Ids ids;
    for (const Character& character : stream.WaitForTick(control.Step("w").value()).value()->characters())
      ids.push_back(character.id());
    return ids;
  }

  Ids Seen(const Interest& asked) const {
    Stream stream = Join(ann, asked).value();
    return Seen(stream);
  }

  const TestCredentials keys;
  const std::unique_ptr<Server> server =
      Server::Start(StreamTestCatalog(), Serving(GetParam(), keys.Options())).value();
  const ControlClient control{server->address(), {keys.For({Role::kController, {"w"}})}};
  Grant ann{Role::kViewer, {"w"}, "ann"};
};

INSTANTIATE_TEST_SUITE_P(Over, Viewers, EachTransport(), TransportName);

TEST_P(Viewers, NeedAGoodTokenForTheWorld) {
  const auto with = [&](const std::string& token) {
    return Watch({.world = "w", .credentials = {.token = token, .ca_file = keys.path() / "ca.crt"}});
  };
  EXPECT_THAT(with(keys.Token(ann)), IsOk());
  EXPECT_THAT(with(""), Fails(kUnauthenticated, "takes a token"));
  EXPECT_THAT(with(TestCredentials().Token(ann)), Fails(kUnauthenticated, "keys"));
  EXPECT_THAT(with(keys.Token({Role::kAdmin, {"lobby"}})), Fails(kPermissionDenied, "not for world 'w'"));
  ann.expires_at = 1;
  EXPECT_THAT(with(keys.Token(ann)), Fails(kUnauthenticated, "expired"));
}

TEST_P(Viewers, MayNarrowTheirTokensViewButNotWidenOrMoveIt) {
  ann.view = Interest{.radius = 12, .around = 1};
  EXPECT_THAT(Seen({}), ElementsAre(1, 2, 3));
  EXPECT_THAT(Seen({.radius = 6}), ElementsAre(1, 2));
  EXPECT_THAT(Seen({.radius = 1000}), ElementsAre(1, 2, 3));
  EXPECT_THAT(Seen({.radius = 6, .around = 4}), ElementsAre(1, 2));
  EXPECT_THAT(Seen({.radius = 6, .centre = {{100, 0, 0}}}), ElementsAre(1, 2));
  EXPECT_THAT(Seen({.characters = Ids{4}}), IsEmpty());

  ann.view = Interest{.characters = Ids{2, 4}};
  EXPECT_THAT(Seen({}), ElementsAre(2, 4));
  EXPECT_THAT(Seen({.characters = Ids{1, 2}, .radius = 1000}), ElementsAre(2));
}

TEST_P(Viewers, CannotWidenItLaterEither) {
  ann.view = Interest{.radius = 12, .around = 1};
  Stream stream = Join(ann, {.radius = 1}).value();
  stream.SetInterest({.characters = Ids{4}, .radius = 1000});
  ASSERT_TRUE(Eventually([&] { return Seen(stream).size() > 1; }));
  EXPECT_THAT(Seen(stream), ElementsAre(1, 2, 3));
}

TEST_P(Viewers, CannotLeaveTheGameServersRuleByTakingAnotherName) {
  ASSERT_THAT(control.SetView("w", "ann", ViewRule{.hidden = {2}}), IsOk());
  EXPECT_THAT(Seen({}), ElementsAre(1, 3, 4));
  EXPECT_THAT(Join(ann, {}, "bob"), Fails(kPermissionDenied, "only as 'ann'"));
}

TEST_P(Viewers, AStreamEndsWithItsTokenUnlessThatIsRenewed) {
  Grant brief = ann;
  brief.expires_at = WallSeconds() + 2;
  Stream renewed = Join(brief).value();
  ASSERT_THAT(renewed.SetToken(keys.Token(ann)), IsOk());
  Stream lapsed = Join(brief).value();
  brief.role = Role::kController;
  TickStream reports = TickStream::Open(server->address(), "w", {keys.For(brief)}).value();

  EXPECT_THAT(lapsed.WaitForTick(99), Fails(kUnauthenticated, "expired"));
  EXPECT_THAT(reports.Take(30), Fails(kUnauthenticated, "expired"));
  EXPECT_GE(WallSeconds(), brief.expires_at);
  EXPECT_THAT(Seen(renewed), SizeIs(4));
  EXPECT_EQ(renewed.statistics().reconnections, 0);
}

TEST_P(Viewers, ANewTokenBringsItsViewButCannotBeAnothers) {
  Stream stream = Join(ann).value();
  ann.view = Interest{.characters = Ids{3}};
  ASSERT_THAT(stream.SetToken(keys.Token(ann)), IsOk());
  EXPECT_TRUE(Eventually([&] { return Seen(stream) == Ids{3}; }));
  ASSERT_THAT(stream.SetToken(keys.Token({Role::kViewer, {"w"}, "bob"})), IsOk());
  EXPECT_THAT(stream.WaitForTick(1'000'000), Fails(kPermissionDenied, "same role and subject"));
}

TEST_P(Viewers, ANewTokenMustBeForTheWorldToo) {
  Stream stream = Join(ann).value();
  ASSERT_THAT(stream.SetToken(keys.Token({Role::kViewer, {"lobby"}, "ann"})), IsOk());
  EXPECT_THAT(stream.WaitForTick(99), Fails(kPermissionDenied, "not for world 'w'"));
}

TEST_P(Viewers, OneThatIsEjectedNeedsANewToken) {
  const StreamOptions old_token{.world = "w", .credentials = keys.For(ann)};
  Stream stream = Watch(old_token).value();
  Stream other = Join({Role::kViewer, {"w"}, "bob"}).value();
  ASSERT_THAT(control.Eject("w", "ann", "match over"), IsOk());
  EXPECT_THAT(stream.WaitForTick(99), Fails(kPermissionDenied, "ejected: match over"));
  EXPECT_THAT(Watch(old_token), Fails(kPermissionDenied, "ejected"));
  EXPECT_THAT(Seen(other), SizeIs(4));
  Stream again = Join(ann).value();
  ASSERT_THAT(again.SetToken(old_token.credentials.token), IsOk());
  EXPECT_THAT(again.WaitForTick(99), Fails(kPermissionDenied, "older"));
}

TEST(Lists, HaveOnlyTheWorldsOfTheToken) {
  const TestCredentials keys;
  const std::unique_ptr<Server> server = Server::Start(StreamTestCatalog(), keys.Options()).value();
  const ControlClient control(server->address(), {keys.For({Role::kController, {"w"}})});
  ASSERT_THAT(control.CreateWorld("w"), IsOk());
  const ControlClient admin(server->address(), {keys.For(Grant::Everything())});
  ASSERT_THAT(admin.CreateWorld("other"), IsOk());
  EXPECT_THAT(admin.ListWorlds().value(), SizeIs(2));
  EXPECT_THAT(control.ListWorlds().value(), ElementsAre(testing::Field(&WorldInfo::name, "w")));
  EXPECT_THAT(control.GetStatus().value().worlds, SizeIs(1));
}

}  // namespace
}  // namespace posecast::test
