// The fixtures of the tests in which a server faces clients that break the rules.
#pragma once

#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "posecast/client/control.h"
#include "posecast/service/server.h"
#include "posecast/v1/stream.pb.h"
#include "support/graphs/streams.h"
#include "support/matchers.h"
#include "support/servers/network.h"
#include "support/servers/raw_call.h"
#include "support/servers/raw_udp.h"
#include "support/servers/raw_websocket.h"
#include "support/servers/test_credentials.h"
#include "support/servers/transports.h"

namespace posecast::test {

// The server takes tokens without TLS on all its ports, and has the stepped world "w" with one character.
class GuardedServer : public testing::Test {
 protected:
  // Returns what carries the streams of Join() and Open().
  virtual StreamTransport transport() const { return StreamTransport::kGrpc; }

  void Start(ServerLimits limits = {.viewer_calls_a_second = 1000}) {
    options.limits = limits;
    server = Server::Start(catalog, options).value();
    channel = RawCall::Connect(server->address());
    control = ControlClient(server->address(), {{game}});
    ASSERT_THAT(control.CreateWorld("w", {.stepped = true}), IsOk());
    ASSERT_THAT(control.Step("w", {.spawns = {{"main"}}}), IsOk());
  }

  // Subscribes with the SDK, as the viewer `name`.
  absl::StatusOr<Stream> Join(const std::string& name, const std::string& world = "w") const {
    return SubscribeOver(transport(), *server,
                         {.world = world, .credentials = {keys.Token({Role::kViewer, {"*"}, name})}});
  }

  // Opens a stream without the SDK, and sends `messages` on it.
  std::unique_ptr<RawStream> Open(const std::string& token, const std::vector<std::string>& messages) const {
    std::unique_ptr<RawStream> stream;
    if (transport() == StreamTransport::kGrpc) {
      stream = std::make_unique<RawCall>(channel, "StreamService/Subscribe", token);
    } else if (transport() == StreamTransport::kUdp) {
      stream = std::make_unique<RawUdp>(server->udp_address(), token);
    } else {
      stream = std::make_unique<RawWebSocket>(server->websocket_address(), RawWebSocket::Options{.token = token});
    }
    for (const std::string& message : messages) stream->Write(message);
    return stream;
  }

  // Returns the stream's next response. Throws if the stream has ended.
  static v1::SubscribeResponse Next(RawStream& stream) {
    v1::SubscribeResponse response;
    const std::optional<std::string> message = stream.Read();
    if (!message) throw std::runtime_error("the stream has ended: " + stream.Finish().ToString());
    EXPECT_TRUE(response.ParseFromString(*message));
    return response;
  }

  // Reads and acknowledges a stream's first chunks until `count` files have come. Returns the last chunk of each.
  static std::vector<v1::FileChunk> ReadFiles(RawStream& stream, size_t count) {
    std::vector<v1::FileChunk> files;
    for (v1::SubscribeRequest acknowledgement; files.size() < count;) {
      const v1::SubscribeResponse response = Next(stream);
      if (response.chunks().empty()) continue;
      for (const v1::FileChunk& chunk : response.chunks()) {
        if (chunk.is_last()) files.push_back(chunk);
      }
      acknowledgement.set_acknowledge_chunks(acknowledgement.acknowledge_chunks() + 1);
      stream.Write(acknowledgement.SerializeAsString());
    }
    return files;
  }

  double Metric(const std::string& name) const { return MetricOf(server->http_address(), "posecast_" + name); }

  const TestCredentials keys;
  const std::string game = keys.Token({Role::kController, {"w*"}});
  const std::string ann = keys.Token({Role::kViewer, {"*"}, "ann"});
  const std::string start = "\x0a\x03\x0a\x01w";  // The request that subscribes to "w".
  std::shared_ptr<const graph::Catalog> catalog = StreamTestCatalog();
  ServerOptions options{.listen = {.port = 0},
                        .token_keys = {keys.path() / "token.secret"},
                        .http = Address{.port = 0},
                        .websocket = Address{.port = 0},
                        .udp = Address{.port = 0}};
  std::unique_ptr<Server> server;
  std::shared_ptr<grpc::Channel> channel;
  ControlClient control{"127.0.0.1:0"};
};

// A GuardedServer whose tests run over each transport.
class GuardedStreams : public GuardedServer, public testing::WithParamInterface<StreamTransport> {
 protected:
  StreamTransport transport() const override { return GetParam(); }
};

}  // namespace posecast::test
