// The interface that every kind of node implements.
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

// What a node passes up from its advance.
//
// Coverage is how much of a pose there is, from 0 to 1. Inside a layer, a state without a pose (an off state) has a
// coverage of 0, so that the base shows through, and a fade to that state has something in between. Outside a layer,
// coverage is always 1.
struct UpdateResult {
  Motion motion;  // The root motion, already multiplied by `coverage`.
  double coverage = 1;
};

// How far a node has played. The defaults are those of a pose that does not play at all.
struct Timing {
  // Returns whether the progress is at least `wanted`, to within the tolerance.
  bool HasReached(double wanted) const { return progress >= wanted - tolerance; }

  double progress = 1;  // The number of times that the node has played through. It goes past 1 in a loop.
  double length = 0;    // Seconds from a progress of 0 to 1, at the present speed.
  bool finished = true;
  double tolerance = 0;  // kTimeTolerance, in units of progress.
  bool loops = false;
  uint32_t origin = 0;  // The origin of the node whose clock this is.

  // Where the playhead is, for other nodes to keep in step with. `phase` counts loops. `position` counts spans, and is
  // set only if there are sync markers.
  double phase = 1;
  std::optional<double> position;
  bool reversed = false;  // Whether the node is playing backwards.
};

// The clip that a node is showing, and where in it.
struct Playhead {
  const RigClip* clip = nullptr;  // Null if the node shows no clip itself.
  double time = 0;                // Seconds, as the clip's file counts them.
};

// A node's location in its graph file, as Explanation::Node reports it.
struct WrittenAt {
  std::string scope;    // The prefix of the child graph or group that the node is in.
  std::string pointer;  // The node's JSON pointer in its file.
};

// One node of a compiled graph. It advances clocks, samples events and writes recipes, and touches no joints.
//
// A node is immutable, and is shared by every character that runs its program, on any thread. All that changes is in
// fields, which it reaches through a Context. nodes/kinds.h says how to add a kind of node.
class Node {
 public:
  // Receives a running node, with the context and branch that it runs in.
  using InputVisitor = absl::FunctionRef<void(const Node& input, Context& context, const Branch& branch)>;

  // Receives a state or a layer, with its weight. `seconds` is the time since a state was entered.
  using PartVisitor = absl::FunctionRef<void(std::string_view kind, const std::string& name, double weight,
                                             std::optional<double> seconds)>;

  // Receives a layer's name and pose. A layer without a name is called '#' and its index.
  using LayerVisitor = absl::FunctionRef<void(const std::string& name, const Node& pose)>;

  virtual ~Node() = default;

  // Starts the node afresh, at `offset`, without any time passing.
  void Start(Context& context, const Branch& branch, const StartOffset& offset) const {
    CaptureLatches(latches_, context);
    OnStart(context, branch, offset);
  }

  // Advances the node by `branch.seconds`, and samples the events that it passes. The node must have been started.
  virtual UpdateResult Advance(Context& context, const Branch& branch) const = 0;

  // Writes the operations that push the node's pose, and returns its coverage. At a coverage of 0 it writes none.
  virtual double WriteRecipe(const Context& context, RecipeWriter recipe) const = 0;

  // Returns how far the node has played.
  virtual Timing timing(const Context& /*context*/) const { return {}; }

  // Returns true only if the node is unfinished and clearly has not reached `progress`. This is a cheap test that can
  // save a call of timing(). Returning false is always correct.
  virtual bool IsShortOf(const Context& /*context*/, double /*progress*/) const { return false; }

  // Calls `visit` for each input that is running, with the branch that it last ran in.
  virtual void VisitInputs(Context& /*context*/, const Branch& /*branch*/, InputVisitor /*visit*/) const {}

  // Adds to Workspace::followers the clips under this node that follow a synced blend above it, with their weights
  // multiplied by `weight`. The blend needs those weights before anything below it advances.
  virtual void GatherFollowers(Context& /*context*/, double /*weight*/) const {}

  // Validates state from a snapshot: returns whether the node's fields, each already checked alone, are consistent with
  // one another and with a running node.
  virtual bool IsStateConsistent(const Context& /*context*/) const { return true; }

  // Returns the clip that this node itself shows, if any, and the time in it. This method and the next four serve
  // queries, reloads and `posecast check`; advancing needs none of them.
  virtual Playhead playhead(const Context& /*context*/) const { return {}; }
  // Calls `visit` for each running state of a machine, or for each layer of a layers node.
  virtual void VisitParts(const Context& /*context*/, const Branch& /*branch*/, PartVisitor /*visit*/) const {}
  // Calls `visit` with the name and pose of each layer of a layers node.
  virtual void VisitLayers(LayerVisitor /*visit*/) const {}
  // Returns whether the node always comes to an end and holds its last pose.
  virtual bool plays_once() const { return false; }
  // Returns this node as a state machine, or null if it is another kind of node.
  virtual const Machine* AsMachine() const { return nullptr; }

  // Returns whether Advance would change nothing and return no motion, and so may be skipped.
  virtual bool is_inert() const { return false; }

  // Returns the origins of this node and all that is inside it.
  OriginRange origins() const { return origins_; }
  // Returns where the node was written. The root of a group or child graph also stands for the node that uses it, and
  // so has several entries. A node that the compiler wrapped around another has none.
  const std::vector<WrittenAt>& written_at() const { return written_at_; }

 private:
  friend class NodeCompiler;

  // Does the subclass's part of Start. The node's latch() expressions have already been evaluated.
  virtual void OnStart(Context& context, const Branch& branch, const StartOffset& offset) const = 0;

  OriginRange origins_;
  std::vector<Latch> latches_;  // The node's calls of latch(x), each of which captures x when the node starts.
  std::vector<WrittenAt> written_at_;
};

using NodePointer = std::unique_ptr<Node>;

// The base of a node that works on the pose of one input, and takes its timing and sync from that input.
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
