#include "posecast/graph/nodes/procedural/procedural.h"

#include <fmt/format.h>

#include "posecast/base/assert.h"
#include "posecast/diagnostics/names.h"

namespace posecast::graph {

Procedural::Limb Procedural::FindLimb(const std::string& upper, const std::string& middle, const std::string& end,
                                      const NodeCompiler& compiler) {
  const Skeleton& skeleton = compiler.rig().skeleton();
  const auto above = [&](std::string_view key, const std::string& name,
                         std::optional<int> below) -> std::optional<int> {
    if (!below) return std::nullopt;
    const std::optional<int> joint = name.empty() ? skeleton[*below].parent : compiler.FindJoint(key, name);
    if (joint == kNoJoint) {
      compiler.Error(compiler["joint"], fmt::format("joint {} has not two joints above it", Quoted(end)));
    } else if (joint && !skeleton.IsAbove(*joint, *below)) {
      compiler.Error(compiler[key],
                     fmt::format("joint {} is not above {}", Quoted(name), Quoted(skeleton[*below].name)));
    } else {
      return joint;
    }
    return std::nullopt;
  };
  const std::optional<int> last = compiler.FindJoint("joint", end);
  const std::optional<int> second = above("middle", middle, last);
  const std::optional<int> first = above("upper", upper, second);
  if (!first || !second || !last) return {};
  return {static_cast<uint16_t>(*first), static_cast<uint16_t>(*second), static_cast<uint16_t>(*last)};
}

void Procedural::WriteForLimb(RecipeWriter recipe, Operation::Kind kind, double value, const Limb& limb) {
  POSECAST_ASSERT(recipe.operations().size() >= 3 && recipe.operations().back().kind == Operation::Kind::kArgument);
  recipe.operations().end()[-2].index = limb.upper;
  recipe.operations().end()[-1].index = limb.middle;
  recipe.Write(kind, value, limb.end);
}

}  // namespace posecast::graph
