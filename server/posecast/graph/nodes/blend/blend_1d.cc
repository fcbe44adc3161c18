// The blend and blend_1d nodes, which mix their inputs by one number.
#include <algorithm>

#include <fmt/core.h>

#include "posecast/graph/nodes/blend/blend.h"
#include "posecast/graph/nodes/kinds.h"

namespace posecast::graph {
namespace {

// Mixes the two inputs whose points lie on either side of the value of `by`. A plain blend has its points at 0 and 1.
class Blend1d final : public Blend {
 public:
  Blend1d(const v1::BlendNode& message, const NodeCompiler& compiler)
      : Blend(message, compiler),
        by_(compiler.Number("by", message.has_by(), message.by(), {})),
        points_{{0, 0}, {1, 1}} {
    AddInput(compiler, "from", message.from());
    AddInput(compiler, "to", message.to());
    CompleteInputs(compiler);
  }

  Blend1d(const v1::Blend1dNode& message, const NodeCompiler& compiler)
      : Blend(message, compiler), by_(compiler.Number("by", message.has_by(), message.by(), {})) {
    if (!CheckPointCount(message.points_size(), compiler)) return;
    for (const v1::Blend1dNode::Point& point : message.points()) {
      const auto input = static_cast<uint32_t>(points_.size());
      const NodeCompiler part = compiler.Part("points", static_cast<int>(input));
      if (!point.has_at() || !(std::abs(point.at()) <= kMaxCoordinate)) {
        part.Error(part["at"], fmt::format("a point needs an 'at', of at most {:g}", kMaxCoordinate));
      } else if (std::ranges::find(points_, point.at(), &Point::at) != points_.end()) {
        part.Error(part["at"], fmt::format("two points are at {}", point.at()));
      }
      points_.push_back({Bounded(point.at(), -kMaxCoordinate, kMaxCoordinate), input});
      AddInput(part, "pose", point.pose());
    }
    std::ranges::sort(points_, {}, &Point::at);
    CompleteInputs(compiler);
  }

 private:
  // Places one input on the axis of `by`.
  struct Point {
    double at;       // The value of `by` at which the input has all the weight.
    uint32_t input;  // The input's index.
  };

  void Weigh(const Context& context, Weights& weights) const override {
    const double value = Bounded(Number(by_, context), points_.front().at, points_.back().at);
    // This counts the points below the value, because a search would have an unpredictable branch.
    const Point* above = points_.data();
    for (const Point& point : points_) above += point.at < value ? 1 : 0;
    if (above->at == value) return weights.Set(std::array{InputWeight{above->input, 1}});
    const Point& below = above[-1];
    const double share = (value - below.at) / (above->at - below.at);
    const InputWeight lower{below.input, 1 - share};
    const InputWeight upper{above->input, share};
    lower.input < upper.input ? weights.Set(lower, upper) : weights.Set(upper, lower);
  }

  Expression by_;
  std::vector<Point> points_;  // Sorted by `at`.
};

}  // namespace

NodePointer CompileNode(const v1::BlendNode& message, const NodeCompiler& compiler) {
  return std::make_unique<Blend1d>(message, compiler);
}

NodePointer CompileNode(const v1::Blend1dNode& message, const NodeCompiler& compiler) {
  return std::make_unique<Blend1d>(message, compiler);
}

}  // namespace posecast::graph
