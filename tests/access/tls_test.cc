// Serving with TLS, on each transport's port.
#include "posecast/client/control.h"
#include "posecast/client/stream.h"
#include "posecast/service/server.h"
#include "support/eventually.h"
#include "support/graphs/streams.h"
#include "support/matchers.h"
#include "support/servers/network.h"
#include "support/servers/test_credentials.h"
#include "support/servers/transports.h"

namespace posecast::test {
namespace {

using enum absl::StatusCode;

class Tls : public testing::TestWithParam<StreamTransport> {
 protected:
  // Returns OK if a new connection to the transport's port is let in.
  absl::Status Call(const Credentials& credentials) const {
    if (GetParam() == StreamTransport::kGrpc)
      return ControlClient(server->address(), {credentials}).ListWorlds().status();
    // Only a client that has been admitted learns that a world is missing.
    const absl::Status status =
        SubscribeOver(GetParam(), *server, {.world = "missing", .credentials = credentials}).status();
    return absl::IsNotFound(status) ? absl::OkStatus() : status;
  }

  void Replace(const std::string& file) const {
    std::filesystem::copy(others.path() / file, keys.path(), std::filesystem::copy_options::overwrite_existing);
  }

  const TestCredentials keys;
  const TestCredentials others;
  ServerOptions options = Serving(GetParam(), keys.Options());
  Credentials admin = keys.For(Grant::Everything());
  std::unique_ptr<Server> server;
};

INSTANTIATE_TEST_SUITE_P(Over, Tls, EachTransport(), TransportName);

TEST_P(Tls, AClientTakesOnlyAServerThatItsAuthorityHasSignedForThatName) {
  server = Server::Start(StreamTestCatalog(), options).value();
  EXPECT_THAT(Call(admin), IsOk());
  // DTLS has no plain form to be refused. A client that has not turned TLS on only leaves the server unverified.
  if (GetParam() != StreamTransport::kUdp) {
    EXPECT_THAT(Call({.token = admin.token}), Fails(kUnavailable, ""));
  }
  EXPECT_THAT(Call({.token = admin.token, .ca_file = others.path() / "ca.crt"}), Fails(kUnavailable, ""));
  admin.server_name = "elsewhere";
  EXPECT_THAT(Call(admin), Fails(kUnavailable, ""));
}

TEST_P(Tls, MutualTlsTakesOnlyClientsThatItsAuthorityHasSigned) {
  options.tls.client_ca = keys.path() / "ca.crt";
  server = Server::Start(StreamTestCatalog(), options).value();
  EXPECT_THAT(Call(admin), Fails(kUnavailable, ""));
  for (const TestCredentials* from : {&others, &keys}) {
    admin.certificate_file = from->path() / "client.crt";
    admin.key_file = from->path() / "client.key";
    EXPECT_EQ(Call(admin).ok(), from == &keys);
  }
}

TEST_P(Tls, NewCertificatesApplyOnceBothFilesAreThereAndEndNoStream) {
  options.http = Address{.port = 0};
  server = Server::Start(StreamTestCatalog(), options).value();
  const ControlClient control(server->address(), {admin});
  ASSERT_THAT(control.CreateWorld("w", {.stepped = true}), IsOk());
  Stream stream = SubscribeOver(GetParam(), *server, {.world = "w", .credentials = admin}).value();
  const auto broken = [&] { return MetricOf(server->http_address(), "posecast_broken_credentials"); };

  Replace("server.crt");
  ASSERT_TRUE(Eventually([&] { return broken() == 1; }));
  EXPECT_THAT(Call(admin), IsOk());
  Replace("server.key");
  EXPECT_TRUE(Eventually([&] { return Call({.token = admin.token, .ca_file = others.path() / "ca.crt"}).ok(); }));
  EXPECT_TRUE(Eventually([&] { return broken() == 0; }));
  EXPECT_THAT(stream.WaitForTick(control.Step("w").value()), IsOk());
  EXPECT_EQ(stream.statistics().reconnections, 0);

  Replace("token.secret");
  EXPECT_TRUE(Eventually([&] { return absl::IsUnauthenticated(control.ListWorlds().status()); }));
  control.SetToken(others.Token(Grant::Everything()));
  EXPECT_THAT(control.ListWorlds(), IsOk());
  EXPECT_THAT(Call({.token = admin.token, .ca_file = others.path() / "ca.crt"}), Fails(kUnauthenticated, "keys"));
  EXPECT_THAT(Call(others.For(Grant::Everything())), IsOk());
}

TEST_P(Tls, FilesThatDoNotFitAreNamed) {
  options.tls.key = others.path() / "server.key";
  EXPECT_THAT(Server::Start(StreamTestCatalog(), options), Fails(kInvalidArgument, "server.key is not the key of"));
  options.tls.certificate = keys.path() / "token.secret";
  EXPECT_THAT(Server::Start(StreamTestCatalog(), options),
              Fails(kInvalidArgument, "token.secret has no PEM certificate"));
  options.tls.certificate.clear();
  EXPECT_THAT(Server::Start(StreamTestCatalog(), options), Fails(kInvalidArgument, "both"));
}

TEST_P(Tls, BeyondLoopbackAServerTakesBothTlsAndTokens) {
  const Address open = Address::Parse(":0", 0).value();
  for (ServerOptions lacking :
       {ServerOptions{}, ServerOptions{.tls = options.tls}, ServerOptions{.token_keys = options.token_keys}}) {
    if (GetParam() == StreamTransport::kGrpc) lacking.listen = open;
    if (GetParam() == StreamTransport::kWebSocket) lacking.websocket = open;
    if (GetParam() == StreamTransport::kUdp) lacking.udp = open;
    EXPECT_THAT(Server::Start(StreamTestCatalog(), lacking), Fails(kFailedPrecondition, "--insecure"));
  }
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
