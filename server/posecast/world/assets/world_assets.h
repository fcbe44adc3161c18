// The graphs and rigs that a world runs on: its present catalog, and the older versions that it still points into.
#pragma once

#include <memory>
#include <utility>

#include "posecast/graph/catalog.h"
#include "posecast/world/assets/program_pins.h"

namespace posecast::world_internal {

// Owns a world's catalog, and the pins that keep programs of earlier editions alive. Only the world's thread uses it.
class WorldAssets {
 public:
  // `kept_ticks` must exceed the number of past ticks that the world's history and events keep.
  WorldAssets(std::shared_ptr<const graph::Catalog> catalog, size_t kept_ticks)
      : catalog_(std::move(catalog)), pins_(catalog_, kept_ticks) {}

  const std::shared_ptr<const graph::Catalog>& catalog() const { return catalog_; }
  void set_catalog(std::shared_ptr<const graph::Catalog> catalog) { catalog_ = std::move(catalog); }
  // Notes that the world may now hold pointers into the present catalog. Call it whenever a program is taken from it.
  void NoteCatalogUsed() { pins_.Use(catalog_); }

  ProgramPins& pins() { return pins_; }
  const ProgramPins& pins() const { return pins_; }

 private:
  std::shared_ptr<const graph::Catalog> catalog_;
  ProgramPins pins_;
};

}  // namespace posecast::world_internal
