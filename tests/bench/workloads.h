#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "harness/hero.h"
#include "posecast/demo/cast.h"
#include "posecast/world/world.h"

namespace posecast::bench {

inline constexpr double kTickRate = 30;

// A walk and a run blended, under a looping upper-body layer. Each character has its own phase and weights.
absl::StatusOr<World> MakeCrowd(const std::filesystem::path& rig, int characters);

// The same, with three clips chosen at random for each character.
absl::StatusOr<World> MakeMixedCrowd(const std::filesystem::path& rig, int characters);
// As many worlds as MakeCrowd's, of one catalog.
absl::StatusOr<std::vector<World>> MakeCrowds(const std::filesystem::path& rig, int worlds, int characters);

// A character for each of the rig's clips, playing it in a loop.
absl::StatusOr<World> MakeGallery(const std::filesystem::path& rig);

// The graph in that file, or without one the mannequin's.
absl::StatusOr<demo::Cast> LoadHero(const std::filesystem::path& graph);

using test::Hero;
using test::Troupe;

// A model of that many joints, in limbs of six that all move in each of its clips.
std::string GenerateModel(int joints);

}  // namespace posecast::bench
