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

// One of a file's `sync_groups`: a shared playback position that its members, which are nodes in different parts of the
// graph, follow. No node above them all can collect their weights first, so the position advances at the speed given by
// their weights on the previous tick.
class NamedSyncGroup {
 public:
  NamedSyncGroup(const v1::SyncGroup& message, const NodeCompiler& compiler);

  // Returns the clips that follow the group.
  SyncGroup& clips() { return clips_; }
  const SyncGroup& clips() const { return clips_; }
  // Adds the fields that depend on the group's clips. Call it once all the members have been compiled.
  void Complete(const NodeCompiler& compiler);

  // Adds a member that is starting, and returns the position for it to start at. The group restarts at `offset` if no
  // member is following it. A non-looping group also restarts if it has ended, or if `was_running` says that this
  // member was already following it.
  SyncPosition Join(Context& context, const StartOffset& offset, bool was_running) const;
  // Returns whether the position has not moved since the group started.
  bool is_fresh(const Context& context) const { return context[clock_].updated_tick == 0; }
  // Returns how the position moves on this tick. Only the first call of a tick advances the position.
  SyncUpdate Update(Context& context) const;
  // Accumulates the weights of the clips in `member`, multiplied by `weight`. They set the speed of the next Update.
  void Weigh(Context& context, const Node& member, double weight) const;

  SyncPosition position(const Context& context) const { return context[clock_].to; }
  // Returns the seconds that one loop takes at the present pace.
  double length(const Context& context) const { return context[clock_].length; }

 private:
  // The group's last update, as the character's state holds it.
  struct Clock {
    SyncPosition from;
    SyncPosition to;
    double first_span_share;  // As in SyncUpdate.
    double length;            // The seconds that one loop takes at the present speed.
    uint64_t updated_tick;    // The tick of the last update, or 0.
    uint64_t runs_until;      // The tick after the last on which a member ran.

    bool IsValid() const { return from.IsValid() && to.IsValid() && kAnyWeight(first_span_share) && length >= 0; }
  };

  SyncGroup clips_;
  Pace pace_;
  Field<Clock> clock_;
  Field<double> weights_;  // The weight of each clip, gathered since the last update.
};

// Creates the file's `sync_groups`. Call this before the file's nodes are compiled.
void DeclareSyncGroups(const NodeCompiler& file);
// Calls Complete on each of the file's sync groups. Call this after the file's nodes are compiled.
void CompleteSyncGroups(const NodeCompiler& file);

// Returns the file's sync group called `name`, or null after reporting an error.
std::shared_ptr<NamedSyncGroup> FindSyncGroup(const std::string& name, const NodeCompiler& node);
// Wraps a node so that it is a member of the group. The node's clips must have been compiled to follow the group.
NodePointer MakeSyncMember(NodePointer node, std::shared_ptr<const NamedSyncGroup> group, const NodeCompiler& compiler);

}  // namespace posecast::graph
