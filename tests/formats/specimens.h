// One short match that uses every command, and a file of each stored format that comes of it. The folders beside this
// have those files as each version of the formats wrote them. Neither they nor the match may ever change.
#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "posecast/client/control.h"
#include "posecast/folder/graph_folder.h"
#include "posecast/world/world.h"

namespace posecast::test {

inline constexpr uint64_t kMatchTicks = 24;
inline constexpr uint64_t kSavedTick = 14;  // Of the snapshots.
enum StreamPart : uint8_t { kFramePart, kClipPart };

// A version's folder has the files that one release wrote. Only the first has the project that all are made from.
inline constexpr int kNewestSpecimens = 2;
std::filesystem::path SpecimenFolder(int version = 1);
std::string ReadSpecimen(const std::string& name, int version = 1);
// These throw after errors.
std::shared_ptr<GraphFolder> LoadSpecimen(const std::string& name = "project", int version = 1);
void OrThrow(const absl::Status& status);

WorldOptions MatchOptions();
World MatchWorld(std::shared_ptr<const graph::Catalog> catalog);
// Runs the world's next tick.
void PlayMatch(World& world);

void WriteSpecimens(const std::filesystem::path& folder);

}  // namespace posecast::test
