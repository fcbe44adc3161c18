#include "posecast/c/authority/requests.h"

#include <algorithm>
#include <utility>

#include <glm/gtc/type_ptr.hpp>

#include "posecast/base/status_macros.h"
#include "posecast/c/internal/calls.h"
#include "posecast/c/internal/inputs.h"
#include "posecast/c/internal/interest.h"

namespace posecast::c {
namespace {

When ReadWhen(double seconds_ago, const posecast_moment& moment) {
  if (moment.to_tick == 0) return SecondsAgo{seconds_ago};
  return Moment{moment.from_tick, moment.to_tick, moment.fraction};
}

// Converts a box's size along each axis. A negative size stays negative, so that the world refuses it.
glm::dvec3 ReadExtents(const glm::dvec3& extents, const Axes& axes) {
  const glm::dmat3 matrix = axes.matrix();
  return glm::dmat3(glm::abs(matrix[0]), glm::abs(matrix[1]), glm::abs(matrix[2])) * extents;
}

}  // namespace

absl::StatusOr<std::vector<std::string>> ReadNames(const char* const* first, size_t count, const std::string& what) {
  POSECAST_ASSIGN(const std::vector<const char*> names, ReadArray(first, count, what));
  if (std::ranges::find(names, nullptr) != names.end())
    return absl::InvalidArgumentError("one of the " + what + " is null");
  return std::vector<std::string>(names.begin(), names.end());
}

absl::StatusOr<std::vector<SetParameter>> ReadValues(const posecast_command* first, size_t count, const Axes& axes) {
  POSECAST_ASSIGN(const std::vector<posecast_command> commands, ReadCommands(first, count));
  std::vector<SetParameter> values;
  for (const posecast_command& command : commands) {
    POSECAST_ASSIGN(Command read, Read(command, axes));
    auto* value = std::get_if<SetParameter>(&read);
    if (value == nullptr) return absl::InvalidArgumentError("each value must be a command that sets a parameter");
    values.push_back(std::move(*value));
  }
  return values;
}

absl::StatusOr<std::vector<Correction>> ReadCorrections(const posecast_command* first, size_t count, const Axes& axes) {
  POSECAST_ASSIGN(const std::vector<posecast_command> commands, ReadCommands(first, count));
  std::vector<Correction> corrections;
  for (const posecast_command& command : commands) {
    POSECAST_ASSIGN(const Command read, Read(command, axes));
    const auto* place = std::get_if<Place>(&read);
    if (place == nullptr)
      return absl::InvalidArgumentError("each correction must be a command that places a character");
    corrections.push_back({command.character, *place});
  }
  return corrections;
}

absl::StatusOr<WorldOptions> Read(const posecast_world_options* options, const Axes& axes) {
  POSECAST_ASSIGN(const posecast_world_options given, ReadSized(options));
  WorldOptions read{.stepped = given.stepped != 0, .ground = axes.Length(given.ground)};
  if (given.tick_rate != 0) read.tick_rate = given.tick_rate;
  if (given.history_seconds != 0 || given.has_history_seconds != 0) read.history_seconds = given.history_seconds;
  if (given.has_no_ground != 0) read.ground.reset();
  read.max_moment_ticks = static_cast<uint32_t>(std::min<uint64_t>(given.max_moment_ticks, UINT32_MAX));

  POSECAST_ASSIGN(const std::vector<posecast_tier> tiers, ReadArray(given.tiers, given.tier_count, "tiers"));
  for (const auto& [error, drop_below, every] : tiers)
    read.tiers.push_back(
        {error != 0 ? axes.Length(error) : Tier().error, axes.Length(drop_below), std::max(every, 1U)});
  POSECAST_ASSIGN(read.exposed_parameters,
                  ReadNames(given.exposed_parameters, given.exposed_parameter_count, "exposed parameters"));
  POSECAST_ASSIGN(read.exposed_curves, ReadNames(given.exposed_curves, given.exposed_curve_count, "exposed curves"));
  return read;
}

absl::StatusOr<NewCharacter> Read(const posecast_new_character* character, const Axes& axes) {
  POSECAST_ASSIGN(const posecast_new_character given, ReadSized(character));
  NewCharacter read{.graph = TextOf(given.graph),
                    .variation = TextOf(given.variation),
                    .placement = ReadPlacement(given.placement, axes),
                    .rig = TextOf(given.rig),
                    .game_id = given.game_id,
                    .groups = given.groups != 0 || given.has_groups != 0 ? given.groups : 1,
                    .applies_root_motion = given.ignores_root_motion == 0,
                    .scale = given.scale != 0 ? given.scale : 1};
  if (given.seed != 0 || given.has_seed != 0) read.seed = given.seed;
  POSECAST_ASSIGN(read.parameters, ReadValues(given.parameters, given.parameter_count, axes));
  POSECAST_ASSIGN(read.blackboards, ReadNames(given.blackboards, given.blackboard_count, "blackboards"));
  return read;
}

absl::StatusOr<ViewRule> Read(const posecast_view_rule* rule, const Axes& axes) {
  POSECAST_ASSIGN(const posecast_view_rule given, ReadSized(rule));
  ViewRule read;
  if (given.interest != nullptr) {
    POSECAST_ASSIGN(read.interest, Read(given.interest, axes));
  }
  if (given.only_count != 0 || given.has_only != 0) {
    POSECAST_ASSIGN(read.only, ReadArray(given.only, given.only_count, "characters of 'only'"));
  }
  POSECAST_ASSIGN(read.hidden, ReadArray(given.hidden, given.hidden_count, "hidden characters"));
  POSECAST_ASSIGN(read.owned, ReadArray(given.owned, given.owned_count, "owned characters"));
  return read;
}

absl::StatusOr<HitQuery> Read(const posecast_hit_query& query, const Axes& axes) {
  if (query.shape < POSECAST_RAY || query.shape > POSECAST_CAPSULE)
    return absl::InvalidArgumentError("there is no shape of query " + std::to_string(query.shape));
  const Ray ray{axes.Point(glm::make_vec3(query.origin)), axes.Direction(glm::make_vec3(query.direction)),
                query.length != 0 ? axes.Length(query.length) : Ray().length, axes.Length(query.radius),
                query.shape == POSECAST_PIERCING_RAY};
  HitQuery read{ray, ReadWhen(query.seconds_ago, query.moment)};
  if (query.shape == POSECAST_OVERLAP) read.shape = Overlap{ray.origin, ray.radius};
  if (query.shape == POSECAST_CAPSULE)
    read.shape = Overlap{ray.origin, ray.radius, axes.Point(glm::make_vec3(query.end))};

  HitFilter& filter = read.filter;
  POSECAST_ASSIGN(filter.ignore, ReadArray(query.ignored, query.ignored_count, "ignored characters"));
  if (query.ignore != 0) filter.ignore.push_back(query.ignore);
  if (query.groups != 0 || query.has_groups != 0) filter.groups = query.groups;
  POSECAST_ASSIGN(filter.hitbox_groups, ReadNames(query.hitbox_groups, query.hitbox_group_count, "hitbox groups"));
  POSECAST_ASSIGN(filter.skip_windows, ReadNames(query.skip_windows, query.skip_window_count, "windows to skip"));
  filter.blocked_by_obstacles = query.blocked_by_obstacles != 0;
  return read;
}

absl::StatusOr<LocateQuery> Read(const posecast_locate_query& query, const Axes& /*axes*/) {
  LocateQuery read{
      .character = query.character, .when = ReadWhen(query.seconds_ago, query.moment), .hitboxes = query.hitboxes != 0};
  POSECAST_ASSIGN(read.joints, ReadNames(query.joints, query.joint_count, "joints"));
  POSECAST_ASSIGN(read.sockets, ReadNames(query.sockets, query.socket_count, "sockets"));
  return read;
}

absl::StatusOr<Obstacle> Read(const posecast_obstacle& obstacle, const Axes& axes) {
  Obstacle read{TextOf(obstacle.name), ReadPlacement(obstacle.placement, axes),
                ReadExtents(glm::make_vec3(obstacle.half_extents), axes), axes.Length(obstacle.radius)};
  POSECAST_TRY(CheckArray(obstacle.vertices, obstacle.vertex_count, "vertices"));
  read.vertices.resize(obstacle.vertex_count);
  for (size_t i = 0; i < read.vertices.size(); ++i)
    read.vertices[i] = axes.Point(glm::make_vec3(obstacle.vertices + 3 * i));
  POSECAST_ASSIGN(read.indices, ReadArray(obstacle.indices, obstacle.index_count, "indices"));
  return read;
}

}  // namespace posecast::c
