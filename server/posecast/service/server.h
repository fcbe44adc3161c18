#pragma once

#include <memory>
#include <string>

#include <absl/status/statusor.h>

#include "posecast/graph/catalog.h"
#include "posecast/service/graph_folder.h"

namespace posecast {

inline constexpr int kDefaultPort = 7420;

// Serves the control and stream APIs on loopback, with gRPC's standard health and reflection services.
class Server {
 public:
  // Port 0 takes any that is free. With only a catalog, clients cannot add graphs.
  static absl::StatusOr<std::unique_ptr<Server>> Start(const std::shared_ptr<GraphFolder>& folder, int port);
  static absl::StatusOr<std::unique_ptr<Server>> Start(std::shared_ptr<const graph::Catalog> catalog, int port);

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
