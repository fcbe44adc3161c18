#include "posecast/world/assets/program_pins.h"

#include <algorithm>
#include <set>
#include <utility>

namespace posecast::world_internal {

void ProgramPins::SwitchCatalog(const std::shared_ptr<const graph::Catalog>& catalog) {
  for (const std::shared_ptr<const graph::Program>& program : catalog_->AllPrograms()) {
    const auto older = older_than_catalog_.find(program.get());
    const uint64_t first_run = older != older_than_catalog_.end() ? older->second : catalog_since_;
    pins_.try_emplace(program.get(), Pinned{program, first_run}).first->second.last_run.reset();
  }
  older_than_catalog_.clear();
  catalog_since_ = run_;
  catalog_ = catalog;
  last_of_catalog_ = nullptr;
  std::erase_if(pins_, [this](const auto& entry) {
    if (!catalog_->Holds(*entry.first)) return false;
    older_than_catalog_[entry.first] = entry.second.first_run;
    return true;
  });
  RebuildLease();
}

void ProgramPins::Pin(const graph::Instance& instance) {
  instance.VisitPrograms([this](uint8_t /*library*/, const graph::Program& program) {
    if (&program == last_of_catalog_) return;
    if (const auto pinned = pins_.find(&program); pinned != pins_.end()) {
      pinned->second.last_run.reset();
    } else if (catalog_->Holds(program)) {
      last_of_catalog_ = &program;
    } else {
      pins_[&program] = {program.shared_from_this(), run_};
      RebuildLease();
    }
  });
}

TickRuns ProgramPins::NoteTick(uint64_t tick) {
  KeptTick& kept = kept_ticks_[tick % kept_ticks_.size()];
  kept.history = ++run_;
  return {std::exchange(kept.events, run_), run_};
}

void ProgramPins::NoteRestore(uint64_t tick, bool is_rollback) {
  if (!is_rollback) std::ranges::fill(kept_ticks_, KeptTick());
  kept_ticks_[tick % kept_ticks_.size()].history = run_;
}

ProgramPins::Programs ProgramPins::Release(std::vector<uint64_t> other_runs, ForEachInstance for_each_instance) {
  if (pins_.empty()) return {};
  if (std::ranges::any_of(pins_, [](const auto& entry) { return !entry.second.last_run; })) {
    std::set<const graph::Program*> running;
    for_each_instance([&](const graph::Instance& instance) {
      instance.VisitPrograms([&](uint8_t /*library*/, const graph::Program& program) { running.insert(&program); });
    });
    for (auto& [program, pinned] : pins_) {
      if (!pinned.last_run && !running.contains(program)) pinned.last_run = run_;
    }
  }

  std::vector<uint64_t> runs = std::move(other_runs);
  for (const auto& [events, history] : kept_ticks_) runs.insert(runs.end(), {events, history});
  std::erase(runs, 0);
  std::ranges::sort(runs);

  Programs released;
  std::erase_if(pins_, [&](const auto& entry) {
    const auto& [program, first_run, last_run] = entry.second;
    const auto next = std::ranges::lower_bound(runs, first_run);
    if (!last_run || (next != runs.end() && *next <= *last_run)) return false;
    // The catalog may have been given the same program since it was pinned, and then the program stays in use.
    if (!catalog_->Holds(*program)) released.push_back(program);
    return true;
  });
  if (!released.empty()) RebuildLease();
  return released;
}

void ProgramPins::RebuildLease() {
  auto owners = std::make_shared<std::vector<std::shared_ptr<const void>>>();
  owners->push_back(catalog_);
  for (const auto& [program, pinned] : pins_) owners->push_back(pinned.program);
  lease_ = std::move(owners);
}

}  // namespace posecast::world_internal
