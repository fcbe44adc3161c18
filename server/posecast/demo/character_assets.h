// Loads the character that a demo, a benchmark or a test shows: the built-in mannequin, or a user's own.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "posecast/graph/catalog.h"

namespace posecast::demo {

// The assets from which to spawn one kind of character.
struct CharacterAssets {
  std::shared_ptr<const graph::Catalog> catalog;
  std::string graph;  // The name of the character's graph in the catalog.
  // A command that puts something in a character's hands, if the graph has a slot for that.
  std::optional<Attach> prop;
  std::string strafe;      // The parameter that makes the character go sideways, if one is known.
  std::string other_body;  // A variation of the graph that has another body type, if there is one.
};

// Says whether walks and runs that were made on the spot stay there, or are given root motion at the speed of their
// feet.
enum class GaitMotion : uint8_t { kAsAuthored, kTravelling };

// Returns the folder in which the build, or the installation, has put the mannequin's files.
std::filesystem::path MannequinFolder();

// Loads the mannequin. Returns nothing if there were errors, which are then in `diagnostics`.
std::optional<CharacterAssets> LoadMannequin(Diagnostics& diagnostics, GaitMotion motion = GaitMotion::kAsAuthored);

// Loads a user's character. A graph file is used as it is. A model or a rig gets a generated graph that can play any of
// its clips, and that walks and runs if the clips' names say which those are. Returns nothing after errors.
std::optional<CharacterAssets> LoadUsersCharacter(const std::filesystem::path& file, Diagnostics& diagnostics,
                                                  GaitMotion motion = GaitMotion::kAsAuthored);

}  // namespace posecast::demo
