// The group and input nodes. A group is a reusable part of a graph file, which sees its own inputs and the file's
// parameters and values. It is compiled afresh for each use, so nothing is left of these nodes at run time.
#include <algorithm>

#include <fmt/format.h>

#include "posecast/diagnostics/names.h"
#include "posecast/graph/nodes/kinds.h"

namespace posecast::graph {

// One use of a group, while it is being compiled.
struct GroupUse {
  const v1::Group& definition;
  const v1::GroupNode& message;
  const NodeCompiler& caller;  // The compiler of the group node.
};

namespace {

// Adds each of the group's inputs to its scope as a value: the expression that `use` passes, or else the input's
// default.
void AddGroupInputs(const GroupUse& use, const NodeCompiler& definition, Scope& scope) {
  const NodeCompiler given = use.caller.Part("inputs");
  const NodeCompiler declared = given.WrittenIn(scope.file(), definition.Part("inputs"), nullptr);
  for (const auto* entry : SortedByKey(use.message.inputs())) {
    if (use.definition.inputs().contains(entry->first)) continue;
    given.Error(given[entry->first], [&] { return NoSuch("input", entry->first, use.definition.inputs(), kKeyOf); });
  }
  for (const auto* entry : SortedByKey(use.definition.inputs())) {
    const auto& [name, input] = *entry;
    const bool is_trigger = input.type() == v1::PARAMETER_TYPE_TRIGGER;
    const ParameterType type = is_trigger ? ParameterType::kBool : static_cast<ParameterType>(input.type());
    std::optional<Symbol> symbol;
    if (input.type() == v1::PARAMETER_TYPE_UNSPECIFIED) {
      declared.Error(declared[name], fmt::format("input {} needs a 'type'", Quoted(name)));
    } else if (const auto text = use.message.inputs().find(name); text != use.message.inputs().end()) {
      symbol = given.Compile(name, type, text->second);
    } else if (input.has_default_()) {
      symbol = declared.Part(name).Compile("default", type, input.default_());
    } else {
      given.Error(given.source(), fmt::format("this group needs the input {}", Quoted(name)));
    }
    scope.AddValue(name, std::move(symbol), declared[name], use.caller.lifetime());
  }
}

// Reports an error for each pose that `use` passes but the group does not declare, and for each declared pose that
// `use` omits.
void CheckGroupPoses(const GroupUse& use) {
  const auto& declared = use.definition.poses();
  for (const auto* entry : SortedByKey(use.message.poses())) {
    if (std::ranges::find(declared, entry->first) != declared.end()) continue;
    use.caller.Error(use.caller["poses"][entry->first], NoSuch("pose input", entry->first, declared));
  }
  for (const std::string& name : declared) {
    if (!use.message.poses().contains(name))
      use.caller.Error(use.caller["poses"], fmt::format("this group needs the pose {}", Quoted(name)));
  }
}

}  // namespace

NodePointer CompileNode(const v1::GroupNode& message, const NodeCompiler& compiler) {
  const GraphSource& graph = compiler.scope().graph();
  const auto found = graph.message->groups().find(message.use());
  if (found == graph.message->groups().end()) {
    compiler.Error(compiler["use"], [&] { return NoSuch("group", message.use(), graph.message->groups(), kKeyOf); });
    return MakeRest();
  }
  for (const GroupUse* outer = compiler.group(); outer != nullptr; outer = outer->caller.group()) {
    if (&outer->definition != &found->second) continue;
    compiler.Error(compiler["use"], fmt::format("group {} is inside itself", Quoted(message.use())));
    return MakeRest();
  }

  const GroupUse use{found->second, message, compiler};
  const NodeCompiler definition = compiler.GroupDefinition(message.use());
  Scope scope(compiler.scope().file(),
              compiler.scope().prefix() + (message.has_name() ? message.name() : message.use()) + '/');
  if (!scope.HasRoomFor(use.definition.inputs_size(), definition["inputs"])) return MakeRest();
  AddGroupInputs(use, definition, scope);
  CheckGroupPoses(use);
  return compiler.WrittenIn(scope, definition, &use).Input("pose", use.definition.pose(), compiler.sync());
}

NodePointer CompileNode(const v1::InputNode& message, const NodeCompiler& compiler) {
  const GroupUse* use = compiler.group();
  if (use == nullptr) {
    compiler.Error(compiler.source(), "an 'input' node can only stand in a group");
    return MakeRest();
  }
  const std::string& name = message.name();
  if (const auto& declared = use->definition.poses(); std::ranges::find(declared, name) == declared.end()) {
    compiler.Error(compiler["name"], NoSuch("pose input", name, declared));
    return MakeRest();
  }
  const auto pose = use->message.poses().find(name);
  if (pose == use->message.poses().end()) return MakeRest();  // CheckGroupPoses has reported this.
  const NodeCompiler& caller = use->caller;
  return compiler.WrittenIn(caller.scope(), caller.Part("poses"), caller.group())
      .Input(name, pose->second, compiler.sync());
}

}  // namespace posecast::graph
