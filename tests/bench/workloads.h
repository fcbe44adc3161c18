// The worlds and models that the benchmarks run.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "harness/hero.h"
#include "posecast/demo/character_assets.h"
#include "posecast/world/world.h"

namespace posecast::bench {

inline constexpr double kTickRate = 30;

// Returns a world in which each character blends a walk and a run, under a looping upper-body layer, with its own phase
// and weights.
absl::StatusOr<World> MakeCrowd(const std::filesystem::path& rig, int characters);

// Returns a like world, in which each character has three clips chosen at random.
absl::StatusOr<World> MakeMixedCrowd(const std::filesystem::path& rig, int characters);
// Returns several worlds like MakeCrowd's, which share one catalog.
absl::StatusOr<std::vector<World>> MakeCrowds(const std::filesystem::path& rig, int worlds, int characters);

// Returns a world with one character for each of the rig's clips, which plays it in a loop.
absl::StatusOr<World> MakeOneCharacterPerClip(const std::filesystem::path& rig);

// Loads the hero's graph from that file, or the mannequin's if the path is empty.
absl::StatusOr<demo::CharacterAssets> LoadHero(const std::filesystem::path& graph);

// Returns a binary glTF file with that many joints, in limbs of six. Every joint moves in each of its clips.
std::string GenerateModel(int joints);

}  // namespace posecast::bench
