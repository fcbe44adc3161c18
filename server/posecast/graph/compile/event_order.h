// Tells a graph's author when an expression reads an event before anything can have sampled it.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "posecast/diagnostics/diagnostics.h"
#include "posecast/graph/program.h"

namespace posecast::graph {

// Finds expressions that read an event which is only sampled later in the tick, or is never sampled. An origin is the
// depth-first number of a node or a state. Nodes advance in that order, so the compiler gives this class the origin of
// each read, and of each sampler: a node or state that produces the event.
class EventOrder {
 public:
  // Adds the next origin, as a child of `parent`. Origins must be added in numerical order.
  void AddOrigin(uint32_t parent) { entries_.push_back({parent}); }
  // Marks a node that chooses among its inputs, such as a machine or a select. Those inputs can run in any order,
  // whatever their origins.
  void MarkChoice(uint32_t origin) { entries_[origin].is_choice = true; }

  // Records that the node or state at `origin` samples the event or curve.
  void AddSampler(uint64_t event, uint32_t origin) { samplers_[event].push_back(origin); }
  // Records a slot. The graph that is attached to it could sample anything.
  void AddSlot(uint32_t origin) { slots_.push_back(origin); }
  // Records that an expression at `origin` reads `event`. The expression is evaluated after all nodes whose origins are
  // less than `read_after` have advanced.
  void AddRead(uint64_t event, uint32_t origin, uint32_t read_after, const Source& where) {
    reads_.push_back({event, origin, read_after, where});
  }

  // Reports advice, a warning that only `posecast check` shows, for each read that can never see its event.
  void Report(const Program& program, Diagnostics& diagnostics) const;

 private:
  // A node or state in the tree of origins.
  struct Entry {
    uint32_t parent;
    bool is_choice = false;
  };

  // An expression's read of an event. AddRead describes the members.
  struct Read {
    uint64_t event;
    uint32_t origin;
    uint32_t read_after;
    Source where;
  };

  // Returns whether the node or state whose origin is `sampler` always runs after `read` is evaluated.
  bool ComesAfter(uint32_t sampler, const Read& read) const;

  std::vector<Entry> entries_;                          // One entry for each origin.
  std::map<uint64_t, std::vector<uint32_t>> samplers_;  // The origins that sample each event id.
  std::vector<uint32_t> slots_;
  std::vector<Read> reads_;
};

}  // namespace posecast::graph
