// The demo's character, for the tests of the player.
#pragma once

#include "harness/worlds.h"
#include "posecast/demo/character_assets.h"

namespace posecast::test {

inline std::shared_ptr<const graph::Catalog> MannequinCatalog() {
  Diagnostics diagnostics;
  static const auto catalog = demo::LoadMannequin(diagnostics).value_or(demo::CharacterAssets()).catalog;
  return catalog;
}

}  // namespace posecast::test
