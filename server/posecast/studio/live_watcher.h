// The studio's connection to a running server, for the Live tab.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "posecast/client/control.h"
#include "posecast/client/stream.h"
#include "posecast/studio/display_frame.h"

namespace posecast::studio {

// Watches one character on a running server, and changes nothing there. Only one thread may use it at a time.
class LiveWatcher {
 public:
  static constexpr uint32_t kMaxListed = 1000;

  // Identifies a character that the user can pick.
  struct ListedCharacter {
    CharacterId id;
    Facts facts;
  };

  LiveWatcher(const std::string& address, const Credentials& credentials)
      : address_(address), credentials_(credentials), control_(address, {credentials, /*retry_seconds=*/0}) {}

  absl::StatusOr<std::vector<WorldInfo>> ListWorlds() const { return control_.ListWorlds(); }
  // Lists the characters that are nearest to the world's origin, up to kMaxListed of them.
  absl::StatusOr<std::vector<ListedCharacter>> ListCharacters(const std::string& world) const;

  // Subscribes to `character` in `world`, replacing any character that was being watched.
  absl::Status Watch(const std::string& world, CharacterId character);
  // Returns the watched character as of the server's newest tick, with its recent events and path.
  absl::StatusOr<DisplayFrame> ReadFrame();
  // Returns the rig that the character had in the last frame that was read.
  const RigInfo& rig() const { return rig_; }
  // Downloads the mesh of rig() from the server.
  absl::StatusOr<Mesh> FetchMesh() const;

 private:
  // Opens a stream of a world's characters, under the subscriber name "studio".
  absl::StatusOr<Stream> Open(const std::string& world, const Interest& interest) const;

  std::string address_;
  Credentials credentials_;
  ControlClient control_;

  std::string world_;
  CharacterId character_ = 0;
  std::optional<Stream> stream_;  // The stream of the watched character. It is empty until Watch succeeds.
  RigInfo rig_;
  DisplayFrame frame_;  // The last frame, in which the events and the path build up.
};

}  // namespace posecast::studio
