// The server's gRPC port.
#pragma once

#include <memory>
#include <span>

#include <absl/functional/function_ref.h>
#include <grpcpp/generic/async_generic_service.h>
#include <grpcpp/grpcpp.h>

#include "posecast/service/options.h"
#include "posecast/service/transport/connection_tracker.h"
#include "posecast/service/transport/listener.h"

namespace posecast {

// Configures and runs a grpc::Server. It accepts the connections itself and hands them to gRPC, so that the
// ConnectionTracker can watch their sockets. One thread at a time may use it.
class GrpcEndpoint {
 public:
  using MakeCredentials = absl::FunctionRef<std::shared_ptr<grpc::ServerCredentials>()>;

  explicit GrpcEndpoint(ConnectionTracker& connections) : connections_(connections) {}

  // Binds the port and starts gRPC with the services, which must outlive this object. `make_credentials` is called
  // once gRPC's library has been initialized.
  absl::Status Open(const ServerOptions& options, std::span<const std::unique_ptr<grpc::Service>> services,
                    grpc::CallbackGenericService& unknown_methods, MakeCredentials make_credentials);
  // Begins to accept connections. Open() must have succeeded.
  void StartAccepting();
  // Stops accepting connections, gives clients half a second to read the ends of their streams, and then cuts them off.
  void Close();

  // Returns whether Open() has succeeded.
  bool is_open() const { return server_ != nullptr; }
  // Returns the address that Open() bound, with the port that the system chose if the options gave port 0.
  const Address& address() const { return address_; }

 private:
  // Gives gRPC a connection that has been accepted. This runs on the listener's thread. Current releases of gRPC drop
  // a connection that comes without the descriptor of a listening socket.
  void HandToGrpc(int listener_descriptor, Listener::Socket socket);

  ConnectionTracker& connections_;
  std::unique_ptr<grpc::Server> server_;
  std::unique_ptr<grpc::experimental::ExternalConnectionAcceptor> acceptor_;
  std::unique_ptr<Listener> listener_;
  Address address_;
};

}  // namespace posecast
