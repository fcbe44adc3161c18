// The base class of the blend, blend_1d and blend_2d nodes.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <numeric>
#include <span>
#include <vector>

#include "posecast/base/assert.h"
#include "posecast/graph/compile/node_compiler.h"
#include "posecast/graph/nodes/blend/pace.h"

namespace posecast::graph {

// The base of the blend nodes, which synchronizes, advances and mixes their inputs. A subclass only computes each
// input's weight, in Weigh.
class Blend : public Node {
 public:
  UpdateResult Advance(Context& context, const Branch& branch) const final;
  double WriteRecipe(const Context& context, RecipeWriter recipe) const final;
  Timing timing(const Context& context) const final;
  void VisitInputs(Context& context, const Branch& branch, InputVisitor visit) const final;
  void GatherFollowers(Context& context, double weight) const final;
  bool IsStateConsistent(const Context& context) const final {
    const std::array<double, 3>& weights = context[weights_].weights;
    return std::abs(std::reduce(weights.begin(), weights.begin() + context[weights_].count) - 1) < 1e-3;
  }
  bool plays_once() const final;

 protected:
  // One input's index and weight.
  struct InputWeight {
    uint32_t input = 0;
    double weight = 0;
  };

  // The inputs that have weight, by ascending index. No blend gives weight to more than three at once. This is a field
  // of the character's state.
  struct Weights {
    // Sets the weights. The shares must sum to 1, and be sorted by input.
    void Set(std::span<const InputWeight> shares);
    // A faster overload for exactly two shares.
    void Set(InputWeight first, InputWeight second) {
      POSECAST_ASSERT(first.input < second.input);
      if (first.weight <= 0 || second.weight <= 0) return Set(std::array{first, second});
      const auto chosen =
          static_cast<uint16_t>(second.weight - first.weight < kWeightTolerance ? first.input : second.input);
      *this = {{first.weight, second.weight},
               {static_cast<uint8_t>(first.input), static_cast<uint8_t>(second.input)},
               2,
               chosen,
               heaviest};
    }
    // Returns the weight of any input, which is 0 if it is not listed.
    double Of(size_t input) const;
    // Validates weights from a snapshot, for a blend that has `all_inputs` inputs.
    bool IsValid(size_t all_inputs) const;

    std::array<double, 3> weights;
    std::array<uint8_t, 3> inputs;
    uint8_t count;          // How many of `weights` and `inputs` are in use.
    uint16_t heaviest;      // The index of the heaviest input, and the first among equals.
    uint16_t was_heaviest;  // The value of `heaviest` before the last Set.
  };

  template <typename Message>
  Blend(const Message& message, const NodeCompiler& compiler)
      : Blend(!message.has_sync() || message.sync(), Pace(message, compiler), compiler) {}

  // Compiles `message`, the member `key`, as the next input. A subclass's constructor calls this in the file's order.
  void AddInput(const NodeCompiler& compiler, std::string_view key, const v1::Node& message);
  // Sets up the blend's sync. A subclass's constructor calls this after its last AddInput.
  void CompleteInputs(const NodeCompiler& compiler);
  // Returns whether a blend may have `count` points. Otherwise reports an error.
  static bool CheckPointCount(int count, const NodeCompiler& compiler);

 private:
  // The blend's part in keeping clips synchronized.
  enum class Role : uint8_t {
    kUnsynced,  // Each input keeps its own time.
    kLeader,    // This is the outermost synced blend, which keeps the position.
    kNested,    // This is a synced blend that follows a position from above.
  };

  Blend(bool syncs, const Pace& pace, const NodeCompiler& compiler);

  // Reads the subclass's expressions, and sets the weights from them.
  virtual void Weigh(const Context& context, Weights& weights) const = 0;

  void OnStart(Context& context, const Branch& branch, const StartOffset& offset) const final;
  // Evaluates and stores the inputs' weights and the blend's speed.
  void ReadExpressions(Context& context) const;
  // Calls GatherFollowers on each input, with `weight` multiplied by the input's own weight.
  void GatherFromInputs(Context& context, double weight) const;
  // Returns the clips that follow this blend, with normalized weights. It also stores how long a loop takes, and the
  // speed after fitting to any `duration` or `ground_speed`.
  std::span<const WeightedSpans> WeighFollowers(Context& context) const;
  // Advances the sync position, and returns how it moved. Only a leader calls this.
  SyncUpdate AdvancePosition(Context& context, const Branch& branch) const;
  // Returns the branch for the input at index `input`. Only the heaviest input stays dominant.
  Branch InputBranch(const Context& context, const Branch& branch, size_t input) const;

  std::vector<NodePointer> inputs_;
  Role role_ = Role::kUnsynced;
  bool has_only_inert_inputs_ = true;  // Whether no input needs to advance. See Node::is_inert.
  std::unique_ptr<SyncGroup> own_group_;
  SyncGroup* group_ = nullptr;   // The blend's own group, or the one that it follows, or null if it is not synced.
  size_t followers_before_ = 0;  // The size of `group_` before the inputs were compiled.
  size_t pose_sources_before_;   // The size of the PoseSources before the inputs were compiled.
  bool may_flip_ = false;        // Whether a joint can be half a turn apart in two inputs. See arcs.h.
  Pace pace_;

  Field<Weights> weights_;
  Field<double> last_speed_;  // The playback speed, as last evaluated.
  // Only a leader has these three fields.
  Field<SyncPosition> position_;
  Field<double> cycle_seconds_;  // How long a loop takes at a speed of 1.
  Field<bool> fresh_;            // Whether the position has not advanced since it started.
};

}  // namespace posecast::graph
