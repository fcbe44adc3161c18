// The Posecast server as a library.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include <absl/status/statusor.h>

#include "posecast/folder/graph_folder.h"
#include "posecast/service/options.h"
#include "posecast/wire/interest.h"
#include "posecast/wire/shot.h"

namespace posecast {

class HostedWorld;
class World;

// A handle with which a game serves a world that it owns and ticks. Server::Share() returns one. Use it only on the
// thread that ticks the world, and only while the server lives.
class SharedWorld {
 public:
  // Sends the last tick's frames to the subscribers, and then answers the calls that are waiting. Call this after every
  // tick.
  void Publish();
  // Does the first half of Publish(). A handler that Poll() runs may call this.
  void PublishOnly();
  // Answers the calls that are waiting. Call this now and then while the game is not ticking.
  void Poll();
  // Returns how many streams are subscribed to the world.
  size_t subscribers() const;
  // Sets what the subscribers named `subscriber` may see, or removes their rule if `rule` is empty. See
  // ControlClient::SetView.
  absl::Status SetView(const std::string& subscriber, const std::optional<ViewRule>& rule);
  // Ends the streams of `subscriber`, and bans its earlier tokens from this world. See ControlClient::Eject.
  absl::Status Eject(const std::string& subscriber, const std::string& reason = "");
  // Makes the world answer ControlReplay calls with `handler`, which Poll() and Publish() run.
  void SetReplayHandler(ReplayHandler handler);

 private:
  friend class Server;
  explicit SharedWorld(HostedWorld& hosted) : hosted_(&hosted) {}

  HostedWorld* hosted_;
};

// Serves the control and stream APIs, with gRPC's standard health and reflection services, on threads of its own.
class Server {
 public:
  // Restores any saved worlds, and starts to serve the folder's graphs and rigs.
  static absl::StatusOr<std::unique_ptr<Server>> Start(const std::shared_ptr<GraphFolder>& folder,
                                                       const ServerOptions& options);
  // Serves a fixed catalog, so clients can neither add graphs nor reload the assets.
  static absl::StatusOr<std::unique_ptr<Server>> Start(std::shared_ptr<const graph::Catalog> catalog,
                                                       const ServerOptions& options);
  // Serves a fixed catalog on loopback, with the default options. With port 0, the system chooses a free port.
  static absl::StatusOr<std::unique_ptr<Server>> Start(std::shared_ptr<const graph::Catalog> catalog, int port);

  // Serves a world that the caller owns and ticks. The world must use the server's catalog. The server must be stopped
  // before the world is destroyed, and on the thread that ticks the world.
  absl::StatusOr<SharedWorld> Share(const std::string& name, World& world);

  // Reports that the server is not ready, ends every stream with UNAVAILABLE, and saves the worlds. Fails with
  // DATA_LOSS if a world could not be saved. The destructor calls this too, if it has not been called.
  absl::Status Stop();
  ~Server();

  // Returns the address of the gRPC port, such as "127.0.0.1:7420".
  const std::string& address() const { return address_; }
  // Returns the address of the HTTP port, or an empty string if there is none.
  std::string http_address() const;
  // Returns the address of the WebSocket port, or an empty string if there is none.
  std::string websocket_address() const;
  // Returns the address of the UDP port, or an empty string if there is none.
  std::string udp_address() const;

 private:
  class Impl;

  // Implements the public overloads. `folder` is null for a fixed catalog.
  static absl::StatusOr<std::unique_ptr<Server>> Start(std::shared_ptr<const graph::Catalog> catalog,
                                                       std::shared_ptr<GraphFolder> folder,
                                                       const ServerOptions& options);
  explicit Server(std::unique_ptr<Impl> impl);

  std::unique_ptr<Impl> impl_;
  std::string address_;
};

}  // namespace posecast
