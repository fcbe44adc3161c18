#pragma once

#include <optional>
#include <string>
#include <vector>

#include "posecast/client/control.h"
#include "posecast/client/stream.h"
#include "posecast/studio/shot.h"

namespace posecast::studio {

// Watches one character of a running server, and changes nothing there.
class Lookout {
 public:
  static constexpr uint32_t kMostListed = 1000;

  struct Listed {
    CharacterId id;
    Facts facts;
  };

  Lookout(const std::string& address, const Credentials& credentials)
      : address_(address), credentials_(credentials), control_(address, {credentials, /*retry_seconds=*/0}) {}

  absl::StatusOr<std::vector<WorldInfo>> ListWorlds() const { return control_.ListWorlds(); }
  // The nearest to the origin.
  absl::StatusOr<std::vector<Listed>> ListCharacters(const std::string& world) const;

  absl::Status Watch(const std::string& world, CharacterId character);
  // As of the newest tick.
  absl::StatusOr<Shot> Look();
  // As of the last look.
  const RigInfo& rig() const { return rig_; }
  absl::StatusOr<Mesh> FetchMesh() const;

 private:
  absl::StatusOr<Stream> Open(const std::string& world, const Interest& interest) const;

  std::string address_;
  Credentials credentials_;
  ControlClient control_;

  std::string world_;
  CharacterId character_ = 0;
  std::optional<Stream> stream_;
  RigInfo rig_;
  Shot shot_;
};

}  // namespace posecast::studio
