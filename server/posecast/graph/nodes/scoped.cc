#include "posecast/graph/nodes/scoped.h"

#include <array>
#include <utility>

namespace posecast::graph {
namespace {

// Resets a node's values and filters (calls of stateful functions, such as spring()) when the node starts, and keeps
// its tags open while it runs. See MakeScoped.
class Scoped final : public Modifier {
 public:
  Scoped(NodePointer node, ExpressionState lifetime, std::vector<uint32_t> tags, uint32_t origin)
      : Modifier(std::move(node)), lifetime_(std::move(lifetime)), tags_(std::move(tags)), origin_(origin) {}

  UpdateResult Advance(Context& context, const Branch& branch) const override {
    SampleTags(context, branch, 0);
    const UpdateResult result = input().Advance(context, branch);
    RunFilters(context);
    return result;
  }

 private:
  void OnStart(Context& context, const Branch& branch, const StartOffset& offset) const override {
    for (const uint32_t value : lifetime_.values) {
      context.workspace().value_stamps[context.first_value() + context.program().values[value].first_cell] = 0;
    }
    for (const ExpressionState::Filter& filter : lifetime_.filters) context[filter.has_started] = 0;
    SampleTags(context, branch, context.events().now());
    input().Start(context, branch, offset);
    RunFilters(context);
  }

  // Keeps the tags' windows open for this tick. One that is not open yet begins at `fraction` of the advance.
  void SampleTags(const Context& context, const Branch& branch, double fraction) const {
    for (const uint32_t tag : tags_) {
      context.events().Tag(branch, context.Key(origin_, tag), *context.program().event_types[tag], fraction);
    }
  }

  // Updates the filters that no expression has evaluated on this tick. Call it after the input has run, so that a
  // filter which reads events sees the input's events.
  void RunFilters(const Context& context) const {
    std::array<double, 3> unused;
    for (const ExpressionState::Filter& filter : lifetime_.filters)
      Evaluate(filter.result, context, nullptr, unused.data());
  }

  ExpressionState lifetime_;
  std::vector<uint32_t> tags_;
  uint32_t origin_;
};

}  // namespace

NodePointer MakeScoped(NodePointer node, ExpressionState lifetime, std::vector<uint32_t> tags, uint32_t origin) {
  return std::make_unique<Scoped>(std::move(node), std::move(lifetime), std::move(tags), origin);
}

}  // namespace posecast::graph
