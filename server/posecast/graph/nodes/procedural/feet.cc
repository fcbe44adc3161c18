// The feet node, which plants a character's feet on uneven ground.
#include <algorithm>
#include <optional>
#include <vector>

#include <fmt/format.h>

#include "posecast/graph/nodes/kinds.h"
#include "posecast/graph/nodes/procedural/procedural.h"
#include "posecast/rig/references.h"

namespace posecast::graph {
namespace {

// Raises each foot by the height of the ground under it, so that the foot keeps the lift that the animation gives it.
// The hips move by as much as the lowest foot, so that no leg has to stretch.
class Feet final : public Procedural {
 public:
  Feet(const v1::FeetNode& message, const NodeCompiler& compiler)
      : Procedural(message, compiler),
        in_world_(message.space() == v1::SPACE_WORLD),
        max_height_(compiler.Setting("max_height", message.has_max_height(), message.max_height(), 0.5)) {
    if (message.space() == v1::SPACE_JOINT)
      compiler.Error(compiler["space"], "heights are in 'character' or 'world' space");
    const std::optional<int> hips = compiler.FindJoint("hips", message.hips());
    hips_ = static_cast<uint16_t>(hips.value_or(0));
    if (message.feet().empty() || message.feet_size() > kMaxChain) {
      compiler.Error(compiler["feet"], fmt::format("this node needs 1 to {} 'feet'", kMaxChain));
      return;
    }
    for (int i = 0; i < message.feet_size(); ++i) {
      const v1::FeetNode::Foot& foot = message.feet(i);
      const NodeCompiler part = compiler.Part("feet", i, foot.joint());
      Foot& added = feet_.emplace_back(Foot{FindLimb(foot.upper(), foot.middle(), foot.joint(), part),
                                            part.Number("height", foot.has_height(), foot.height(), {}),
                                            part.Number("weight", foot.has_weight(), foot.weight(), 1),
                                            part.AddField<Ground>("ground", &Ground::IsValid)});
      if (foot.has_normal()) added.normal = part.Typed("normal", ParameterType::kVector, true, foot.normal());
      if (hips && added.leg.end != 0) part.CheckBelow("joint", added.leg.end, *hips);
    }
  }

 private:
  // The ground under one foot, as the expressions last gave it. This is a field of the character's state.
  struct Ground {
    glm::dvec3 up;  // The ground's unit normal.
    double height;
    double weight;

    bool IsValid() const { return std::abs(height) <= kMaxDistance && kAnyWeight(weight); }
  };

  // One leg, with the expressions that describe the ground under its foot.
  struct Foot {
    Limb leg;
    Expression height;
    Expression weight;
    Field<Ground> ground;
    std::optional<Expression> normal;
  };

  static constexpr glm::dvec3 kUpward{0, 1, 0};  // The normal of flat ground.

  void Read(Context& context) const override {
    for (const Foot& foot : feet_) {
      const glm::dvec3 up = foot.normal ? Vector(*foot.normal, context) : kUpward;
      // No foot stands on a wall or a ceiling. Such a normal means level ground, as does the zero of a vector that is
      // not set.
      context[foot.ground] = {up.y > 1e-6 ? glm::normalize(up) : kUpward,
                              Bounded(Number(foot.height, context), -kMaxDistance, kMaxDistance),
                              Bounded(Number(foot.weight, context), 0, 1)};
    }
  }

  // Returns how far to raise the foot, in metres at the rig's own size. A world-space height is converted to character
  // space here and not in Read, because the character has moved since its expressions were read.
  double Lift(const Context& context, const Foot& foot) const {
    const Ground& ground = context[foot.ground];
    return ground.weight *
           std::clamp((ground.height - (in_world_ ? context.placement().position.y : 0)) / context.scale(),
                      -max_height_, max_height_);
  }

  void WriteChange(const Context& context, RecipeWriter recipe, double weight) const override {
    double lowest = max_height_;
    for (const Foot& foot : feet_) lowest = std::min(lowest, Lift(context, foot));
    if (lowest != 0) {
      recipe.Arguments({0, lowest, 0}, Operation::kInModelSpace);
      recipe.Write(Operation::Kind::kTranslate, weight, hips_);
    }
    for (const Foot& foot : feet_) {
      const Ground& ground = context[foot.ground];
      const double lift = weight * (Lift(context, foot) - lowest);
      if (lift == 0 && ground.up == kUpward) continue;
      const glm::dvec3 up = glm::mix(kUpward, ground.up, weight * ground.weight);
      recipe.Arguments(in_world_ && foot.normal ? glm::conjugate(context.placement().rotation) * up : up);
      WriteForLimb(recipe, Operation::Kind::kPlaceFoot, lift, foot.leg);
    }
  }

  std::vector<Foot> feet_;
  uint16_t hips_ = 0;
  bool in_world_;      // Whether heights and normals are in world space, rather than character space.
  double max_height_;  // The furthest that a foot is raised or lowered, in metres.
};

}  // namespace

NodePointer CompileNode(const v1::FeetNode& message, const NodeCompiler& compiler) {
  return std::make_unique<Feet>(message, compiler);
}

}  // namespace posecast::graph
