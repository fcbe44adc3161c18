#include "posecast/service/server.h"

#include <chrono>
#include <mutex>
#include <utility>

#include <fmt/core.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>

#include "grpc/health/v1/health.pb.h"
#include "posecast/service/services.h"
#include "posecast/wire/internal/try.h"

namespace posecast {
namespace {

constexpr int kMaxRequestBytes = 64 << 20;
// How long clients get to read the end of their streams, before they are cut off.
constexpr std::chrono::milliseconds kShutdownGrace{500};

void PrepareGrpc() {
  // This is never undone, since the library's own shutdown can wait ten seconds for a poller that has nothing to do.
  grpc_init();
  grpc::EnableDefaultHealthCheckService(true);
  grpc::health::v1::HealthCheckRequest::descriptor();  // Links it in, for reflection to find.
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
}

void Configure(grpc::ServerBuilder& builder) {
  builder.SetMaxReceiveMessageSize(kMaxRequestBytes);
  // Otherwise a second server would silently share the port.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  // Otherwise a frozen client would stay for ever.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 10'000);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 20'000);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  // Otherwise a client's own pings would end a quiet stream.
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 1000);
}

}  // namespace

struct Server::Parts {
  Parts(std::shared_ptr<const graph::Catalog> catalog, std::shared_ptr<GraphFolder> folder,
        const std::filesystem::path& log_folder = {})
      : worlds(std::move(catalog), log_folder), control(MakeControlService(worlds, std::move(folder))) {}

  Worlds worlds;
  TaskThread sender;
  std::unique_ptr<grpc::Service> control;
  std::unique_ptr<grpc::Service> stream = MakeStreamService(worlds, sender);
  std::unique_ptr<grpc::Server> server;
};

absl::StatusOr<std::unique_ptr<Server>> Server::Start(std::shared_ptr<const graph::Catalog> catalog, int port) {
  return Listen(std::make_unique<Parts>(std::move(catalog), nullptr), port);
}

absl::StatusOr<std::unique_ptr<Server>> Server::Start(const std::shared_ptr<GraphFolder>& folder, int port,
                                                      const std::filesystem::path& log_folder) {
  std::error_code error;
  if (!log_folder.empty()) std::filesystem::create_directories(log_folder, error);
  if (error)
    return absl::FailedPreconditionError(fmt::format("cannot record in {}: {}", log_folder.string(), error.message()));
  return Listen(std::make_unique<Parts>(folder->catalog(), folder, log_folder), port);
}

absl::StatusOr<SharedWorld> Server::Share(const std::string& name, World& world) {
  POSECAST_ASSIGN(const std::shared_ptr<HostedWorld> hosted, parts_->worlds.Borrow(name, world));
  return SharedWorld(*hosted);
}

void SharedWorld::Publish() {
  hosted_->Publish();
  Poll();
}

size_t SharedWorld::subscribers() const { return hosted_->broadcast().size(); }

void SharedWorld::Poll() { hosted_->RunTasks(); }

absl::Status SharedWorld::SetView(const std::string& subscriber, const std::optional<ViewRule>& rule) {
  return hosted_->broadcast().SetRule(subscriber, rule);
}

absl::StatusOr<std::unique_ptr<Server>> Server::Listen(std::unique_ptr<Parts> parts, int port) {
  static std::once_flag prepared;
  std::call_once(prepared, PrepareGrpc);

  grpc::ServerBuilder builder;
  Configure(builder);
  int bound_port = 0;
  builder.AddListeningPort(fmt::format("127.0.0.1:{}", port), grpc::InsecureServerCredentials(), &bound_port);
  builder.RegisterService(parts->control.get());
  builder.RegisterService(parts->stream.get());
  parts->server = builder.BuildAndStart();
  if (parts->server == nullptr) {
    return absl::UnavailableError(
        fmt::format("cannot listen on 127.0.0.1:{}; is another server using that port?", port));
  }
  for (const char* service : {"posecast.v1.ControlService", "posecast.v1.StreamService"}) {
    parts->server->GetHealthCheckService()->SetServingStatus(service, true);
  }
  return std::unique_ptr<Server>(new Server(std::move(parts), fmt::format("127.0.0.1:{}", bound_port)));
}

Server::Server(std::unique_ptr<Parts> parts, std::string address)
    : parts_(std::move(parts)), address_(std::move(address)) {}

Server::~Server() {
  parts_->server->GetHealthCheckService()->Shutdown();
  parts_->worlds.ShutDown();
  parts_->server->Shutdown(std::chrono::system_clock::now() + kShutdownGrace);
}

}  // namespace posecast
