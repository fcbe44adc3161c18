// The morphs node, which sets the weights of morph targets from expressions.
#include <algorithm>
#include <vector>

#include "posecast/diagnostics/names.h"
#include "posecast/graph/nodes/kinds.h"
#include "posecast/graph/nodes/procedural/procedural.h"

namespace posecast::graph {
namespace {

// Replaces the weights of some morph targets, or adds to them.
class MorphWeights final : public Procedural {
 public:
  MorphWeights(const v1::MorphsNode& message, const NodeCompiler& compiler) : Procedural(message, compiler) {
    // The main graph's rig has the morph targets that are drawn, whatever rig a child graph names.
    const Skeleton& skeleton = compiler.program().rig->skeleton();
    const NodeCompiler part = compiler.Part("set");
    for (const auto* entry : SortedByKey(message.set())) {
      const auto& [name, text] = *entry;
      const std::optional<int> morph = skeleton.FindMorph(name);
      if (!morph) {
        part.Error(part[name], [&] { return NoSuch("morph target", entry->first, skeleton.morphs(), &Morph::name); });
        continue;
      }
      const bool is_at_rest = !MayHaveChanged(name, compiler.program());
      targets_.push_back({static_cast<uint16_t>(*morph), part.Number(name, true, text, {}),
                          part.AddField<double>(name, Within(-kMaxMorphWeight, kMaxMorphWeight)),
                          !message.additive() && is_at_rest ? skeleton.rest_weights()[*morph] : 0,
                          !message.additive() && !is_at_rest});
      compiler.program().set_morphs.insert(name);
    }
  }

 private:
  // One morph target. The node adds the expression's value less `known` to its weight, which takes one operation. If
  // the input may have changed a weight that is to be replaced, another operation clears it first.
  struct Target {
    uint16_t morph;
    Expression expression;
    Field<double> last;
    double known;
    bool is_cleared;
  };

  // Whether any node that has been compiled so far, as this node's input has, can change the morph target's weight.
  static bool MayHaveChanged(const std::string& name, const Program& program) {
    return !program.slots.empty() || program.set_morphs.contains(name) ||
           std::ranges::any_of(program.library.clips, [&](const std::shared_ptr<const Clip>& clip) {
             return std::ranges::binary_search(clip->morph_keys().morphs, name);
           });
  }

  void Read(Context& context) const override {
    for (const Target& target : targets_)
      context[target.last] = Bounded(Number(target.expression, context), -kMaxMorphWeight, kMaxMorphWeight);
  }

  // The operations are written for all the targets or for none, since a stream pays for each change in their number.
  void WriteChange(const Context& context, RecipeWriter recipe, double weight) const override {
    const auto has_effect = [&](const Target& target) {
      return target.is_cleared || context[target.last] != target.known;
    };
    if (std::ranges::none_of(targets_, has_effect)) return;
    for (const Target& target : targets_) {
      if (target.is_cleared) recipe.Write(Operation::Kind::kScaleMorph, 1 - weight, target.morph);
      recipe.Write(Operation::Kind::kAddMorph, (context[target.last] - target.known) * weight, target.morph);
    }
  }

  std::vector<Target> targets_;
};

}  // namespace

NodePointer CompileNode(const v1::MorphsNode& message, const NodeCompiler& compiler) {
  return std::make_unique<MorphWeights>(message, compiler);
}

}  // namespace posecast::graph
