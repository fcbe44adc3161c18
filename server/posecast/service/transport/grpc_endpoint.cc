#include "posecast/service/transport/grpc_endpoint.h"

#include <algorithm>
#include <chrono>
#include <mutex>
#include <string>
#include <vector>

#include <grpcpp/ext/health_check_service_server_builder_option.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/impl/server_builder_option.h>
#include <grpcpp/impl/server_builder_plugin.h>
#include <spdlog/spdlog.h>

#include "posecast/base/assert.h"
#include "posecast/base/status_macros.h"

namespace posecast {
namespace {

// How long clients get to read the end of their streams, before they are cut off.
constexpr std::chrono::milliseconds kShutdownGrace{500};

// Initializes the gRPC library and registers its reflection service. Call it once per process.
void InitializeGrpc() {
  // This is never undone, since the library's own shutdown can wait ten seconds for a poller that has nothing to do.
  grpc_init();
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
}

// Removes gRPC's reflection service from one server.
class WithoutReflection final : public grpc::ServerBuilderOption {
 public:
  void UpdateArguments(grpc::ChannelArguments* /*arguments*/) override {}
  void UpdatePlugins(std::vector<std::unique_ptr<grpc::ServerBuilderPlugin>>* plugins) override {
    std::erase_if(*plugins, [](const auto& plugin) { return plugin->name() == "proto_server_reflection"; });
  }
};

// Sets gRPC's limits and keepalives, and switches off the features that an unauthenticated client could abuse.
void ConfigureBuilder(grpc::ServerBuilder& builder, const ServerOptions& options) {
  builder.SetMaxReceiveMessageSize(static_cast<int>(std::min<size_t>(options.limits.request_bytes, INT32_MAX)));
  // gRPC inflates a compressed request before it looks at the size.
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_GZIP, false);
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_DEFLATE, false);
  // Any further calls on one connection wait in the client.
  builder.AddChannelArgument(GRPC_ARG_MAX_CONCURRENT_STREAMS, 2048);
  // The server has its own health service, so gRPC's is left out even in a program that has switched it on.
  builder.SetOption(std::make_unique<grpc::HealthCheckServiceServerBuilderOption>(nullptr));
  // Without keepalive pings, a frozen client would stay connected for ever.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 10'000);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 20'000);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  // Clients may ping once a second. With gRPC's default, a client's own pings would end a quiet stream.
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 1000);
  // Without TLS, gRPC offers no way to check a token in front of its reflection service.
  if (!options.token_keys.empty() && options.tls.key.empty()) builder.SetOption(std::make_unique<WithoutReflection>());
}

}  // namespace

absl::Status GrpcEndpoint::Open(const ServerOptions& options, std::span<const std::unique_ptr<grpc::Service>> services,
                                grpc::CallbackGenericService& unknown_methods, MakeCredentials make_credentials) {
  POSECAST_ASSERT(!is_open());
  static std::once_flag initialized;
  std::call_once(initialized, InitializeGrpc);
  grpc::ServerBuilder builder;
  ConfigureBuilder(builder, options);
  POSECAST_ASSIGN(listener_, Listener::Open(options.listen));
  address_ = listener_->address();
  acceptor_ = builder.experimental().AddExternalConnectionAcceptor(
      grpc::ServerBuilder::experimental_type::ExternalConnectionType::FROM_FD, make_credentials());
  for (const std::unique_ptr<grpc::Service>& service : services) builder.RegisterService(service.get());
  builder.RegisterCallbackGenericService(&unknown_methods);
  server_ = builder.BuildAndStart();
  return is_open() ? absl::OkStatus() : absl::UnavailableError("gRPC did not start");
}

void GrpcEndpoint::StartAccepting() {
  POSECAST_ASSERT(is_open());
  listener_->Start({std::bind_front(&GrpcEndpoint::HandToGrpc, this, listener_->descriptor()),
                    [this] { return connections_.MakeRoom(); }});
}

void GrpcEndpoint::Close() {
  listener_.reset();
  if (is_open()) server_->Shutdown(std::chrono::system_clock::now() + kShutdownGrace);
}

void GrpcEndpoint::HandToGrpc(int listener_descriptor, Listener::Socket socket) {
  const std::string peer = PeerOf(socket);
  try {
    socket.native_non_blocking(true);
    socket.set_option(boost::asio::ip::tcp::no_delay(true));
    grpc::experimental::ExternalConnectionAcceptor::NewConnectionParameters connection;
    connection.listener_fd = listener_descriptor;
    connection.fd = socket.release();
    connections_.Add(connection.fd, peer);
    acceptor_->HandleNewConnection(&connection);
  } catch (const boost::system::system_error& error) {
    spdlog::debug("the connection from {} broke at once: {}", peer, error.what());
  }
}

}  // namespace posecast
