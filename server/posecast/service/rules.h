#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "posecast/access/grant.h"

namespace posecast {

// Who may call a method. One that has no rule is denied to everyone.
struct Rule {
  std::string_view service;
  std::string_view method;
  std::optional<Role> least;  // Without one, it takes no token.
};

inline constexpr std::string_view kControlService = "posecast.v1.ControlService";
inline constexpr std::string_view kStreamService = "posecast.v1.StreamService";

inline constexpr auto kRules = std::to_array<Rule>({
    {"grpc.health.v1.Health", "Check", std::nullopt},
    {"grpc.health.v1.Health", "Watch", std::nullopt},

    {kStreamService, "Subscribe", Role::kViewer},
    {kStreamService, "Download", Role::kViewer},

    {kControlService, "ListGraphs", Role::kController},
    {kControlService, "ListRigs", Role::kController},
    {kControlService, "ListClips", Role::kController},
    {kControlService, "CreateWorld", Role::kController},
    {kControlService, "ListWorlds", Role::kController},
    {kControlService, "DeleteWorld", Role::kController},
    {kControlService, "Step", Role::kController},
    {kControlService, "FinishStep", Role::kController},
    {kControlService, "FollowTicks", Role::kController},
    {kControlService, "Spawn", Role::kController},
    {kControlService, "Despawn", Role::kController},
    {kControlService, "SendCommands", Role::kController},
    {kControlService, "GetCharacter", Role::kController},
    {kControlService, "Explain", Role::kController},
    {kControlService, "WriteBlackboard", Role::kController},
    {kControlService, "GetBlackboard", Role::kController},
    {kControlService, "DeleteBlackboard", Role::kController},
    {kControlService, "SetView", Role::kController},
    {kControlService, "Eject", Role::kController},
    {kControlService, "FindHits", Role::kController},
    {kControlService, "Locate", Role::kController},
    {kControlService, "SetObstacles", Role::kController},
    {kControlService, "SaveSnapshot", Role::kController},
    {kControlService, "LoadSnapshot", Role::kController},
    {kControlService, "HashState", Role::kController},
    {kControlService, "GetStatus", Role::kController},

    // These reach beyond one world.
    {kControlService, "AddGraph", Role::kAdmin},
    {kControlService, "ReloadAssets", Role::kAdmin},
    {kControlService, "ExportWorld", Role::kAdmin},
    {kControlService, "ImportWorld", Role::kAdmin},
    {kControlService, "FinishExport", Role::kAdmin},
    {"grpc.reflection.v1alpha.ServerReflection", "ServerReflectionInfo", Role::kAdmin},
    {"grpc.reflection.v1.ServerReflection", "ServerReflectionInfo", Role::kAdmin},
});

// Stands for every method that is not listed above.
inline constexpr Rule kUnknownMethod = {"", "unknown", std::nullopt};

// Null if it has none.
constexpr const Rule* RuleFor(std::string_view service, std::string_view method) {
  for (const Rule& rule : kRules) {
    if (rule.method == method && rule.service == service) return &rule;
  }
  return nullptr;
}

}  // namespace posecast
