#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include <absl/status/statusor.h>

#include "posecast/folder/graph_folder.h"
#include "posecast/graph/catalog.h"
#include "posecast/wire/interest.h"

namespace posecast {

inline constexpr int kDefaultPort = 7420;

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

 private:
  friend class Server;
  explicit SharedWorld(HostedWorld& hosted) : hosted_(&hosted) {}

  HostedWorld* hosted_;
};

// Serves the control and stream APIs on loopback, with gRPC's standard health and reflection services.
class Server {
 public:
  // Port 0 takes any that is free. With only a catalog, clients cannot add graphs. With a `log_folder`, each world that
  // they
  // create is recorded there.
  static absl::StatusOr<std::unique_ptr<Server>> Start(const std::shared_ptr<GraphFolder>& folder, int port,
                                                       const std::filesystem::path& log_folder = {});
  static absl::StatusOr<std::unique_ptr<Server>> Start(std::shared_ptr<const graph::Catalog> catalog, int port);

  // Serves a world of the server's catalog that the caller owns and ticks. The server must end before the world does,
  // and on its thread.
  absl::StatusOr<SharedWorld> Share(const std::string& name, World& world);

  // Ends every stream with UNAVAILABLE, and takes about a second at most.
  ~Server();

  // Such as "127.0.0.1:7420".
  const std::string& address() const { return address_; }

 private:
  struct Parts;

  static absl::StatusOr<std::unique_ptr<Server>> Listen(std::unique_ptr<Parts> parts, int port);
  Server(std::unique_ptr<Parts> parts, std::string address);

  std::unique_ptr<Parts> parts_;
  std::string address_;
};

}  // namespace posecast
