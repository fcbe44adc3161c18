// Serving with TLS.
#include "posecast/client/control.h"
#include "posecast/client/stream.h"
#include "posecast/service/server.h"
#include "support/eventually.h"
#include "support/graphs/streams.h"
#include "support/matchers.h"
#include "support/servers/network.h"
#include "support/servers/test_credentials.h"

namespace posecast::test {
namespace {

using enum absl::StatusCode;

class Tls : public testing::Test {
 protected:
  absl::Status Call(const Credentials& credentials) const {
    return ControlClient(server->address(), {credentials}).ListWorlds().status();
  }

  void Replace(const std::string& file) const {
    std::filesystem::copy(others.path() / file, keys.path(), std::filesystem::copy_options::overwrite_existing);
  }

  const TestCredentials keys;
  const TestCredentials others;
  ServerOptions options = keys.Options();
  Credentials admin = keys.For(Grant::Everything());
  std::unique_ptr<Server> server;
};

TEST_F(Tls, AClientTakesOnlyAServerThatItsAuthorityHasSignedForThatName) {
  server = Server::Start(StreamTestCatalog(), options).value();
  EXPECT_THAT(Call(admin), IsOk());
  EXPECT_THAT(Call({.token = admin.token}), Fails(kUnavailable, ""));
  EXPECT_THAT(Call({.token = admin.token, .ca_file = others.path() / "ca.crt"}), Fails(kUnavailable, ""));
  admin.server_name = "elsewhere";
  EXPECT_THAT(Call(admin), Fails(kUnavailable, ""));
}

TEST_F(Tls, MutualTlsTakesOnlyClientsThatItsAuthorityHasSigned) {
  options.tls.client_ca = keys.path() / "ca.crt";
  server = Server::Start(StreamTestCatalog(), options).value();
  EXPECT_THAT(Call(admin), Fails(kUnavailable, ""));
  for (const TestCredentials* from : {&others, &keys}) {
    admin.certificate_file = from->path() / "client.crt";
    admin.key_file = from->path() / "client.key";
    EXPECT_EQ(Call(admin).ok(), from == &keys);
  }
}

TEST_F(Tls, NewCertificatesApplyOnceBothFilesAreThereAndEndNoStream) {
  options.http = Address{.port = 0};
  server = Server::Start(StreamTestCatalog(), options).value();
  const ControlClient control(server->address(), {admin});
  ASSERT_THAT(control.CreateWorld("w", {.stepped = true}), IsOk());
  Stream stream = Subscribe(server->address(), {.world = "w", .credentials = admin}).value();
  const auto broken = [&] { return MetricOf(server->http_address(), "posecast_broken_credentials"); };

  Replace("server.crt");
  ASSERT_TRUE(Eventually([&] { return broken() == 1; }));
  EXPECT_THAT(Call(admin), IsOk());
  Replace("server.key");
  EXPECT_TRUE(Eventually([&] { return Call({.token = admin.token, .ca_file = others.path() / "ca.crt"}).ok(); }));
  EXPECT_EQ(broken(), 0);
  EXPECT_THAT(stream.WaitForTick(control.Step("w").value()), IsOk());
  EXPECT_EQ(stream.statistics().reconnections, 0);

  Replace("token.secret");
  EXPECT_TRUE(Eventually([&] { return absl::IsUnauthenticated(control.ListWorlds().status()); }));
  control.SetToken(others.Token(Grant::Everything()));
  EXPECT_THAT(control.ListWorlds(), IsOk());
}

TEST_F(Tls, FilesThatDoNotFitAreNamed) {
  options.tls.key = others.path() / "server.key";
  EXPECT_THAT(Server::Start(StreamTestCatalog(), options), Fails(kInvalidArgument, "server.key is not the key of"));
  options.tls.certificate = keys.path() / "token.secret";
  EXPECT_THAT(Server::Start(StreamTestCatalog(), options),
              Fails(kInvalidArgument, "token.secret has no PEM certificate"));
  options.tls.certificate.clear();
  EXPECT_THAT(Server::Start(StreamTestCatalog(), options), Fails(kInvalidArgument, "both"));
}

TEST_F(Tls, BeyondLoopbackAServerTakesBothTlsAndTokens) {
  const Address open = Address::Parse(":0", 0).value();
  for (const ServerOptions& lacking : {ServerOptions{.listen = open}, ServerOptions{.listen = open, .tls = options.tls},
                                       ServerOptions{.listen = open, .token_keys = options.token_keys}})
    EXPECT_THAT(Server::Start(StreamTestCatalog(), lacking), Fails(kFailedPrecondition, "--insecure"));
}

TEST(Addresses, AreLoopbackOnlyWhenTheyCannotBeAnythingElse) {
  for (const char* text : {"7420", "localhost", "127.0.0.1:1", "127.9.9.9", "::1", "[::1]:1"})
    EXPECT_TRUE(Address::Parse(text, 1).value().is_loopback()) << text;
  for (const char* text : {":7420", "0.0.0.0", "[::]:1", "10.0.0.1:1", "127.0.0.1.example", "localhost.example"})
    EXPECT_FALSE(Address::Parse(text, 1).value().is_loopback()) << text;
  for (const char* text : {"", "host:port", "host:65536", "unix:1", "a b:1"})
    EXPECT_THAT(Address::Parse(text, 1), Fails(kInvalidArgument, "not an address")) << text;
}

}  // namespace
}  // namespace posecast::test
