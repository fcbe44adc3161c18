#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "posecast/diagnostics/diagnostics.h"
#include "posecast/graph/program.h"

namespace posecast::graph {

// Finds reads of an event that can only be sampled later in the tick. Places are the origins of nodes and states.
class EventOrder {
 public:
  // Places are added in the order of their numbers.
  void AddPlace(uint32_t parent) { places_.push_back({parent}); }
  // Its inputs take turns, so their numbers say nothing of which comes first.
  void MarkChoice(uint32_t place) { places_[place].is_choice = true; }

  void AddSampler(uint64_t event, uint32_t place) { samplers_[event].push_back(place); }
  // What is attached to it could sample anything.
  void AddSlot(uint32_t place) { slots_.push_back(place); }
  // The read comes after all places below `position` have advanced.
  void AddRead(uint64_t event, uint32_t place, uint32_t position, const Source& where) {
    reads_.push_back({event, place, position, where});
  }

  void Report(const Program& program, Diagnostics& diagnostics) const;

 private:
  struct Place {
    uint32_t parent;
    bool is_choice = false;
  };

  struct Read {
    uint64_t event;
    uint32_t place;
    uint32_t position;
    Source where;
  };

  bool ComesAfter(uint32_t sampler, const Read& read) const;

  std::vector<Place> places_;
  std::map<uint64_t, std::vector<uint32_t>> samplers_;
  std::vector<uint32_t> slots_;
  std::vector<Read> reads_;
};

}  // namespace posecast::graph
