#include "posecast/graph/runtime/dissolve.h"

#include "posecast/graph/runtime/easing.h"

namespace posecast::graph {

DissolveClock Dissolve::From(const Context& context, const Branch& branch, const CoastingSource& source,
                             double duration, DissolveClock::Kind kind) {
  std::optional<uint16_t> id =
      kind != DissolveClock::Kind::kCross ? StartCoasting(context, branch, source) : std::nullopt;
  if (!id) {
    Workspace& workspace = context.workspace();
    const double coverage = source.write_recipe(context, workspace.NewRecipe(0, branch.in_layer));
    id = workspace.frozen.Add(workspace.recipe, coverage);
  }
  return id ? DissolveClock{0, static_cast<float>(duration), *id, kind} : DissolveClock{};
}

double Dissolve::PoseShare(const DissolveClock& clock) {
  return Eased(clock.kind == DissolveClock::Kind::kCross ? Ease::kLinear : kInertialEase,
               clock.seconds / clock.duration);
}

UpdateResult Dissolve::WithFrozen(const Context& context, const Branch& branch, const UpdateResult& live) const {
  const DissolveClock& clock = context[clock_];
  context.workspace().arcs.may_flip = true;
  const double share = LogicShare(clock);
  const UpdateResult frozen = KeepFrozen(context.workspace().frozen, clock.frozen, clock.seconds, branch.seconds);
  return {live.motion * share + frozen.motion * (1 - share), live.coverage * share + frozen.coverage * (1 - share)};
}

}  // namespace posecast::graph
