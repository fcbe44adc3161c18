#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include <absl/status/status.h>

#include "posecast/wire/interest.h"

namespace posecast {

// These put ids in order, and refuse what is out of range.
absl::Status Normalize(Interest& interest);
absl::Status Normalize(ViewRule& rule);

// The rules of view that the game has set in one world, by subscriber's name. The empty name has the default rule.
class ViewRules {
 public:
  static constexpr size_t kMaxRules = 100'000;

  // Rules by name. In a list of changes, each is the rule from before the change, and is null if there was none.
  using ByName = std::map<std::string, std::shared_ptr<const ViewRule>>;

  // Without a rule, it takes that name's away.
  absl::Status Set(const std::string& name, std::optional<ViewRule> rule);

  // Returns the rule of that very name, or null.
  const ViewRule* Find(const std::string& name) const;
  // Returns the rule of that name, or else the default rule.
  const ViewRule& For(const std::string& name) const;
  const ByName& all() const { return rules_; }

  // The changes since the last tick.
  const ByName& changes() const { return changes_; }
  ByName ExchangeChanges(ByName changes) { return std::exchange(changes_, std::move(changes)); }

 private:
  ByName rules_ = {{"", std::make_shared<const ViewRule>()}};
  ByName changes_;
};

}  // namespace posecast
