#include "posecast/graph/nodes/procedural/point_input.h"

#include "posecast/rig/references.h"

namespace posecast::graph {

PointInput::PointInput(std::string_view key, bool has, const std::string& text, const NodeCompiler& compiler)
    : expression_(compiler.Typed(key, ParameterType::kTarget, has, text)),
      cells_(compiler.AddField<double>(key, CellValidator(ParameterType::kTarget, compiler.program().rig->skeleton()),
                                       CellsOf(ParameterType::kTarget))) {}

void PointInput::Read(Context& context) const {
  double* cells = &context[cells_];
  Evaluate(expression_, context, nullptr, cells);
  for (int axis = 0; axis < 3; ++axis) cells[axis] = Bounded(cells[axis], -kMaxDistance, kMaxDistance);
}

void PointInput::WriteRecipe(const Context& context, RecipeWriter recipe) const {
  const double* cells = &context[cells_];
  glm::dvec3 point(cells[0], cells[1], cells[2]);
  if (space(context) == Target::Space::kWorld) {
    point = glm::conjugate(context.placement().rotation) * (point - context.placement().position);
  }
  if (space(context) != Target::Space::kJoint) return recipe.Arguments(point / context.scale(), Operation::kNone);
  const auto joint = static_cast<uint16_t>(cells[4]);
  recipe.Arguments(context.program().rig->InUnitsOf(joint, point), joint);
}

}  // namespace posecast::graph
