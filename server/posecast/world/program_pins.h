#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include <absl/functional/function_ref.h>

#include "posecast/graph/catalog.h"
#include "posecast/graph/instance.h"

namespace posecast {

// Keeps alive the versions of programs that a world's recent past points into.
//
// A world's history, events and waiting orders hold plain pointers. Each leads into the catalog that the world last
// used, or into a program that is pinned here. A pin is released once no character has run its program for as long as
// the world can look back.
class ProgramPins {
 public:
  using Programs = std::vector<std::shared_ptr<const graph::Program>>;
  // Calls its argument with each character of the world.
  using Characters = absl::FunctionRef<void(absl::FunctionRef<void(const graph::Instance&)>)>;

  explicit ProgramPins(std::shared_ptr<const graph::Catalog> catalog) : catalog_(std::move(catalog)) { Renew(); }

  // Call this when the world takes anything from a catalog. A catalog that it never uses leaves no pins.
  void Use(const std::shared_ptr<const graph::Catalog>& catalog) {
    if (catalog != catalog_) Replace(catalog);
  }
  // Pins the programs of a character that has been restored.
  void Pin(const graph::Instance& instance);
  // Call this when the world's ticks have jumped, since the ticks that pins have counted from then mean nothing.
  void RestartCounting();

  // Notes which programs no character runs any more, and returns those that have been unused for over `kept_ticks`.
  // No order may be waiting.
  Programs Release(uint64_t tick, uint64_t kept_ticks, Characters characters);

  // Whoever holds this keeps alive all that the world points into now. It is replaced whenever that changes.
  const std::shared_ptr<const void>& lease() const { return lease_; }

 private:
  struct Pinned {
    std::shared_ptr<const graph::Program> program;
    std::optional<uint64_t> unused_since;
  };

  void Replace(const std::shared_ptr<const graph::Catalog>& catalog);
  void Renew();

  std::shared_ptr<const graph::Catalog> catalog_;
  std::map<const graph::Program*, Pinned> pins_;
  const graph::Program* last_of_catalog_ = nullptr;  // Saves looking the same program up for each character.
  std::shared_ptr<const void> lease_;
};

}  // namespace posecast
