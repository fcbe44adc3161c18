// The rules that are particular to the WebSocket port.
#include <array>
#include <chrono>
#include <deque>

#include <spdlog/spdlog.h>

#include "access/guarded_server.h"
#include "support/eventually.h"

namespace posecast::test {
namespace {

using enum absl::StatusCode;
using Raw = RawWebSocket;

class WebSockets : public GuardedServer {
 protected:
  StreamTransport transport() const override { return StreamTransport::kWebSocket; }

  Raw Connect(const Raw::Options& request = {}) const { return {server->websocket_address(), request}; }
  int StatusFrom(const std::string& origin) const {
    return Connect({.headers = "Origin: " + origin + "\r\n"}).status();
  }

  // Starts a stream of "w", and reads its first frame.
  void Begin(Raw& client) const {
    ASSERT_TRUE(client.Write(start));
    ASSERT_TRUE(Next(client).frame().has_opening());
  }

  // Returns whether the server still answers the stream's own pings.
  static bool IsServed(Raw& client) { return client.Write("\x38\x07") && client.Read() == "\x28\x07"; }

  // Returns the status code in the server's Close frame, or 0 if the connection closes without one.
  static int CloseCodeOf(const Raw& client) {
    while (const std::optional<Raw::Frame> frame = client.ReadFrame()) {
      if (frame->opcode == Raw::kClose)
        return static_cast<uint8_t>(frame->payload.at(0)) << 8 | static_cast<uint8_t>(frame->payload.at(1));
    }
    return 0;
  }
};

TEST_F(WebSockets, AreOffUnlessAskedFor) {
  EXPECT_FALSE(ServerOptions().websocket);
  options.websocket.reset();
  Start();
  EXPECT_THAT(server->websocket_address(), IsEmpty());
  EXPECT_EQ(Raw(server->http_address(), {}).status(), 404);
  options.websocket_origins = {"https://play.example.com"};
  EXPECT_THAT(Server::Start(StreamTestCatalog(), options), Fails(kInvalidArgument, "needs --websocket"));
}

TEST_F(WebSockets, TheHandshakeIsThatOfTheRfc) {
  Start();
  const Raw client = Connect({.headers = "Sec-WebSocket-Extensions: permessage-deflate\r\n"});
  EXPECT_THAT(client.answer(), HasSubstr("Sec-WebSocket-Accept: s3pPLMBiTxaQ9kYGzzhZRbK+xOo=\r\n"));
  EXPECT_THAT(client.answer(), Not(HasSubstr("deflate")));

  const Raw old = Connect({.version = "8"});
  EXPECT_EQ(old.status(), 426);
  EXPECT_THAT(old.answer(), HasSubstr("Sec-WebSocket-Version: 13\r\n"));
  EXPECT_EQ(HttpGet(server->websocket_address(), "/worlds/w").status, 426);
  EXPECT_EQ(Connect({.headers = "Cookie: " + std::string(20'000, 'x') + "\r\n"}).status(), 101);
  EXPECT_EQ(Connect({.headers = "Cookie: " + std::string(40'000, 'x') + "\r\n"}).status(), 0);
}

TEST_F(WebSockets, OnlyThePagesOfThisMachineReachAServerThatListsNoOrigin) {
  options.token_keys.clear();
  Start();
  EXPECT_EQ(Connect().status(), 101);
  for (const char* origin : {"http://localhost", "https://LocalHost:8080", "http://127.0.0.1:3000", "http://[::1]:80"})
    EXPECT_EQ(StatusFrom(origin), 101) << origin;

  const std::array foreign = {"https://example.com",
                              "null",
                              "",
                              "localhost",
                              "file://",
                              "http://",
                              "http://:80",
                              "http://8080",
                              "http://localhost.example.com",
                              "http://127.0.0.1.example.com",
                              "http://notlocalhost",
                              "http://localhost@example.com",
                              "http://localhost:80@example.com",
                              "http://example.com/localhost",
                              "http://localhost http://example.com",
                              "http://0.0.0.0",
                              "chrome-extension://localhost"};
  for (const char* origin : foreign) EXPECT_EQ(StatusFrom(origin), 403) << origin;
  EXPECT_EQ(Metric(R"(calls_total{code="PERMISSION_DENIED",method="Subscribe"})"), foreign.size());

  EXPECT_EQ(Connect({.headers = "Origin: http://localhost\r\norigin: https://example.com\r\n"}).status(), 403);
  // A page whose name has been made to resolve to this machine asks for its own origin as the host.
  const Raw rebound = Connect({.headers = "Origin: http://example.com:7422\r\n", .host = "example.com:7422"});
  EXPECT_EQ(rebound.status(), 403);
  EXPECT_THAT(rebound.answer(), HasSubstr("--websocket-origin"));
}

TEST_F(WebSockets, AListedOriginMustMatchInSchemeHostAndPort) {
  options.websocket_origins = {"https://Play.example.com/", "http://example.org:8080"};
  Start();
  for (const char* origin :
       {"https://play.example.com", "https://play.example.com:443", "http://example.org:8080", "http://localhost"})
    EXPECT_EQ(StatusFrom(origin), 101) << origin;
  for (const char* origin :
       {"http://play.example.com", "http://play.example.com:443", "https://play.example.com:444", "https://example.com",
        "https://a.play.example.com", "https://play.example.com.example.net", "http://example.org", "null"})
    EXPECT_EQ(StatusFrom(origin), 403) << origin;

  for (const char* origin : {"play.example.com", "https://*.example.com", "https://example.com/game", "null", ""}) {
    options.websocket_origins = {origin};
    EXPECT_THAT(Server::Start(StreamTestCatalog(), options), Fails(kInvalidArgument, "not an origin")) << origin;
  }
}

TEST_F(WebSockets, EveryOriginIsAllowedOnlyWithTokens) {
  options.websocket_origins = {"*"};
  Start();
  EXPECT_EQ(StatusFrom("null"), 101);
  Raw page = Connect({.headers = "Origin: https://example.com\r\n"});
  page.Write(start);
  EXPECT_THAT(page.Finish(), Fails(kUnauthenticated, "takes a token"));

  options.token_keys.clear();
  options.insecure = true;
  EXPECT_THAT(Server::Start(StreamTestCatalog(), options), Fails(kFailedPrecondition, "--token-key"));
}

TEST_F(WebSockets, ATokenCountsOnlyInTheFirstMessageAndIsNeverRepeatedOrLogged) {
  const spdlog::level::level_enum level = spdlog::get_level();
  spdlog::set_level(spdlog::level::trace);
  testing::internal::CaptureStdout();
  testing::internal::CaptureStderr();
  Start();
  const std::string expired = keys.Token({.role = Role::kViewer, .worlds = {"w"}, .subject = "ann", .expires_at = 1});
  std::string answers;
  std::vector<int> statuses;
  std::vector<absl::StatusCode> endings;
  for (const Raw::Options& request : std::vector<Raw::Options>{{.target = "/?token=" + ann},
                                                               {.target = "/worlds/w?access_token=" + ann},
                                                               {.target = "/worlds/" + ann},
                                                               {.headers = "Origin: https://" + ann + "\r\n"},
                                                               {.headers = "Authorization: Bearer " + ann + "\r\n"},
                                                               {.headers = "Sec-WebSocket-Protocol: " + ann + "\r\n"},
                                                               {.token = ann + "x"},
                                                               {.token = ann + " x"},
                                                               {.token = expired}}) {
    Raw client = Connect(request);
    statuses.push_back(client.status());
    answers += client.answer();
    if (client.status() != 101) continue;
    client.Write(start);
    endings.push_back(client.Finish().code());
    answers += client.Finish().ToString();
  }
  const absl::Status good = SubscribeOver(transport(), *server, {.world = "w", .credentials = {ann}}).status();
  server.reset();
  const std::string log = testing::internal::GetCapturedStdout() + testing::internal::GetCapturedStderr();
  spdlog::set_level(level);

  EXPECT_THAT(good, IsOk());
  EXPECT_THAT(statuses, ElementsAre(400, 400, 404, 403, 101, 101, 101, 101, 101));
  EXPECT_THAT(endings,
              ElementsAre(kUnauthenticated, kUnauthenticated, kUnauthenticated, kInvalidArgument, kUnauthenticated));
  EXPECT_THAT(log, HasSubstr("world w is created"));
  // Every token begins alike, and an error would show at least the beginning of one.
  EXPECT_THAT(log + answers, Not(HasSubstr(ann.substr(0, 12))));
}

TEST_F(WebSockets, TheUrlNamesTheSubscriptionsWorldOrNone) {
  Start();
  for (const char* target : {"/", "/worlds/w"}) {
    Raw client = Connect({.target = target, .token = ann});
    Begin(client);
  }
  Raw misrouted = Connect({.target = "/worlds/w2", .token = ann});
  misrouted.Write(start);
  EXPECT_THAT(misrouted.Finish(), Fails(kInvalidArgument, "for world 'w', but the URL is for another"));
  for (const char* target : {"/w", "/worlds/", "/worlds/w/", "/worlds/../w", "/worlds/%77", "//", "http://localhost/"})
    EXPECT_EQ(Connect({.target = target}).status(), 404) << target;
}

// The request's `start` is malformed, so a refusal that came after parsing would have other words.
TEST_F(WebSockets, TheTokenIsCheckedBeforeTheRestOfItsMessageIsParsed) {
  Start();
  const std::string malformed = "\x0a\x02\xff\xff";
  EXPECT_THAT(Open("", {malformed})->Finish(), Fails(kUnauthenticated, "takes a token"));
  EXPECT_THAT(Open(ann + "x", {malformed})->Finish(), Fails(kUnauthenticated, ""));
  EXPECT_THAT(Open(ann, {malformed})->Finish(), Fails(kInvalidArgument, "not a SubscribeRequest"));
  // The last of two tokens counts, as it would once they were parsed.
  EXPECT_THAT(Open(ann, {start + "\x22\x01x"})->Finish(), Fails(kUnauthenticated, ""));
  EXPECT_THAT(Open("", {"\x22\x7fshort"})->Finish(), Fails(kInvalidArgument, "not a SubscribeRequest"));
  EXPECT_THAT(Open("", {""})->Finish(), Fails(kUnauthenticated, "takes a token"));
  EXPECT_THAT(Open("", {std::string((size_t{1} << 20) + 1, 'x')})->Finish(),
              Fails(kResourceExhausted, "1048576 bytes"));
  EXPECT_TRUE(Open(ann + "\n", {start})->Read());
}

TEST_F(WebSockets, AMessageMayComeInFragmentsWithPingsBetween) {
  Start();
  v1::SubscribeRequest token;
  token.set_token(ann);
  std::string bytes = Raw::Encode(Raw::kBinary, "") + Raw::Encode(Raw::kFinal | Raw::kPing, "hello");
  for (const char byte : token.SerializeAsString() + start) bytes += Raw::Encode(Raw::kContinuation, {byte});
  Raw client = Connect();
  client.socket().Send(bytes + Raw::Encode(Raw::kFinal | Raw::kContinuation, ""));

  EXPECT_THAT(client.ReadFrame(), testing::Optional(testing::FieldsAre(Raw::kPong, "hello")));
  EXPECT_THAT(Next(client).frame().characters(), SizeIs(1));
}

TEST_F(WebSockets, FragmentsThatNeverEndAreRefused) {
  Start();
  Stream honest = Join("bob").value();
  Raw growing = Connect({.token = ann});
  Begin(growing);
  growing.socket().Send(Raw::Encode(Raw::kBinary, ""));
  for (int i = 0; i < 1100; ++i) growing.socket().Send(Raw::Encode(Raw::kContinuation, std::string(1024, 'x')));
  EXPECT_THAT(growing.Finish(), Fails(kResourceExhausted, "a viewer's message has at most 1048576 bytes"));

  // After its refusal, all that the client sends counts as bytes that no call has taken.
  const std::string more = Raw::Encode(Raw::kContinuation, std::string(size_t{1} << 20, 'x'));
  const auto began = std::chrono::steady_clock::now();
  while (growing.socket().Send(more)) continue;
  // The connection is reset, so the last write does not wait for the socket's timeout of a minute.
  EXPECT_LT(std::chrono::steady_clock::now() - began, std::chrono::seconds(30));
  EXPECT_TRUE(Eventually([&] { return Metric(R"(refusals_total{limit="connections"})") == 1; }));
  EXPECT_THAT(honest.WaitForTick(control.Step("w").value()), IsOk());
  EXPECT_EQ(honest.statistics().reconnections, 0);
}

TEST_F(WebSockets, TextEndsAStreamWithAnErrorAndThenAClosingHandshake) {
  Start();
  Raw client = Connect({.token = ann});
  Begin(client);
  client.socket().Send(Raw::Encode(Raw::kFinal | Raw::kText, "{}"));
  EXPECT_THAT(client.Finish(), Fails(kInvalidArgument, "this one is text"));
  EXPECT_EQ(CloseCodeOf(client), 1000);
  // The seat is free although the client has not answered.
  EXPECT_EQ(Metric("subscribers"), 0);
  client.socket().Send(Raw::Encode(Raw::kFinal | Raw::kClose, ""));
  EXPECT_FALSE(client.ReadFrame());
}

// Godot loses a message that a Close frame follows at once.
TEST_F(WebSockets, AfterItsLastMessageTheServerLetsTheClientCloseFirst) {
  Start();
  Raw refused = Connect();
  refused.Write(start);
  EXPECT_THAT(refused.Finish(), Fails(absl::StatusCode::kUnauthenticated, "takes a token"));
  refused.Write(start);
  // The server's own code would be 1000, so 1001 is the echo of the client's.
  refused.socket().Send(Raw::Encode(Raw::kFinal | Raw::kClose, "\x03\xe9"));
  EXPECT_EQ(CloseCodeOf(refused), 1001);
  EXPECT_FALSE(refused.ReadFrame());
}

TEST_F(WebSockets, FramesThatBreakTheProtocolCloseTheirConnection) {
  Start();
  const std::vector<std::pair<std::string, int>> frames_and_codes = {
      {"\x82\x01x", 1002},                                          // It is not masked.
      {Raw::Encode(Raw::kFinal | 0x40 | Raw::kBinary, "x"), 1002},  // It is marked as compressed.
      {Raw::Encode(Raw::kFinal | 3, ""), 1002},                     // Its opcode is reserved.
      {Raw::Encode(Raw::kFinal | Raw::kContinuation, "x"), 1002},   // It continues nothing.
      {Raw::Encode(Raw::kBinary, "x") + Raw::Encode(Raw::kBinary, "x"), 1002},
      {Raw::Encode(Raw::kPing, ""), 1002},
      {Raw::Encode(Raw::kFinal | Raw::kPing, std::string(126, 'x')), 1002},
      {Raw::Encode(Raw::kFinal | Raw::kClose, "x"), 1002},
      {Raw::Encode(Raw::kFinal | Raw::kText, "\xff"), 1007},
      {Raw::Encode(Raw::kFinal | Raw::kClose, "\x03\xe9"), 1001}};  // A proper Close frame's code is echoed.
  for (const auto& [frame, code] : frames_and_codes) {
    Raw client = Connect({.token = ann});
    Begin(client);
    client.socket().Send(frame);
    EXPECT_EQ(CloseCodeOf(client), code) << testing::PrintToString(frame);
    EXPECT_FALSE(client.ReadFrame());
  }
  EXPECT_TRUE(Eventually(
      [&] { return Metric("subscribers") == 0 && Metric("open_calls") == 0 && Metric("connections") == 1; }));
}

TEST_F(WebSockets, AFloodOfPingsOrPongsClosesItsConnection) {
  Start();
  Raw modest = Connect({.token = ann});
  Begin(modest);
  for (const uint8_t opcode : {Raw::kPing, Raw::kPong}) {
    Raw flooding = Connect({.token = ann});
    Begin(flooding);
    for (int i = 0; i < 40; ++i) modest.socket().Send(Raw::Encode(Raw::kFinal | opcode, ""));
    for (int i = 0; i < 2000; ++i) flooding.socket().Send(Raw::Encode(Raw::kFinal | opcode, ""));
    EXPECT_EQ(CloseCodeOf(flooding), 0);
  }
  EXPECT_TRUE(
      Eventually([&] { return Metric(R"(refusals_total{limit="connections"})") == 2 && Metric("subscribers") == 1; }));
  EXPECT_TRUE(IsServed(modest));
}

TEST_F(WebSockets, AViewersStreamsAndCallsAreCountedWithItsGrpcOnes) {
  Start({.subscribers = 8, .viewer_calls_a_second = 1000});
  const StreamOptions as_ann{.world = "w", .credentials = {ann}};
  const std::array own = {Subscribe(server->address(), as_ann).value(), Join("ann").value()};
  EXPECT_THAT(Join("ann"), Fails(kResourceExhausted, "at most 2 streams"));
  EXPECT_THAT(Subscribe(server->address(), as_ann), Fails(kResourceExhausted, "at most 2 streams"));

  ASSERT_TRUE(Eventually([&] { return Metric("open_calls") == 2; }));
  std::deque<RawCall> silent;
  for (int i = 0; i < 126; ++i) silent.emplace_back(channel, "StreamService/Subscribe", ann);
  ASSERT_TRUE(Eventually([&] { return Metric("open_calls") == 128; }));
  EXPECT_THAT(Join("ann"), Fails(kResourceExhausted, "128 calls open"));
  EXPECT_THAT(Join("bob"), IsOk());
}

TEST_F(WebSockets, AViewersRateOfCallsAndItsEjectionHoldOnBothPorts) {
  Start({.viewer_calls_a_second = 0.5});
  Stream stream = Subscribe(server->address(), {.world = "w", .credentials = {ann}}).value();
  EXPECT_THAT(Open(ann, {start})->Finish(), Fails(kResourceExhausted, "calls a second"));
  ASSERT_THAT(control.Eject("w", "ann"), IsOk());
  EXPECT_TRUE(Eventually([&] { return absl::IsPermissionDenied(Open(ann, {start})->Finish()); }));
}

// All the deadlines are in one test, so that they pass together.
TEST_F(WebSockets, ClientsThatStallAreCutOffAndThoseThatAnswerPingsAreNot) {
  Start();
  const auto began = std::chrono::steady_clock::now();
  const auto seconds = [&] { return std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count(); };
  Stream honest = Join("bob").value();
  const RawSocket connected(server->websocket_address());
  const RawSocket trickling(server->websocket_address());
  trickling.Send("GET / HTTP/1.1\r\nCookie: ");
  Raw unsubscribed = Connect();
  Raw halfway = Connect();
  halfway.socket().Send(Raw::Encode(Raw::kBinary, start));
  Raw refused = Connect();
  refused.Write(start);
  Raw answering = Connect({.token = ann});
  Begin(answering);
  Raw frozen = Connect({.token = ann});
  Begin(frozen);
  EXPECT_EQ(Metric("subscribers"), 3);
  EXPECT_EQ(Metric("open_calls"), 6);

  EXPECT_TRUE(Eventually([&] { return !trickling.Send("x"); }));
  EXPECT_GE(seconds(), 10);
  EXPECT_THAT(connected.Receive(1), IsEmpty());
  EXPECT_THAT(unsubscribed.Finish(), Fails(kDeadlineExceeded, "first message"));
  EXPECT_THAT(halfway.Finish(), Fails(kDeadlineExceeded, "first message"));
  EXPECT_EQ(CloseCodeOf(refused), 1000);
  EXPECT_FALSE(refused.ReadFrame());

  EXPECT_THAT(answering.ReadFrame(), testing::Optional(testing::Field(&Raw::Frame::opcode, Raw::kPing)));
  EXPECT_GE(seconds(), 15);
  answering.socket().Send(Raw::Encode(Raw::kFinal | Raw::kPong, ""));
  EXPECT_EQ(CloseCodeOf(frozen), 0);
  EXPECT_THAT(seconds(), testing::AllOf(testing::Ge(30), testing::Lt(45)));
  EXPECT_TRUE(IsServed(answering));
  EXPECT_TRUE(Eventually([&] { return Metric("subscribers") == 2 && Metric("open_calls") == 2; }));
  EXPECT_THAT(honest.WaitForTick(control.Step("w").value()), IsOk());
  EXPECT_EQ(honest.statistics().reconnections, 0);
}

// Each address is refused before it is looked up.
TEST(WebSocketLinks, SendNoTokenUnencryptedBeyondLoopback) {
  EXPECT_THAT(ConnectWebSocket("game.example.invalid:7422", "w", {"secret"}),
              Fails(kFailedPrecondition, "unencrypted"));
  for (const char* address :
       {"unix:7422", "unix-abstract:7422", "localhost:x.invalid:7422", "localhost", "ws://localhost:7422"})
    EXPECT_THAT(ConnectWebSocket(address, "w", {"secret"}), Fails(kInvalidArgument, "not an address")) << address;
}

}  // namespace
}  // namespace posecast::test
