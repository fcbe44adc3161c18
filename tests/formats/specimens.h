// One short match that uses every command, and the specimens: a file of each stored format that comes from that match.
// The numbered folders beside this file hold the specimens as each version of the formats wrote them. Neither they nor
// the match may ever change.
#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "posecast/client/control.h"
#include "posecast/folder/graph_folder.h"
#include "posecast/world/world.h"

namespace posecast::test {

inline constexpr uint64_t kMatchTicks = 24;
inline constexpr uint64_t kSavedTick = 14;  // The tick at which the snapshots were saved.
// The kinds of Part in a stored stream.
enum StreamPart : uint8_t { kFramePart, kClipPart };

// The number of the newest folder of specimens. Only folder 1 has the project from which all of them are made.
inline constexpr int kNewestSpecimens = 2;
std::filesystem::path SpecimenFolder(int version = 1);
// Returns the bytes of a file in that version's folder.
std::string ReadSpecimen(const std::string& name, int version = 1);
// Loads the project, or a pack, from that version's folder. Throws after errors.
std::shared_ptr<GraphFolder> LoadSpecimen(const std::string& name = "project", int version = 1);
// Throws if the status is an error.
void OrThrow(const absl::Status& status);

// Return the options of the match's world, and a new world with those options and physics.
WorldOptions MatchOptions();
World MatchWorld(std::shared_ptr<const graph::Catalog> catalog);
// Gives the world the match's input for its next tick, and runs that tick.
void PlayMatch(World& world);

// Plays the match, and writes this release's specimens into the folder.
void WriteSpecimens(const std::filesystem::path& folder);

class StreamedWorld;
class TestSubscriber;

// Returns the frames that `watcher` has been sent, with the clips that a client would download for them, as parts.
std::string StreamOf(const StreamedWorld& venue, const TestSubscriber& watcher);

}  // namespace posecast::test
