// The blend_2d node, which mixes its inputs by two numbers.
#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "posecast/graph/nodes/blend/blend.h"
#include "posecast/graph/nodes/blend/triangulation.h"
#include "posecast/graph/nodes/kinds.h"

namespace posecast::graph {
namespace {

// Mixes the three inputs whose points are the corners of the triangle around (x, y).
class Blend2d final : public Blend {
 public:
  Blend2d(const v1::Blend2dNode& message, const NodeCompiler& compiler)
      : Blend(message, compiler),
        x_(compiler.Number("x", message.has_x(), message.x(), {})),
        y_(compiler.Number("y", message.has_y(), message.y(), {})) {
    if (!CheckPointCount(message.points_size(), compiler)) return;
    std::vector<glm::dvec2> positions;
    for (int i = 0; i < message.points_size(); ++i) {
      const NodeCompiler part = compiler.Part("points", i);
      const auto& at = message.points(i).at();
      if (at.size() != 2 || !(std::abs(at[0]) <= kMaxCoordinate && std::abs(at[1]) <= kMaxCoordinate)) {
        part.Error(part["at"], fmt::format("a point needs an 'at' of [x, y], each at most {:g}", kMaxCoordinate));
      } else if (std::ranges::find(positions, glm::dvec2(at[0], at[1])) != positions.end()) {
        part.Error(part["at"], fmt::format("two points are at [{}, {}]", at[0], at[1]));
      } else {
        positions.emplace_back(at[0], at[1]);
      }
      AddInput(part, "pose", message.points(i).pose());
    }
    if (!positions.empty()) space_ = Triangulation(std::move(positions));
    CompleteInputs(compiler);
  }

 private:
  void Weigh(const Context& context, Weights& weights) const override {
    const double x = Bounded(Number(x_, context), -kMaxCoordinate, kMaxCoordinate);
    const double y = Bounded(Number(y_, context), -kMaxCoordinate, kMaxCoordinate);
    const auto [a, b, c] = space_.Weigh({x, y});
    std::array<InputWeight, 3> shares = {{{a.point, a.weight}, {b.point, b.weight}, {c.point, c.weight}}};
    // Three swaps sort the shares by input.
    for (const size_t first : {0, 1, 0}) {
      if (shares[first].input > shares[first + 1].input) std::swap(shares[first], shares[first + 1]);
    }
    weights.Set(shares);
  }

  Expression x_;
  Expression y_;
  Triangulation space_;
};

}  // namespace

NodePointer CompileNode(const v1::Blend2dNode& message, const NodeCompiler& compiler) {
  return std::make_unique<Blend2d>(message, compiler);
}

}  // namespace posecast::graph
