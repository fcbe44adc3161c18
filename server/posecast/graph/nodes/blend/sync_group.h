#pragma once

#include <memory>
#include <string>

#include "posecast/graph/compile/node_compiler.h"
#include "posecast/graph/nodes/blend/pace.h"

namespace posecast::v1 {
class SyncGroup;
}

namespace posecast::graph {

// One of a file's `sync_groups`: a position that nodes in different branches follow. No node is above them all to weigh
// them first, so it moves at the pace of the weights that they had on the last tick.
class NamedSyncGroup {
 public:
  NamedSyncGroup(const v1::SyncGroup& message, const NodeCompiler& compiler);

  SyncGroup& clips() { return clips_; }
  const SyncGroup& clips() const { return clips_; }
  void Complete(const NodeCompiler& compiler);

  // A member starts. So does the group, at `offset`, if nothing is following it; or if it plays once, and has ended or
  // was being followed by that member.
  SyncPosition Join(Context& context, const Offset& offset, bool was_running) const;
  // Whether it has not moved since it started.
  bool is_fresh(const Context& context) const { return context[clock_].moved_on == 0; }
  // How it moves on this tick. The first member to ask makes it do so.
  SyncStep Step(Context& context) const;
  // Counts the member's clips towards the next step.
  void Weigh(Context& context, const Node& member, double weight) const;

  SyncPosition position(const Context& context) const { return context[clock_].to; }
  double length(const Context& context) const { return context[clock_].length; }

 private:
  struct Clock {
    SyncPosition from;
    SyncPosition to;
    double first_span_share;
    double length;
    uint64_t moved_on;    // A tick.
    uint64_t runs_until;  // The tick after the last on which a member ran.

    bool IsSound() const { return from.IsSound() && to.IsSound() && kAnyWeight(first_span_share) && length >= 0; }
  };

  SyncGroup clips_;
  Pace pace_;
  Field<Clock> clock_;
  Field<double> weights_;  // One for each clip.
};

// These two stand before and after the file's nodes are compiled.
void DeclareSyncGroups(const NodeCompiler& file);
void CompleteSyncGroups(const NodeCompiler& file);

// Null after an error.
std::shared_ptr<NamedSyncGroup> FindSyncGroup(const std::string& name, const NodeCompiler& node);
// The node's clips must have been compiled to follow the group.
NodePointer MakeSyncMember(NodePointer node, std::shared_ptr<const NamedSyncGroup> group, const NodeCompiler& compiler);

}  // namespace posecast::graph
