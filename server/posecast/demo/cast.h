#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "posecast/graph/catalog.h"

namespace posecast::demo {

// What a demo's characters are made of.
struct Cast {
  std::shared_ptr<const graph::Catalog> catalog;
  std::string graph;
  std::optional<Attach> prop;  // Some of them get it.
};

// Where the build, or the installation, has put the mannequin.
std::filesystem::path MannequinFolder();

// Nothing after errors.
std::optional<Cast> LoadMannequin(Diagnostics& diagnostics);

// A graph file as it is; or a model or rig, with a graph made for it that plays any of its clips, and walks and runs
// if their names say which those are.
std::optional<Cast> LoadUsersCharacter(const std::filesystem::path& file, Diagnostics& diagnostics);

}  // namespace posecast::demo
