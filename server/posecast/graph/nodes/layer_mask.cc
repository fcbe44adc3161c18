#include "posecast/graph/nodes/layer_mask.h"

#include <algorithm>

#include <fmt/format.h>

#include "posecast/diagnostics/names.h"
#include "posecast/graph/expression/syntax.h"
#include "posecast/rig/references.h"
#include "posecast/v1/graph.pb.h"

namespace posecast::graph {
namespace {

// Returns a mask's index in the program's library, and adds the mask if it is new. `identity` is the address of the
// mask's definition, which serves as a cache key. `make` builds the mask on a cache miss.
template <typename Make>
uint16_t UseMask(const void* identity, const NodeCompiler& compiler, Make make) {
  std::vector<Mask>& masks = compiler.program().library.masks;
  if (masks.size() == Operation::kNone) {
    compiler.Error(compiler.scope().graph().source,
                   fmt::format("this graph comes to more than the limit of {} masks", masks.size()));
    return 0;
  }
  const auto [entry, is_new] = compiler.compilation().masks.try_emplace(identity, masks.size());
  if (is_new) masks.push_back(make());
  return entry->second;
}

// Returns the sorted names of the rig's masks and the graph's.
std::vector<std::string> MaskNames(const NodeCompiler& compiler) {
  std::vector<std::string> names;
  std::ranges::transform(compiler.rig().masks, std::back_inserter(names), kKeyOf);
  std::ranges::transform(compiler.scope().graph().message->masks(), std::back_inserter(names), kKeyOf);
  std::ranges::sort(names);
  return names;
}

// Returns the library index of the graph's or rig's mask called `name`, or 0 after reporting an error.
uint16_t FindMask(const std::string& name, const Source& where, const NodeCompiler& compiler) {
  const GraphSource& graph = compiler.scope().graph();
  if (const auto own = graph.message->masks().find(name); own != graph.message->masks().end()) {
    return UseMask(&own->second, compiler, [&] {
      return ReadMask(compiler.rig(), own->second, graph.source["masks"][name], compiler.diagnostics());
    });
  }
  if (const auto rigs = compiler.rig().masks.find(name); rigs != compiler.rig().masks.end()) {
    return UseMask(&rigs->second, compiler, [&] { return rigs->second; });
  }
  compiler.Error(where, [&] { return NoSuchName("mask", name, MaskNames(compiler)); });
  return 0;
}

// Checks that each literal name that a `choose` expression can return is the name of a mask. A misspelled one would
// silently hide the layer.
void CheckResults(const Syntax& syntax, const Source& where, const NodeCompiler& compiler) {
  if (syntax.kind == Syntax::Kind::kId && !syntax.text.empty())
    FindMask(syntax.text, where.Shifted(syntax.column), compiler);
  if (syntax.kind != Syntax::Kind::kOperator || syntax.text != "?") return;
  CheckResults(syntax.operands[1], where, compiler);
  CheckResults(syntax.operands[2], where, compiler);
}

}  // namespace

LayerMask::LayerMask(const v1::MaskChoice& message, const NodeCompiler& compiler) {
  if (message.has_from() && message.has_to()) {
    from_ = CompileChoice(message.from(), compiler.Part("from"));
    to_ = CompileChoice(message.to(), compiler.Part("to"));
    by_ = compiler.Number("by", message.has_by(), message.by(), {});
  } else {
    from_ = CompileChoice(message, compiler);
  }
  varies_ = message.has_from() || message.has_choose();
  const auto is_valid = [&masks = compiler.program().library.masks](const Selection& last) {
    return last.from < masks.size() && (last.to < masks.size() || last.share == 0) && kAnyWeight(last.share);
  };
  if (varies_) last_ = compiler.AddField<Selection>("last", is_valid);
}

LayerMask::Choice LayerMask::CompileChoice(const v1::MaskChoice& message, const NodeCompiler& compiler) {
  if (!(message.has_name() || message.has_choose()) || message.has_to() || message.has_by()) {
    compiler.Error(compiler.source(),
                   "a mask is a name, or has 'choose'; or it blends 'from' one such 'to' another, 'by' a number");
    return {};
  }
  if (message.has_name()) return {FindMask(message.name(), compiler["name"], compiler)};

  const uint16_t empty =
      UseMask(nullptr, compiler, [&] { return Mask(std::vector<float>(compiler.rig().skeleton().size())); });
  Choice choice{empty, compiler.Typed("choose", ParameterType::kId, true, message.choose())};
  for (const std::string& name : MaskNames(compiler))
    choice.named.emplace_back(Hash(name), FindMask(name, compiler.source(), compiler));
  if (const std::optional<Syntax> syntax =
          ParseExpression(message.choose(), compiler["choose"], compiler.diagnostics())) {
    CheckResults(*syntax, compiler["choose"], compiler);
  }
  return choice;
}

uint16_t LayerMask::Choice::Read(const Context& context) const {
  if (!name) return mask;
  const auto found = std::ranges::find(named, IdIn(Number(*name, context)), &std::pair<uint64_t, uint16_t>::first);
  return found != named.end() ? found->second : mask;
}

void LayerMask::ReadExpressions(Context& context) const {
  context[last_] = {from_.Read(context), to_.Read(context), static_cast<float>(Bounded(Number(by_, context), 0, 1))};
}

void CheckMasks(const NodeCompiler& file) {
  const auto& masks = file.scope().graph().message->masks();
  if (masks.size() > kMaxMasks)
    return file.Error(file["masks"], fmt::format("this graph has more than the limit of {} masks", kMaxMasks));
  for (const auto* entry : SortedByKey(masks)) {
    const Source where = file["masks"][entry->first];
    if (file.rig().masks.contains(entry->first))
      file.Error(where, fmt::format("the rig has a mask {} already", Quoted(entry->first)));
    FindMask(entry->first, where, file);
  }
}

}  // namespace posecast::graph
