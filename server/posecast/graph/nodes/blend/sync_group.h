// Named sync groups, which keep nodes in step although they are in different branches of a graph.
#pragma once

#include <memory>
#include <string>

#include "posecast/graph/compile/node_compiler.h"
#include "posecast/graph/nodes/blend/pace.h"

namespace posecast::v1 {
class SyncGroup;
}

namespace posecast::graph {

// One of a file's `sync_groups`: a position that nodes in different branches, its members, follow. No node is above
// them all to weigh them first, so the position moves at the pace of the weights that they had on the last tick.
class NamedSyncGroup {
 public:
  NamedSyncGroup(const v1::SyncGroup& message, const NodeCompiler& compiler);

  SyncGroup& clips() { return clips_; }
  const SyncGroup& clips() const { return clips_; }
  // Adds the fields that depend on the group's clips. Call it once all the members have been compiled.
  void Complete(const NodeCompiler& compiler);

  // Call this when a member starts. Returns the position to start at. The group itself starts afresh, at `offset`, if
  // nothing is following it; or if it plays once, and either has ended or `was_running` says that this member was
  // following it.
  SyncPosition Join(Context& context, const StartOffset& offset, bool was_running) const;
  // Returns whether the position has not moved since the group started.
  bool is_fresh(const Context& context) const { return context[clock_].moved_on == 0; }
  // Returns how the position moves on this tick. The first member to ask makes it move.
  SyncUpdate Update(Context& context) const;
  // Adds the weights of the member's clips to those that will set the pace of the next Update.
  void Weigh(Context& context, const Node& member, double weight) const;

  SyncPosition position(const Context& context) const { return context[clock_].to; }
  // Returns the seconds that one loop takes at the present pace.
  double length(const Context& context) const { return context[clock_].length; }

 private:
  // The group's last update, as the character's state holds it.
  struct Clock {
    SyncPosition from;
    SyncPosition to;
    double first_span_share;
    double length;
    uint64_t moved_on;    // The tick of the last update, or 0.
    uint64_t runs_until;  // The tick after the last on which a member ran.

    bool IsValid() const { return from.IsValid() && to.IsValid() && kAnyWeight(first_span_share) && length >= 0; }
  };

  SyncGroup clips_;
  Pace pace_;
  Field<Clock> clock_;
  Field<double> weights_;  // The weight of each clip, gathered since the last update.
};

// Call these two before and after the file's nodes are compiled.
void DeclareSyncGroups(const NodeCompiler& file);
void CompleteSyncGroups(const NodeCompiler& file);

// Returns the file's group of that name, or null after reporting an error.
std::shared_ptr<NamedSyncGroup> FindSyncGroup(const std::string& name, const NodeCompiler& node);
// Wraps a node so that it is a member of the group. The node's clips must have been compiled to follow the group.
NodePointer MakeSyncMember(NodePointer node, std::shared_ptr<const NamedSyncGroup> group, const NodeCompiler& compiler);

}  // namespace posecast::graph
