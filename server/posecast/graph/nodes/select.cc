// The select node, which chooses one of several poses each time that it starts.
#include <algorithm>
#include <vector>

#include <fmt/format.h>

#include "posecast/graph/nodes/kinds.h"
#include "posecast/graph/runtime/resumption.h"

namespace posecast::graph {
namespace {

// Plays the first option whose conditions hold, or a weighted random choice among such options. The choice lasts until
// the node starts again.
class Select final : public Node {
 public:
  Select(const v1::SelectNode& message, const NodeCompiler& compiler)
      : avoids_repeats_(message.avoid_repeats()),
        site_(Hash(compiler.path())),
        chosen_(compiler.AddField<uint16_t>("chosen", kAnyValue)),
        has_chosen_(compiler.AddField<bool>("has_chosen", kAnyFlag)) {
    compiler.KeepInReload(chosen_, message.options_size());
    compiler.KeepInReload(has_chosen_, message.options_size());
    if (message.has_by()) by_ = compiler.Typed("by", ParameterType::kId, true, message.by());
    compiler.compilation().event_order.MarkChoice(compiler.origin());
    for (int i = 0; i < message.options_size(); ++i) {
      const v1::SelectNode::Option& option = message.options(i);
      const NodeCompiler part = compiler.Part("options", i);
      if (!option.is().empty() && !message.has_by()) part.Error(part["is"], "'is' needs the selector to have a 'by'");
      is_by_chance_ |= option.has_chance();
      options_.push_back({{},
                          part.Bool("when", option.has_when(), option.when(), true),
                          part.Number("chance", option.has_chance(), option.chance(), 1),
                          part.Input("pose", option.pose(), compiler.sync())});
      std::ranges::transform(option.is(), std::back_inserter(options_.back().ids), Hash);
    }
    if (avoids_repeats_ && !is_by_chance_)
      compiler.Error(compiler["avoid_repeats"], "'avoid_repeats' needs options with a 'chance'");
  }

  UpdateResult Advance(Context& context, const Branch& branch) const override {
    return pose(context).Advance(context, branch);
  }
  double WriteRecipe(const Context& context, RecipeWriter recipe) const override {
    return pose(context).WriteRecipe(context, recipe);
  }
  Timing timing(const Context& context) const override { return pose(context).timing(context); }
  void GatherFollowers(Context& context, double weight) const override {
    pose(context).GatherFollowers(context, weight);
  }
  void VisitInputs(Context& context, const Branch& branch, InputVisitor visit) const override {
    visit(pose(context), context, branch);
  }
  bool plays_once() const override { return std::ranges::all_of(options_, &Node::plays_once, &Option::pose); }

 private:
  // One pose that the node can choose, with the conditions for choosing it.
  struct Option {
    std::vector<uint64_t> ids;  // The values of `by` that the option is for. If there are none, it is for any.
    Expression when;
    Expression chance;  // The option's relative weight in a random choice.
    NodePointer pose;
  };

  // Returns the chosen option's pose, or `off_` if no option's conditions held.
  const Node& pose(const Context& context) const {
    return context[chosen_] < options_.size() ? *options_[context[chosen_]].pose : *off_;
  }

  void OnStart(Context& context, const Branch& branch, const StartOffset& offset) const override {
    if (Resumption* resumption = context.workspace().resumption) {
      if (resumption->Restore(context, chosen_)) return pose(context).Start(context, branch, offset);
      resumption->StartAfresh(context, origins());
    }
    const uint64_t id = IdIn(Number(by_, context));
    const auto fits = [&](const Option& option) {
      return (option.ids.empty() || std::ranges::find(option.ids, id) != option.ids.end()) &&
             Holds(option.when, context);
    };
    const size_t chosen =
        is_by_chance_ ? PickRandom(context, fits) : std::ranges::find_if(options_, fits) - options_.begin();
    context[chosen_] = static_cast<uint16_t>(chosen);
    context[has_chosen_] = true;
    pose(context).Start(context, branch, offset);
  }

  // Picks a random option for which `fits` is true, weighted by `chance`, and returns its index, or the number of
  // options if there is none. It uses weighted reservoir sampling, so it takes one pass.
  size_t PickRandom(const Context& context, absl::FunctionRef<bool(const Option&)> fits) const {
    size_t drawn = options_.size();
    double total = 0;
    for (size_t i = 0; i < options_.size(); ++i) {
      const double chance = fits(options_[i]) ? Bounded(Number(options_[i].chance, context), 0, kMaxCoordinate) : 0;
      if (chance == 0) continue;
      if (avoids_repeats_ && context[has_chosen_] && i == context[chosen_]) {
        if (total == 0) drawn = i;
        continue;
      }
      total += chance;
      if (context.Chance(site_ + (i << 8)) * total < chance) drawn = i;
    }
    return drawn;
  }

  Expression by_;
  std::vector<Option> options_;
  NodePointer off_ = MakeOff();  // Shows nothing inside a layer, and the rest pose elsewhere.
  bool is_by_chance_ = false;    // Whether any option has a `chance`, which makes the choice random.
  bool avoids_repeats_;
  uint64_t site_;           // Identifies this node for Context::Chance.
  Field<uint16_t> chosen_;  // An index in `options_`, which is past the end if no option fitted.
  Field<bool> has_chosen_;
};

}  // namespace

NodePointer CompileNode(const v1::SelectNode& message, const NodeCompiler& compiler) {
  if (!message.options().empty() && message.options_size() <= kMaxOptions)
    return std::make_unique<Select>(message, compiler);
  compiler.Error(compiler["options"], fmt::format("a selector needs 1 to {} 'options'", kMaxOptions));
  return MakeRest();
}

}  // namespace posecast::graph
