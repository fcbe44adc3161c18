// What one token, or a connection without one, can take from a server.
#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <deque>
#include <future>
#include <numeric>

#include "access/guarded_server.h"
#include "posecast/client/channel.h"
#include "posecast/client/control.h"
#include "posecast/client/stream.h"
#include "posecast/service/server.h"
#include "posecast/v1/stream.pb.h"
#include "support/eventually.h"
#include "support/graphs/streams.h"
#include "support/matchers.h"
#include "support/servers/network.h"
#include "support/servers/raw_call.h"
#include "support/servers/transports.h"

namespace posecast::test {
namespace {

using enum absl::StatusCode;

std::string Repeated(const std::string& part, size_t times) {
  std::string whole;
  for (; times > 0; --times) whole += part;
  return whole;
}

// The ways to abuse gRPC's port.
class Abuse : public GuardedServer {
 protected:
  absl::Status Call(const std::string& method, const std::string& token, const std::string& request) const {
    RawCall call(channel, method, token);
    call.Write(request);
    return call.Finish();
  }
};

// The ways to abuse a stream, whatever carries it.
class StreamAbuse : public GuardedStreams {};
INSTANTIATE_TEST_SUITE_P(Over, StreamAbuse, EachTransport(), TransportName);

// Tests the abuses that need a TCP connection, and so do not apply to UDP.
class TcpAbuse : public GuardedStreams {};
INSTANTIATE_TEST_SUITE_P(Over, TcpAbuse, testing::Values(StreamTransport::kGrpc, StreamTransport::kWebSocket),
                         TransportName);

// Each request has 3 million empty messages. A refusal that came after parsing would have other words.
TEST_F(Abuse, ALargeRequestIsRefusedBeforeItIsParsed) {
  Start();
  const std::string empties = Repeated({"\x12\0", 2}, 3'000'000);
  const std::string spawn = "ControlService/Spawn";
  EXPECT_THAT(Call(spawn, "", "\x0a\x01w" + empties + "junk"), Fails(kUnauthenticated, "token"));
  EXPECT_THAT(Call(spawn, ann, "\x0a\x01w" + empties + "junk"), Fails(kPermissionDenied, "may not call Spawn"));
  EXPECT_THAT(Call("StreamService/Download", ann, empties + "junk"), Fails(kResourceExhausted, "a viewer's message"));
  EXPECT_THAT(Call(spawn, game, "\x0a\x01w" + empties + "\x0a\x01x"), Fails(kPermissionDenied, "not for world 'x'"));
  EXPECT_THAT(Call(spawn, game, "\x0a\x01w" + empties), Fails(kResourceExhausted, "messages and strings in all"));
  // Here all the empty messages are inside a single entry of 6 million bytes.
  EXPECT_THAT(Call("ControlService/SendCommands", game, "\x0a\x01w\x12\x80\x9b\xee\x02" + empties),
              Fails(kResourceExhausted, "messages and strings in all"));
}

TEST_F(Abuse, BytesThatAreNoRequestAreNamed) {
  Start();
  EXPECT_THAT(control.Spawn("w", {"caf\xe9"}),
              Fails(kInvalidArgument, "the field 'graph' of a NewCharacter is not valid UTF-8"));
  EXPECT_THAT(Call("ControlService/Step", game, "\x0a\x05w"), Fails(kInvalidArgument, "this is not a StepRequest"));
}

TEST_P(StreamAbuse, BytesThatAreNoRequestAreNamed) {
  Start();
  EXPECT_THAT(SubscribeOver(transport(), *server, {.world = "w", .name = "\xff", .credentials = {game}}),
              Fails(kInvalidArgument, "'name' of a Subscription is not valid UTF-8"));
  EXPECT_THAT(Open(ann, {start, "\x0a\x05w"})->Finish(), Fails(kInvalidArgument, "this is not a SubscribeRequest"));
  EXPECT_THAT(Open(ann, {"\x10\x01"})->Finish(), Fails(kInvalidArgument, "must have 'start'"));
  EXPECT_THAT(Open(ann, {start, start})->Finish(), Fails(kInvalidArgument, "no other may"));
  EXPECT_THAT(Open(ann, {start, "\x30\x01"})->Finish(), Fails(kInvalidArgument, "have not been sent"));
}

// Some releases of gRPC refuse a message by the length that it declares. Others would hold all of it in memory first,
// so the server must close their connection.
TEST_P(TcpAbuse, AnEndlessMessageIsNotHeldInMemoryAndHarmsNoOtherStream) {
  constexpr size_t kMib = size_t{1} << 20;
  Start();
  Stream honest = Join("bob").value();
  const auto memory = [&] { return MetricOf(server->http_address(), "process_resident_memory_bytes"); };
  const double before = memory();
  std::future<absl::Status> ending = std::async(std::launch::async, [&] {
    const std::unique_ptr<RawStream> stream = Open(ann, {start});
    stream->WriteRepeated(std::string(kMib, 'x'), 1500);
    return stream->Finish();
  });
  double most = before;
  while (ending.wait_for(std::chrono::milliseconds(5)) != std::future_status::ready) most = std::max(most, memory());

  EXPECT_LT(most - before, 1000 * kMib);
  EXPECT_THAT(ending.get(), testing::AnyOf(Fails(kUnavailable, ""), Fails(kResourceExhausted, "message")));
  EXPECT_THAT(honest.WaitForTick(control.Step("w").value()), IsOk());
  EXPECT_EQ(honest.statistics().reconnections, 0);
}

TEST_F(Abuse, AControllersLargeRequestsAreNotTakenForThat) {
  Start();
  for (int i = 0; i < 4; ++i)
    EXPECT_THAT(control.LoadSnapshot("w", std::string(size_t{60} << 20, 'x')), Fails(kDataLoss, "not a Posecast"));
  EXPECT_EQ(Metric(R"(refusals_total{limit="connections"})"), 0);
}

TEST_P(TcpAbuse, IdleConnectionsMakeWayForNewOnes) {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  // A quarter of the files that a process may open when its server starts are for idle connections.
  const rlimit few{200, files.rlim_max};
  setrlimit(RLIMIT_NOFILE, &few);
  Start();
  setrlimit(RLIMIT_NOFILE, &files);
  Stream early = Join("bob").value();
  std::deque<RawSocket> idle;
  for (int i = 0; i < 80; ++i) idle.emplace_back(StreamAddressOf(*server, transport()));
  EXPECT_THAT(Join("ann"), IsOk());
  EXPECT_TRUE(Eventually([&] { return idle.front().IsClosed() && Metric("connections") <= 53; }));
  EXPECT_THAT(early.WaitForTick(control.Step("w").value()), IsOk());
  EXPECT_EQ(early.statistics().reconnections, 0);
}

// Returns the bytes of an HTTP/2 connection that begins so many calls, and sends nothing on any.
std::string SilentCalls(const std::string& path, uint32_t calls) {
  const auto frame = [](char type, char flags, uint32_t stream, const std::string& payload) {
    const std::string head = {0,
                              0,
                              static_cast<char>(payload.size()),
                              type,
                              flags,
                              0,
                              0,
                              static_cast<char>(stream >> 8),
                              static_cast<char>(stream)};
    return head + payload;
  };
  const auto header = [](const std::string& name, const std::string& value) {
    return std::string{0, static_cast<char>(name.size())} + name + static_cast<char>(value.size()) + value;
  };
  const std::string headers = header(":method", "POST") + header(":scheme", "http") + header(":path", path) +
                              header(":authority", "x") + header("content-type", "application/grpc") +
                              header("te", "trailers");
  std::string bytes = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + frame(4, 0, 0, "");
  for (uint32_t call = 0; call < calls; ++call) bytes += frame(1, 4, 1 + 2 * call, headers);
  return bytes;
}

TEST_F(Abuse, AConnectionThatFloodsTheServerWithRefusedCallsIsClosed) {
  Start();
  for (const std::string path : {"/posecast.v1.StreamService/Subscribe", "/no.Such/Method"}) {
    const RawSocket few(server->address());
    const RawSocket many(server->address());
    few.Send(SilentCalls(path, 100));
    many.Send(SilentCalls(path, 2000));

    EXPECT_TRUE(Eventually([&] { return many.IsClosed() && Metric("open_calls") == 0; })) << path;
    EXPECT_FALSE(few.IsClosed()) << path;
  }
  EXPECT_THAT(Call("ControlService/Teleport", game, ""), Fails(kUnimplemented, "no such method"));
}

TEST_F(Abuse, HalfRequestsDoNotHoldUpTheProbes) {
  Start();
  std::deque<RawSocket> idle;
  for (int i = 0; i < 300; ++i) idle.emplace_back(server->http_address()).Send("GET /li");
  EXPECT_EQ(HttpGet(server->http_address(), "/livez").status, 200);
  // The probe was answered while the half requests were still waiting.
  EXPECT_FALSE(idle.back().IsClosed());
  EXPECT_EQ(HttpGet(server->http_address(), "/other").status, 404);
}

TEST_F(Abuse, StreamsThatNeverStartTakeNoSeatAndAreEnded) {
  Start({.subscribers = 4, .viewer_calls_a_second = 1000});
  std::deque<RawCall> silent;
  for (int i = 0; i < 128; ++i) silent.emplace_back(channel, "StreamService/Subscribe", ann);
  ASSERT_TRUE(Eventually([&] { return Metric("open_calls") == 128; }));
  EXPECT_THAT(Call("StreamService/Subscribe", ann, start), Fails(kResourceExhausted, "128 calls open"));
  const Stream honest = Join("bob").value();
  EXPECT_EQ(Metric("subscribers"), 1);
  EXPECT_THAT(silent.front().Finish(), Fails(kDeadlineExceeded, "first message"));
}

TEST_P(StreamAbuse, AViewerHasOnlyItsPartOfTheSeatsInAllWorlds) {
  Start({.subscribers = 8});
  ASSERT_THAT(control.CreateWorld("w2"), IsOk());
  const std::array own = {Join("ann").value(), Join("ann", "w2").value()};
  EXPECT_THAT(Join("ann", "w2"), Fails(kResourceExhausted, "at most 2 streams of this server"));
  EXPECT_THAT(Join("bob"), IsOk());
}

TEST_P(StreamAbuse, AViewersListsAndMessagesAreLimited) {
  Start();
  std::vector<CharacterId> ids(100'001);
  std::iota(ids.begin(), ids.end(), 1);
  EXPECT_THAT(SubscribeOver(transport(), *server, {.world = "w", .interest = {ids}, .credentials = {ann}}),
              Fails(kResourceExhausted, "at most 100000 characters"));

  const std::unique_ptr<RawStream> chatty = Open(ann, {start});
  for (int i = 0; i < 50'000 && chatty->Write({"\x10\0", 2}); ++i) continue;
  EXPECT_THAT(chatty->Finish(), Fails(kResourceExhausted, "1000 messages"));

  Stream eager = Join("bob").value();
  for (int i = 0; i < 100'000; ++i) eager.SetInterest({.radius = 1, .centre = {{100 + i, 0, 0}}});
  eager.SetInterest({});
  EXPECT_TRUE(
      Eventually([&] { return eager.WaitForTick(control.Step("w").value()).value()->characters().size() == 1; }));
}

TEST_F(Abuse, AViewersDownloadsTogetherKeepToItsRateLimit) {
  constexpr double kBytesASecond = 400'000;
  Start({.viewer_download_bytes_a_second = kBytesASecond});
  v1::DownloadRequest request;
  request.mutable_meshes()->Resize(75, StreamTestCatalog()->Find("main").value()->rig->info.id);
  const auto began = std::chrono::steady_clock::now();
  std::deque<RawCall> calls;
  for (int i = 0; i < 2; ++i)
    calls.emplace_back(RawCall::Connect(server->address()), "StreamService/Download", ann)
        .Write(request.SerializeAsString());
  for (RawCall& call : calls) EXPECT_THAT(call.Finish(), IsOk());
  // A file counts as 8 KiB at least, and two seconds' worth may come at once.
  EXPECT_GE(std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count(),
            150 * 8192 / kBytesASecond - 2);
}

// None of these messages can be parsed, so a refusal that came after parsing would have other words.
TEST_P(StreamAbuse, AViewersMessageIsMeasuredAndChargedBeforeItIsParsed) {
  Start();
  const auto send = [&](size_t bytes) { return Open(ann, {start, std::string(bytes, '\xff')})->Finish(); };
  EXPECT_THAT(send(size_t{1} << 20), Fails(kInvalidArgument, "not a SubscribeRequest"));
  EXPECT_THAT(send((size_t{1} << 20) + 1), Fails(kResourceExhausted, "a viewer's message has at most 1048576 bytes"));
  EXPECT_TRUE(
      Eventually([&] { return testing::Value(send(size_t{1} << 20), Fails(kResourceExhausted, "1000 messages")); }));
}

TEST_P(StreamAbuse, DownloadsWithinAViewersStreamsTogetherKeepToItsRateLimit) {
  constexpr double kBytesASecond = 400'000;
  Start({.viewer_download_bytes_a_second = kBytesASecond});
  v1::SubscribeRequest request;
  request.mutable_download()->mutable_meshes()->Resize(75, StreamTestCatalog()->Find("main").value()->rig->info.id);
  const auto began = std::chrono::steady_clock::now();
  const std::array streams = {Open(ann, {start, request.SerializeAsString()}),
                              Open(ann, {start, request.SerializeAsString()})};
  for (const std::unique_ptr<RawStream>& stream : streams) {
    for (const v1::FileChunk& file : ReadFiles(*stream, 75)) ASSERT_FALSE(file.has_error());
  }
  EXPECT_GE(std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count(),
            150 * 8192 / kBytesASecond - 2);

  request.mutable_download()->mutable_meshes()->Resize(65'537, 1);
  EXPECT_THAT(Open(ann, {start, request.SerializeAsString()})->Finish(), Fails(kResourceExhausted, "65536 files"));
}

// The viewer acknowledges each tick unseen. That works until the server stops making frames that it cannot write.
TEST_P(StreamAbuse, FramesDoNotPileUpForAViewerThatAcknowledgesAndNeverReads) {
  constexpr double kMostBytes = 40e6;  // This leaves room for the buffers of both ends of the connection.
  Start();
  ASSERT_THAT(control.Step("w", {.spawns = std::vector<NewCharacter>(300, {"main"})}), IsOk());
  Stream honest = Join("bob").value();
  const std::unique_ptr<RawStream> deaf = Open(ann, {start});
  ASSERT_TRUE(deaf->Read());

  v1::SubscribeRequest acknowledgement;
  const auto has_both = [&] { return control.ListWorlds().value().front().subscribers == 2; };
  ASSERT_TRUE(Eventually(has_both));
  while (has_both() && Metric("frame_bytes_total") < kMostBytes) {
    acknowledgement.set_acknowledge(control.Step("w").value());
    ASSERT_THAT(honest.WaitForTick(acknowledgement.acknowledge()), IsOk());
    deaf->Write(acknowledgement.SerializeAsString());
  }
  ASSERT_LT(Metric("frame_bytes_total"), kMostBytes);
  EXPECT_THAT(deaf->Finish(), Fails(kInvalidArgument, "has not been sent"));
  EXPECT_EQ(honest.statistics().reconnections, 0);
}

TEST_P(TcpAbuse, ARelayedStreamHasTheLimitsOfItsViewer) {
  Start({.subscribers = 8, .viewer_calls_a_second = 1000});
  const auto relayed = [](const std::string& name) {
    v1::SubscribeRequest request;
    request.mutable_start()->set_world("w");
    request.mutable_start()->set_name(name);
    request.mutable_start()->mutable_relay()->set_id(1);
    return request.SerializeAsString();
  };
  EXPECT_THAT(Open(game, {relayed("")})->Finish(), Fails(kInvalidArgument, "needs a subscriber's name"));
  EXPECT_THAT(Open(ann, {relayed("bob")})->Finish(), Fails(kPermissionDenied, "only as 'ann'"));
  const std::string large((size_t{1} << 20) + 1, '\xff');
  EXPECT_THAT(Open(game, {start, large})->Finish(), Fails(kInvalidArgument, "not a SubscribeRequest"));
  EXPECT_THAT(Open(game, {relayed("cy"), large})->Finish(), Fails(kResourceExhausted, "a viewer's message"));

  const Stream direct = Join("bob").value();
  const std::unique_ptr<RawStream> second = Open(game, {relayed("bob")});
  ASSERT_TRUE(second->Read());
  EXPECT_THAT(Open(game, {relayed("bob")})->Finish(), Fails(kResourceExhausted, "at most 2 streams"));
  ASSERT_THAT(control.Eject("w", "bob", "cheating"), IsOk());
  EXPECT_THAT(second->Finish(), Fails(kPermissionDenied, "ejected: cheating"));
}

TEST_P(StreamAbuse, StreamsAreCountedAndLeaveNothingBehindHoweverTheyEnd) {
  Start();
  std::optional<Stream> leaving = Join("bob").value();
  Stream ejected = Join("cy").value();
  ASSERT_TRUE(Eventually([&] { return Metric("subscribers") == 2 && Metric("open_calls") == 2; }));
  EXPECT_EQ(Metric("frames_total"), 2);

  leaving.reset();
  ASSERT_THAT(control.Eject("w", "cy"), IsOk());
  EXPECT_THAT(Open("forged", {start})->Finish(), Fails(kUnauthenticated, ""));
  EXPECT_THAT(Open(ann, {start, start})->Finish(), Fails(kInvalidArgument, ""));

  EXPECT_TRUE(Eventually([&] { return Metric("subscribers") == 0 && Metric("open_calls") == 0; }));
  for (const std::string code : {"PERMISSION_DENIED", "UNAUTHENTICATED", "INVALID_ARGUMENT"})
    EXPECT_EQ(Metric(R"(calls_total{code=")" + code + R"(",method="Subscribe"})"), 1) << code;
  // A gRPC connection outlives its calls, but the others go with their streams, which leaves only the controller's.
  if (transport() == StreamTransport::kGrpc) return;
  EXPECT_TRUE(Eventually([&] { return Metric("connections") == 1; }));
}

TEST_P(StreamAbuse, NoClientHoldsUpAServerThatStops) {
  Start();
  const Stream honest = Join("bob").value();
  const std::unique_ptr<RawStream> deaf = Open(ann, {start});
  const std::unique_ptr<RawStream> silent = Open(ann, {});
  const RawSocket connected(StreamAddressOf(*server, FirstTransportOf(transport())));
  ASSERT_TRUE(Eventually([&] { return Metric("subscribers") == 2 && Metric("open_calls") == 3; }));

  const auto began = std::chrono::steady_clock::now();
  EXPECT_THAT(server->Stop(), IsOk());
  // Waiting for any of these clients would take the 10 s of a deadline.
  EXPECT_LT(std::chrono::steady_clock::now() - began, std::chrono::seconds(8));
  // Over UDP, the refusal of this message overtakes the server's last words, which must still be read.
  if (transport() == StreamTransport::kUdp) deaf->Write({"\x10\0", 2});
  EXPECT_THAT(deaf->Finish(), Fails(kUnavailable, "shutting down"));
  EXPECT_THAT(silent->Finish(), Not(IsOk()));
  EXPECT_TRUE(Eventually([&] { return connected.IsClosed() && !honest.statistics().is_connected; }));
  EXPECT_THAT(honest.status(), IsOk());
}

TEST(UnencryptedTokens, GoBeyondLoopbackOnlyByChoice) {
  // No call is made to these addresses, since each is refused first.
  for (const std::string address : {"game.example.invalid:7420", "127.0.0.1.example.invalid:7420",
                                    "[::ffff:192.0.2.1]:1", "[::2]:1", "ipv4:127.0.0.1:1,192.0.2.1:1"}) {
    const auto is_refused = Fails(kFailedPrecondition, "unencrypted");
    EXPECT_THAT(ControlClient(address, {{"secret"}}).ListWorlds(), is_refused);
    const ControlClient later(address);
    later.SetToken("secret");
    EXPECT_THAT(later.ListWorlds(), is_refused);
    EXPECT_THAT(internal::Headers::Of("w", address, {"secret"}), is_refused);
    EXPECT_THAT(internal::Headers::Of("w", address, {.token = "secret", .insecure = true}), IsOk());
    EXPECT_THAT(internal::Headers::Of("w", address, {.token = "secret", .tls = true}), IsOk());
  }
  for (const std::string address : {"localhost:1", "127.9.9.9:1", "[::1]:1", "[0:0:0:0:0:0:0:1]:1",
                                    "[::ffff:127.0.0.1]:1", "0.0.0.0:1", "dns:///localhost:1", "unix:/run/x"})
    EXPECT_THAT(internal::Headers::Of("w", address, {"secret"}), IsOk()) << address;
}

}  // namespace
}  // namespace posecast::test
