// Checks and stores the rules by which a game server restricts what subscribers see.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include <absl/status/status.h>

#include "posecast/wire/interest.h"

namespace posecast {

// Returns an error if `name` is too long for a subscriber's name.
absl::Status CheckSubscriberName(const std::string& name);

// These validate an interest or a rule, and put it in canonical form: ids sorted and unique, and default tier distances
// filled in. They return an error for a value that is out of range.
absl::Status Normalize(Interest& interest);
absl::Status Normalize(ViewRule& rule);

// Holds the view rules that the game has set in one world, by subscriber's name. The empty name has the default rule,
// which always exists.
class ViewRules {
 public:
  static constexpr size_t kMaxRules = 100'000;

  // Rules by name. In a list of changes, each is the rule from before the change, and is null if there was none.
  using ByName = std::map<std::string, std::shared_ptr<const ViewRule>>;

  // Validates `rule` and sets it for the subscriber `name`. An empty `rule` removes the subscriber's rule.
  absl::Status Set(const std::string& name, std::optional<ViewRule> rule);

  // Returns the rule that is set for `name`, or null. It does not fall back to the default rule.
  const ViewRule* Find(const std::string& name) const;
  // Returns the rule that applies to `name`: its own, or else the default rule.
  const ViewRule& For(const std::string& name) const;
  const ByName& all() const { return rules_; }

  // Returns the previous value of each rule that has changed since the last tick.
  const ByName& changes() const { return changes_; }
  // Replaces the list of changes, and returns the old one.
  ByName ExchangeChanges(ByName changes) { return std::exchange(changes_, std::move(changes)); }

 private:
  ByName rules_ = {{"", std::make_shared<const ViewRule>()}};
  ByName changes_;
};

}  // namespace posecast
