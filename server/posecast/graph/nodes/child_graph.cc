// The graph node, which plays another graph file. A child graph is compiled into its parent's program, so nothing is
// left of this node at run time.
#include <fmt/core.h>

#include "posecast/diagnostics/names.h"
#include "posecast/graph/nodes/kinds.h"

namespace posecast::graph {
namespace {

// Returns the name of a child graph whose node gives none: its file's name, without folder or extensions.
std::string DefaultName(const std::string& path) {
  const std::string file = path.substr(path.find_last_of("/\\") + 1);
  return file.substr(0, file.find('.'));
}

// Returns why `child` cannot be a child graph of `parent`, or an empty string if it can.
std::string WhyNotChild(const GraphSource& child, const Scope& parent) {
  int depth = 0;
  for (const Scope* scope = &parent; scope != nullptr; scope = scope->parent(), ++depth) {
    if (&scope->graph() == &child) return "is inside itself";
  }
  if (depth > kMaxChildDepth) return fmt::format("is nested more than {} graphs deep", kMaxChildDepth);
  return SameSkeleton(child.rig->skeleton(), parent.graph().rig->skeleton()) ? "" : "is for another skeleton";
}

}  // namespace

NodePointer CompileNode(const v1::GraphNode& message, const NodeCompiler& compiler) {
  const std::string& path = message.path();
  if (path.empty()) {
    compiler.Error(compiler["path"], "a graph node needs a 'path'");
    return MakeRest();
  }
  Scope& parent = compiler.scope();
  const std::string name = message.has_name() ? message.name() : DefaultName(path);
  const std::string full_name = compiler.ClaimName("child graph or slot", name);

  GraphFinder& finder = parent.compilation().finder;
  if (!finder.Exists(parent.graph(), path)) {
    const std::string missing = fmt::format("there is no file {}", Quoted(path));
    if (!message.has_fallback()) {
      compiler.Error(compiler["path"], missing + ", and the node has no 'fallback'");
      return MakeRest();
    }
    compiler.diagnostics().Warning(compiler["path"], missing + ", so the fallback plays");
    return compiler.Input("fallback", message.fallback(), compiler.sync());
  }

  const std::shared_ptr<const GraphSource> child = finder.Find(parent.graph(), path, compiler.diagnostics());
  if (child == nullptr) return MakeRest();
  if (const std::string reason = WhyNotChild(*child, parent); !reason.empty()) {
    compiler.Error(compiler["path"], fmt::format("graph {} {}", Quoted(path), reason));
    return MakeRest();
  }
  parent.compilation().has_unread_parts |= message.has_fallback();
  ExpressionState lifetime;
  Scope scope(parent.compilation(), *child, &parent, full_name + '/', lifetime);
  return NodeCompiler::CompileGraph(scope, lifetime, message.variation(), &compiler);
}

}  // namespace posecast::graph
