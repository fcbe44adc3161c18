#pragma once

#include <memory>
#include <string>

#include <absl/status/statusor.h>

#include "posecast/folder/graph_folder.h"
#include "posecast/graph/catalog.h"
#include "posecast/service/options.h"
#include "posecast/wire/interest.h"

namespace posecast {

class HostedWorld;
class World;

// A game's own world, as a server offers it. It is for the world's thread, and good for as long as the server.
class SharedWorld {
 public:
  // After every tick: sends its frames, and then answers the calls that wait.
  void Publish();
  // Only answers them, for a game that is not ticking.
  void Poll();
  size_t subscribers() const;
  // As ControlClient's.
  absl::Status SetView(const std::string& subscriber, const std::optional<ViewRule>& rule);
  absl::Status Eject(const std::string& subscriber, const std::string& reason = "");

 private:
  friend class Server;
  explicit SharedWorld(HostedWorld& hosted) : hosted_(&hosted) {}

  HostedWorld* hosted_;
};

// Serves the control and stream APIs, with gRPC's standard health and reflection services.
class Server {
 public:
  // With only a catalog, clients cannot add graphs.
  static absl::StatusOr<std::unique_ptr<Server>> Start(const std::shared_ptr<GraphFolder>& folder,
                                                       const ServerOptions& options);
  static absl::StatusOr<std::unique_ptr<Server>> Start(std::shared_ptr<const graph::Catalog> catalog,
                                                       const ServerOptions& options);
  // On loopback. Port 0 takes any that is free.
  static absl::StatusOr<std::unique_ptr<Server>> Start(std::shared_ptr<const graph::Catalog> catalog, int port);

  // Serves a world of the server's catalog that the caller owns and ticks. The server must end before the world does,
  // and on its thread.
  absl::StatusOr<SharedWorld> Share(const std::string& name, World& world);

  // Stops being ready, ends every stream with UNAVAILABLE, and saves its worlds. It fails with DATA_LOSS if a world
  // could not be saved. The destructor does this too, if it has not been done.
  absl::Status Stop();
  ~Server();

  // Such as "127.0.0.1:7420".
  const std::string& address() const { return address_; }
  // Empty if it serves no HTTP.
  std::string http_address() const;

 private:
  struct Parts;

  static absl::StatusOr<std::unique_ptr<Server>> Start(std::shared_ptr<const graph::Catalog> catalog,
                                                       std::shared_ptr<GraphFolder> folder,
                                                       const ServerOptions& options);
  explicit Server(std::unique_ptr<Parts> parts);

  std::unique_ptr<Parts> parts_;
  std::string address_;
};

}  // namespace posecast
