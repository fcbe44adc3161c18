#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <numeric>
#include <span>
#include <vector>

#include "posecast/graph/compile/node_compiler.h"
#include "posecast/graph/nodes/blend/pace.h"

namespace posecast::graph {

// What all blends do with their inputs once those have weights: keep them in step, advance them and mix them.
class Blend : public Node {
 public:
  Advanced Advance(Context& context, const Branch& branch) const final;
  double WriteRecipe(const Context& context, RecipeWriter recipe) const final;
  Timing timing(const Context& context) const final;
  void VisitInputs(Context& context, const Branch& branch, InputVisitor visit) const final;
  void GatherFollowers(Context& context, double weight) const final;
  bool CanRun(const Context& context) const final {
    const std::array<double, 3>& weights = context[weights_].weights;
    return std::abs(std::reduce(weights.begin(), weights.begin() + context[weights_].count) - 1) < 1e-3;
  }
  bool plays_once() const final;

 protected:
  struct Share {
    uint32_t input = 0;
    double weight = 0;
  };

  // The inputs that have weight, in file order. No blend gives weight to more than three at once.
  struct Weights {
    // The shares sum to 1, and are in file order.
    void Set(std::span<const Share> shares);
    void Set(Share first, Share second) {
      if (first.weight <= 0 || second.weight <= 0) return Set(std::array{first, second});
      const auto chosen =
          static_cast<uint16_t>(second.weight - first.weight < kWeightTolerance ? first.input : second.input);
      *this = {{first.weight, second.weight},
               {static_cast<uint8_t>(first.input), static_cast<uint8_t>(second.input)},
               2,
               chosen,
               heaviest};
    }
    double Of(size_t input) const;
    bool IsSound(size_t all_inputs) const;

    std::array<double, 3> weights;
    std::array<uint8_t, 3> inputs;
    uint8_t count;
    uint16_t heaviest;
    uint16_t was_heaviest;
  };

  template <typename Message>
  Blend(const Message& message, const NodeCompiler& compiler)
      : Blend(!message.has_sync() || message.sync(), Pace(message, compiler), compiler) {}

  // A constructor adds its inputs in file order, and then says that they are complete.
  void AddInput(const NodeCompiler& compiler, std::string_view key, const v1::Node& message);
  void CompleteInputs(const NodeCompiler& compiler);
  // Whether a list of that many points is worth compiling.
  static bool CheckPointCount(int count, const NodeCompiler& compiler);

 private:
  enum class Role : uint8_t {
    kUnsynced,
    kLeader,  // The outermost synced blend, which keeps the position.
    kRelay,   // A synced blend inside that one.
  };

  Blend(bool syncs, const Pace& pace, const NodeCompiler& compiler);

  virtual void Weigh(const Context& context, Weights& weights) const = 0;

  void OnStart(Context& context, const Branch& branch, const Offset& offset) const final;
  void ReadExpressions(Context& context) const;
  void GatherFromInputs(Context& context, double weight) const;
  // Also finds how long a loop takes, and the speed that fits it.
  std::span<const WeightedSpans> WeighFollowers(Context& context) const;
  SyncStep MovePosition(Context& context, const Branch& branch) const;
  Branch InputBranch(const Context& context, const Branch& branch, size_t input) const;

  std::vector<NodePointer> inputs_;
  Role role_ = Role::kUnsynced;
  bool has_only_inert_inputs_ = true;
  std::unique_ptr<SyncGroup> own_group_;
  SyncGroup* group_ = nullptr;  // Its own, or that of the blend around it.
  size_t followers_before_ = 0;
  size_t pose_sources_before_;
  bool may_flip_ = false;  // Whether its inputs can be half a turn apart.
  Pace pace_;

  Field<Weights> weights_;
  Field<double> last_speed_;
  // A leader's.
  Field<SyncPosition> position_;
  Field<double> cycle_seconds_;
  Field<bool> fresh_;
};

}  // namespace posecast::graph
