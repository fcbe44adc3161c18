#include "posecast/world/program_pins.h"

#include <algorithm>
#include <set>

namespace posecast {

void ProgramPins::Replace(const std::shared_ptr<const graph::Catalog>& catalog) {
  for (const std::shared_ptr<const graph::Program>& program : catalog_->AllPrograms()) pins_[program.get()] = {program};
  catalog_ = catalog;
  last_of_catalog_ = nullptr;
  std::erase_if(pins_, [this](const auto& entry) { return catalog_->Holds(*entry.first); });
  Renew();
}

void ProgramPins::Pin(const graph::Instance& instance) {
  instance.VisitPrograms([this](uint8_t /*library*/, const graph::Program& program) {
    if (&program == last_of_catalog_) return;
    if (const auto pinned = pins_.find(&program); pinned != pins_.end()) {
      pinned->second.unused_since.reset();
    } else if (catalog_->Holds(program)) {
      last_of_catalog_ = &program;
    } else {
      pins_[&program] = {program.shared_from_this()};
      Renew();
    }
  });
}

void ProgramPins::RestartCounting() {
  for (auto& [program, pinned] : pins_) pinned.unused_since.reset();
}

ProgramPins::Programs ProgramPins::Release(uint64_t tick, uint64_t kept_ticks, Characters characters) {
  if (std::ranges::any_of(pins_, [](const auto& entry) { return !entry.second.unused_since; })) {
    std::set<const graph::Program*> running;
    characters([&](const graph::Instance& instance) {
      instance.VisitPrograms([&](uint8_t /*library*/, const graph::Program& program) { running.insert(&program); });
    });
    for (auto& [program, pinned] : pins_) {
      if (!pinned.unused_since && !running.contains(program)) pinned.unused_since = tick;
    }
  }

  Programs released;
  std::erase_if(pins_, [&](const auto& entry) {
    const auto& [program, unused_since] = entry.second;
    if (!unused_since || tick <= *unused_since + kept_ticks) return false;
    // The catalog may have been given the same graph since.
    if (!catalog_->Holds(*program)) released.push_back(program);
    return true;
  });
  if (!released.empty()) Renew();
  return released;
}

void ProgramPins::Renew() {
  auto owners = std::make_shared<std::vector<std::shared_ptr<const void>>>();
  owners->push_back(catalog_);
  for (const auto& [program, pinned] : pins_) owners->push_back(pinned.program);
  lease_ = std::move(owners);
}

}  // namespace posecast
