// Says who may call each of the server's methods. A method that has no rule here is refused to everyone.
//
// Posecast's own methods give their roles in control.proto and stream.proto, from which their rules are generated.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "posecast/access/grant.h"
#include "posecast/v1/methods.h"

namespace posecast {

// The access rule of one method.
struct Rule {
  std::string_view service;
  std::string_view method;
  std::optional<Role> least;  // The minimum role that a caller needs. If empty, the method needs no token.
};

inline constexpr std::string_view kControlService = "posecast.v1.ControlService";
inline constexpr std::string_view kStreamService = "posecast.v1.StreamService";

#define POSECAST_RULE(Service, Method, kRole) {k##Service, #Method, Role::kRole},
inline constexpr auto kRules = std::to_array<Rule>({
    {"grpc.health.v1.Health", "Check", std::nullopt},
    {"grpc.health.v1.Health", "Watch", std::nullopt},
    {"grpc.reflection.v1alpha.ServerReflection", "ServerReflectionInfo", Role::kAdmin},
    {"grpc.reflection.v1.ServerReflection", "ServerReflectionInfo", Role::kAdmin},
    POSECAST_METHODS(POSECAST_RULE)  // This adds a rule for each method of Posecast's two services.
});
#undef POSECAST_RULE

// The placeholder rule for a call of any method that is not in kRules.
inline constexpr Rule kUnknownMethod = {"", "unknown", std::nullopt};

// Returns the method's rule, or null if it has none.
constexpr const Rule* RuleFor(std::string_view service, std::string_view method) {
  for (const Rule& rule : kRules) {
    if (rule.method == method && rule.service == service) return &rule;
  }
  return nullptr;
}

}  // namespace posecast
