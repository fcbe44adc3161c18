#include "posecast/graph/inertia/coasting.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "posecast/base/per_thread.h"
#include "posecast/graph/inertia/literal_pose.h"
#include "posecast/graph/inertia/pose_pair.h"

namespace posecast::graph {
namespace {

using Kind = Operation::Kind;

// A coasting pose slows down so that it never gets further than it would in this many seconds at its first speed.
constexpr double kCoastingSeconds = 0.1;

// A coasting pose is stored as its two recipes, then these arguments, and then a kMix. That mix's value is the one that
// gives the pose as it was frozen.
enum StoredArgument : uint8_t {
  kSpread,
  kCoverageRate,
  kVelocityX,
  kVelocityY,
  kVelocityZ,
  kTurnRate,
  kStoredArguments
};

// Returns the stored arguments of a coasting pose, which its kMix follows, or null if the pose stands still.
const Operation* ArgumentsOf(std::span<const Operation> stored) {
  if (stored.size() <= kStoredArguments || stored.back().kind != Kind::kMix) return nullptr;
  const std::span arguments = stored.last(kStoredArguments + 1).first(kStoredArguments);
  return std::ranges::count(arguments, Kind::kArgument, &Operation::kind) == kStoredArguments ? arguments.data()
                                                                                              : nullptr;
}

// Returns how many seconds' worth of its first velocity a pose has covered after coasting for `age`. It starts without
// any braking, so that its acceleration does not jump either.
double Coasted(double age) { return age / std::sqrt(1 + age * age / (kCoastingSeconds * kCoastingSeconds)); }

double CoverageAt(const FrozenPoses::View& pose, const Operation* arguments, double age) {
  return NonZeroCoverage(Bounded(pose.coverage + arguments[kCoverageRate].value * Coasted(age), 0, 1));
}

// Runs a copy of a character's fields ahead in time, without any effect on the character.
class LookAhead {
 public:
  // What the source did in one step.
  struct Step {
    std::vector<Operation> recipe;
    double coverage = 0;
    Motion motion;
  };

  // Returns this thread's own.
  static LookAhead& Get() {
    static const PerThread<LookAhead> look_ahead;
    return look_ahead.Get();
  }

  // Returns two steps of `seconds` each.
  const std::array<Step, 2>& Run(const Context& original, Branch branch, const CoastingSource& source, double seconds) {
    const Workspace& own = original.workspace();
    Context context = original.CopyInto(block_, workspace_);
    workspace_.frozen.Load(own.frozen.poses(), own.frozen.operations());
    workspace_.arcs.arcs = own.arcs.arcs;
    workspace_.libraries = own.libraries;
    workspace_.last_placement = context.placement();
    workspace_.posture = own.posture;
    workspace_.tick_seconds = branch.seconds = seconds;
    StateLayout::kRate.In(block_.data()) = branch.weight = 1;
    branch.outgoing = true;
    const bool has_arcs = !own.arcs.arcs.empty();
    for (Step& step : steps_) {
      ++StateLayout::kTick.In(block_.data());
      workspace_.events.Begin(own.events.main_program());
      workspace_.events.set_keeps_feet(own.events.keeps_feet());
      workspace_.InvalidateValues(own.value_cells.size());
      workspace_.warps.clear();
      step.motion = source.advance(context, branch).motion;
      const auto write = [&] {
        step.recipe.clear();
        step.coverage = source.write_recipe(context, {step.recipe, context.library(), branch.in_layer, has_arcs});
        return Recipe{step.recipe, own.libraries};
      };
      if (has_arcs) workspace_.arcs.Track(context.program().rig->skeleton(), seconds, write);
      write();
    }
    return steps_;
  }

 private:
  std::vector<std::byte> block_;
  Workspace workspace_;
  std::array<Step, 2> steps_;
};

// Returns whether a recipe already holds the coasting poses of earlier interruptions. Each interruption doubles what it
// freezes, so from the second in a row the pose is stored as plain numbers, whose cost stays the same.
bool IsPilingUp(std::span<const Operation> recipe) {
  return std::ranges::count(recipe, Kind::kSetRotations, &Operation::kind) > 0 ||
         std::ranges::count_if(recipe, &Operation::extrapolates) > 1;
}

// Returns the summed distances between the translations of the pair's two poses, in metres.
double SpreadOf(const PosePair& pair, const Context& context) {
  const Rig& rig = *context.program().rig;
  Workspace& workspace = context.workspace();
  int joints = 0;
  const Recipe present{pair.present, workspace.libraries};
  for (const Operation& operation : pair.present) {
    if (operation.kind == Kind::kSample) joints = std::max(joints, present.clip(operation).translations().joints);
    joints = std::max(joints, operation.JointsTranslated(rig.skeleton()));
  }
  static const PerThread<ExactPose> other_scratch;
  ExactPose& other = other_scratch.Get();
  workspace.exact.RunFirst(rig.skeleton(), present, joints);
  other.RunFirst(rig.skeleton(), {pair.other, workspace.libraries}, joints);
  double spread = 0;
  for (int joint = 0; joint < joints; ++joint) {
    spread += rig.hit_bounds.joints[joint].unit *
              glm::distance(workspace.exact.Local(joint).translation, other.Local(joint).translation);
  }
  return Bounded(spread, 0, kMaxCoordinate);
}

// Writes a frozen pose, as far on as its first velocity would take it in `seconds`.
void WriteCoasted(const FrozenPoses::View& pose, double seconds, RecipeWriter recipe) {
  const Operation* arguments = ArgumentsOf(pose.operations);
  const Operation* end = arguments != nullptr ? &arguments[kSpread + 1] : std::to_address(pose.operations.end());
  recipe.operations().insert(recipe.operations().end(), pose.operations.data(), end);
  if (arguments != nullptr) recipe.Mix(pose.operations.back().value + seconds / kPairSeconds);
}

}  // namespace

std::optional<uint16_t> StartCoasting(const Context& context, const Branch& branch, const CoastingSource& source) {
  Workspace& workspace = context.workspace();
  const double coverage = source.write_recipe(context, workspace.NewRecipe(context.library(), branch.in_layer));
  if (coverage == 0) return workspace.frozen.Add({}, 0);

  const auto& [first, second] = LookAhead::Get().Run(context, branch, source, kPairSeconds);
  static const PerThread<PosePair> pair_scratch;
  PosePair& pair = pair_scratch.Get();
  pair.present = workspace.recipe;
  pair.FindOther(first.recipe, second.recipe, source.ending ? source.ending->length : 0, workspace.libraries);
  if (IsPilingUp(pair.present)) MakeLiteral(pair, context.program().rig->skeleton(), workspace.libraries);

  const Motion velocity = source.ending ? source.ending->velocity : second.motion * (1 / kPairSeconds);
  const std::array<double, kStoredArguments> arguments = {
      SpreadOf(pair, context),
      Gentler(first.coverage - coverage, second.coverage - first.coverage) / kPairSeconds,
      velocity.x,
      velocity.y,
      velocity.z,
      velocity.turn};
  RecipeWriter stored = workspace.NewRecipe(context.library(), branch.in_layer);
  for (const auto* recipe : {&pair.earlier(), &pair.later()})
    std::ranges::copy(*recipe, std::back_inserter(workspace.recipe));
  for (const double argument : arguments) stored.Argument(Bounded(argument, -kMaxCoordinate, kMaxCoordinate));
  stored.Mix(pair.is_other_earlier ? 1 : 0);
  return workspace.frozen.Add(workspace.recipe, coverage);
}

std::vector<Operation> SettledRecipe(const Context& context, const CoastingSource& source) {
  return LookAhead::Get().Run(context, {}, source, 0).front().recipe;
}

std::optional<uint16_t> StartCoastingDifference(const Context& context, uint16_t from, const CoastingSource& source) {
  const std::vector<Operation> settled = SettledRecipe(context, source);
  double seconds = 0;
  const auto write = [&](const Context& own, RecipeWriter recipe) {
    recipe.Rest();
    WriteCoasted(own.workspace().frozen.Find(from), seconds, recipe);
    if (seconds > 0) {
      source.write_recipe(own, recipe);
    } else {
      std::ranges::copy(settled, std::back_inserter(recipe.operations()));
    }
    recipe.Add(1, Operation::kNone);
    return 1.0;
  };
  const auto advance = [&](Context& own, const Branch& branch) {
    seconds += branch.seconds;
    return source.advance(own, branch);
  };
  return StartCoasting(context, {}, {write, advance});
}

bool IsCoasting(const FrozenPoses& frozen, uint16_t id) { return ArgumentsOf(frozen.Find(id).operations) != nullptr; }

UpdateResult KeepFrozen(FrozenPoses& frozen, uint16_t id, double age, double seconds) {
  frozen.Keep(id);
  const FrozenPoses::View pose = frozen.Find(id);
  const Operation* arguments = ArgumentsOf(pose.operations);
  if (arguments == nullptr) return {.coverage = pose.coverage};
  const Motion velocity{arguments[kVelocityX].value, arguments[kVelocityZ].value, arguments[kTurnRate].value,
                        arguments[kVelocityY].value};
  return {velocity * seconds, CoverageAt(pose, arguments, age)};
}

double WriteFrozen(const FrozenPoses& frozen, uint16_t id, double age, RecipeWriter recipe) {
  const FrozenPoses::View pose = frozen.Find(id);
  const Operation* arguments = ArgumentsOf(pose.operations);
  WriteCoasted(pose, Coasted(std::min(age, kMaxSeconds)), recipe);
  return arguments != nullptr ? CoverageAt(pose, arguments, age) : pose.coverage;
}

}  // namespace posecast::graph
