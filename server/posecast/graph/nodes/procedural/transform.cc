// The transform node, which translates, rotates or scales one joint.
#include <vector>

#include "posecast/graph/nodes/kinds.h"
#include "posecast/graph/nodes/procedural/procedural.h"

namespace posecast::graph {
namespace {

// Translates, rotates and scales one joint. Each of the three is optional, and is given by an expression.
class JointTransform final : public Procedural {
 public:
  JointTransform(const v1::TransformNode& message, const NodeCompiler& compiler)
      : Procedural(message, compiler),
        joint_(static_cast<uint16_t>(compiler.FindJoint("joint", message.joint()).value_or(0))),
        flags_((message.space() == v1::POSE_SPACE_MODEL ? Operation::kInModelSpace : 0) |
               (message.replace() ? Operation::kReplace : 0)),
        may_flip_(message.has_rotation() && message.has_weight()) {
    const auto add = [&](Operation::Kind kind, std::string_view key, ParameterType type, const std::string& text) {
      changes_.push_back({kind, compiler.Typed(key, type, true, text), compiler.AddField<glm::dvec3>(key, kAnyValue)});
    };
    if (message.has_translation())
      add(Operation::Kind::kTranslate, "translation", ParameterType::kVector, message.translation());
    if (message.has_rotation()) add(Operation::Kind::kRotate, "rotation", ParameterType::kVector, message.rotation());
    if (message.has_rotation()) compiler.compilation().pose_sources.AddUnknown();
    if (message.has_scale()) add(Operation::Kind::kScale, "scale", ParameterType::kFloat, message.scale());
    if (changes_.empty())
      compiler.Error(compiler.source(), "this node needs a 'translation', a 'rotation' or a 'scale'");
  }

 private:
  // A translation, a rotation or a scale.
  struct Change {
    Operation::Kind kind;
    Expression expression;
    Field<glm::dvec3> last;  // The expression's last value. A scale is in x.
  };

  void Read(Context& context) const override {
    for (const Change& change : changes_) context[change.last] = Vector(change.expression, context);
    context.workspace().arcs.may_flip |= may_flip_;
  }

  void WriteChange(const Context& context, RecipeWriter recipe, double weight) const override {
    for (const auto& [kind, expression, last] : changes_) {
      if (kind == Operation::Kind::kScale) {
        recipe.Argument(Bounded(context[last].x, 0, kMaxScale), flags_);
      } else if (kind == Operation::Kind::kTranslate && (flags_ & Operation::kInModelSpace) == 0) {
        const Rig& rig = *context.program().rig;
        recipe.Arguments(rig.InUnitsOf(rig.skeleton()[joint_].parent, context[last]), flags_);
      } else {
        recipe.Arguments(context[last], flags_);
      }
      recipe.Write(kind, weight, joint_);
      if (kind == Operation::Kind::kRotate) recipe.NoteMix(context.workspace().arcs, {context.Origin(origins().first)});
    }
  }

  uint16_t joint_;
  uint16_t flags_;  // Operation::kInModelSpace and Operation::kReplace, as the node asks.
  bool may_flip_;   // Whether a rotation is weighted, so that it could flip as it passes half a turn. See arcs.h.
  std::vector<Change> changes_;
};

}  // namespace

NodePointer CompileNode(const v1::TransformNode& message, const NodeCompiler& compiler) {
  return std::make_unique<JointTransform>(message, compiler);
}

}  // namespace posecast::graph
