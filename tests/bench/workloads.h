#pragma once

#include <filesystem>
#include <vector>

#include "harness/hero.h"
#include "posecast/demo/cast.h"
#include "posecast/world/world.h"

namespace posecast::bench {

inline constexpr double kTickRate = 30;

// A walk and a run blended, under a looping upper-body layer. Each character has its own phase and weights.
absl::StatusOr<World> MakeCrowd(const std::filesystem::path& rig, int characters);

// A character for each of the rig's clips, playing it in a loop.
absl::StatusOr<World> MakeGallery(const std::filesystem::path& rig);

// The graph in that file, or without one the mannequin's.
absl::StatusOr<demo::Cast> LoadHero(const std::filesystem::path& graph);

using test::Hero;

}  // namespace posecast::bench
