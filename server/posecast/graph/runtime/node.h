#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <absl/functional/function_ref.h>

#include "posecast/graph/expression/evaluate.h"
#include "posecast/graph/runtime/context.h"
#include "posecast/graph/runtime/recipe_writer.h"

namespace posecast::graph {

class Machine;

// What a node's advance passes up.
struct Advanced {
  Motion motion;        // Already scaled by `presence`.
  double presence = 1;  // The share of its motion that is not off states'. Always 1 outside a layer.
};

// How far a node has played. The defaults are those of a pose that does not play at all.
struct Timing {
  bool HasReached(double wanted) const { return progress >= wanted - tolerance; }

  double progress = 1;
  double length = 0;  // Seconds from a progress of 0 to 1, at the present speed.
  bool finished = true;
  double tolerance = 0;  // kTimeTolerance, in units of progress.
  bool loops = false;
  uint32_t origin = 0;  // Of the node whose clock this is.

  // Where its playhead is, for others to keep in step with: in loops, and in spans if it has sync markers.
  double phase = 1;
  std::optional<double> position;
  bool reversed = false;
};

struct Playhead {
  const RigClip* clip = nullptr;  // Null if the node shows none itself.
  double time = 0;
};

// Where a node was written, as in Explanation::Node.
struct WrittenAt {
  std::string scope;
  std::string pointer;
};

// A node is immutable, and shared by every character that runs its program: what changes is in fields of the
// context. It touches no joints. To add a kind, write its message, its file in nodes/ and its line in nodes/kinds.cc.
class Node {
 public:
  using InputVisitor = absl::FunctionRef<void(const Node& input, Context& context, const Branch& branch)>;

  // A state or a layer, with its weight.
  using PartVisitor = absl::FunctionRef<void(std::string_view kind, const std::string& name, double weight,
                                             std::optional<double> seconds)>;

  // One without a name is known by its place.
  using LayerVisitor = absl::FunctionRef<void(const std::string& name, const Node& pose)>;

  virtual ~Node() = default;

  // Starts afresh, at `offset`, without any time passing.
  void Start(Context& context, const Branch& branch, const Offset& offset) const {
    TakeLatches(latches_, context);
    OnStart(context, branch, offset);
  }

  virtual Advanced Advance(Context& context, const Branch& branch) const = 0;

  // Writes the operations that push the node's pose, and returns its presence. At a presence of 0 it writes none.
  virtual double WriteRecipe(const Context& context, RecipeWriter recipe) const = 0;

  virtual Timing timing(const Context& /*context*/) const { return {}; }

  // True only if its timing is well short of that progress, and not finished. A node that can tell quickly does.
  virtual bool IsShortOf(const Context& /*context*/, double /*progress*/) const { return false; }

  // Calls `visit` for each input that is running, with the branch that it last ran in.
  virtual void VisitInputs(Context& /*context*/, const Branch& /*branch*/, InputVisitor /*visit*/) const {}

  // Adds the clips that follow a synced blend through this node to the workspace. The blend needs their weights
  // before anything below it advances.
  virtual void GatherFollowers(Context& /*context*/, double /*weight*/) const {}

  // Whether fields that came from a snapshot, and are each sound, also fit together as those of a running node.
  virtual bool CanRun(const Context& /*context*/) const { return true; }

  // These tell game code and `posecast check` about the node. No tick needs them.
  virtual Playhead playhead(const Context& /*context*/) const { return {}; }
  virtual void VisitParts(const Context& /*context*/, const Branch& /*branch*/, PartVisitor /*visit*/) const {}
  virtual void VisitLayers(LayerVisitor /*visit*/) const {}
  // Whether it always comes to an end and holds its last pose.
  virtual bool plays_once() const { return false; }
  virtual const Machine* AsMachine() const { return nullptr; }

  // Whether Advance would change nothing and return nothing, and so may be left out.
  virtual bool is_inert() const { return false; }

  Origins origins() const { return origins_; }
  // One that a group or a child graph hands back stands for that too. One that was put around another has none.
  const std::vector<WrittenAt>& written_at() const { return written_at_; }

 private:
  friend class NodeCompiler;

  virtual void OnStart(Context& context, const Branch& branch, const Offset& offset) const = 0;

  Origins origins_;
  std::vector<Latch> latches_;
  std::vector<WrittenAt> written_at_;
};

using NodePointer = std::unique_ptr<Node>;

// A node that works on the pose of one input, and is that input as far as time and sync go.
class Modifier : public Node {
 public:
  double WriteRecipe(const Context& context, RecipeWriter recipe) const override {
    return input_->WriteRecipe(context, recipe);
  }
  Timing timing(const Context& context) const override { return input_->timing(context); }
  void GatherFollowers(Context& context, double weight) const override { input_->GatherFollowers(context, weight); }
  void VisitInputs(Context& context, const Branch& branch, InputVisitor visit) const override {
    visit(*input_, context, branch);
  }

  bool plays_once() const override { return input_->plays_once(); }

 protected:
  explicit Modifier(NodePointer input) : input_(std::move(input)) {}

  const Node& input() const { return *input_; }

 private:
  NodePointer input_;
};

// Calls `visit` for the node and all that is running inside it, depth first.
inline void VisitRunning(const Node& node, Context& context, const Branch& branch, Node::InputVisitor visit) {
  visit(node, context, branch);
  node.VisitInputs(context, branch, [&](const Node& input, Context& input_context, const Branch& input_branch) {
    VisitRunning(input, input_context, input_branch, visit);
  });
}

}  // namespace posecast::graph
