#include "posecast/messages/hit_messages.h"

#include "posecast/messages/lists.h"
#include "posecast/v1/hit.pb.h"
#include "posecast/v1/obstacle.pb.h"

namespace posecast::wire {
namespace {

void WriteWhen(const When& when, v1::When& out) {
  if (const auto* ago = std::get_if<SecondsAgo>(&when)) return out.set_seconds_ago(ago->seconds);
  const auto& [from_tick, to_tick, fraction] = std::get<Moment>(when);
  out.mutable_moment()->set_from_tick(from_tick);
  out.mutable_moment()->set_to_tick(to_tick);
  out.mutable_moment()->set_fraction(fraction);
}

When ReadWhen(const v1::When& message) {
  if (!message.has_moment()) return SecondsAgo{message.seconds_ago()};
  return Moment{message.moment().from_tick(), message.moment().to_tick(), message.moment().fraction()};
}

}  // namespace

void Write(const HitFilter& filter, v1::HitFilter& out) {
  out.mutable_ignore()->Add(filter.ignore.begin(), filter.ignore.end());
  out.set_groups(filter.groups);
  out.mutable_hitbox_groups()->Add(filter.hitbox_groups.begin(), filter.hitbox_groups.end());
}

HitFilter Read(const v1::HitFilter& message) {
  return {{message.ignore().begin(), message.ignore().end()},
          message.has_groups() ? message.groups() : UINT32_MAX,
          {message.hitbox_groups().begin(), message.hitbox_groups().end()}};
}

void Write(const HitQuery& query, v1::HitQuery& out) {
  if (const auto* ray = std::get_if<Ray>(&query.shape)) {
    Write(ray->origin, *out.mutable_ray()->mutable_origin());
    Write(ray->direction, *out.mutable_ray()->mutable_direction());
    out.mutable_ray()->set_length(ray->length);
    out.mutable_ray()->set_radius(ray->radius);
    out.mutable_ray()->set_pierces(ray->pierces);
  } else {
    const auto& [centre, radius, end] = std::get<Overlap>(query.shape);
    Write(centre, *out.mutable_overlap()->mutable_centre());
    out.mutable_overlap()->set_radius(radius);
    if (end) Write(*end, *out.mutable_overlap()->mutable_end());
  }
  WriteWhen(query.when, *out.mutable_when());
  Write(query.filter, *out.mutable_filter());
}

absl::StatusOr<HitQuery> Read(const v1::HitQuery& message) {
  HitQuery query{.when = ReadWhen(message.when()), .filter = Read(message.filter())};
  if (const v1::HitQuery::Ray& ray = message.ray(); message.has_ray()) {
    query.shape = Ray{Read(ray.origin()), Read(ray.direction()), ray.has_length() ? ray.length() : Ray().length,
                      ray.radius(), ray.pierces()};
  } else if (const v1::HitQuery::Overlap& overlap = message.overlap(); message.has_overlap()) {
    query.shape = Overlap{Read(overlap.centre()), overlap.radius(), IfSet(overlap.has_end(), Read(overlap.end()))};
  } else {
    return absl::InvalidArgumentError("a query needs a 'ray' or an 'overlap'");
  }
  return query;
}

void Write(const Hit& hit, v1::Hit& out) {
  out.set_character(hit.character);
  out.set_game_id(hit.game_id);
  out.set_joint(hit.joint);
  out.set_hitbox(hit.hitbox);
  out.set_group(hit.group);
  Write(hit.point, *out.mutable_point());
  Write(hit.normal, *out.mutable_normal());
  out.set_distance(hit.distance);
  out.set_parent(hit.parent);
  out.set_parent_game_id(hit.parent_game_id);
}

Hit Read(const v1::Hit& message) {
  return {message.character(), message.game_id(),       message.joint(),        message.hitbox(),
          message.group(),     Read(message.point()),   Read(message.normal()), message.distance(),
          message.parent(),    message.parent_game_id()};
}

void Write(const LocateQuery& query, v1::LocateQuery& out) {
  out.set_character(query.character);
  WriteWhen(query.when, *out.mutable_when());
  out.mutable_joints()->Add(query.joints.begin(), query.joints.end());
  out.mutable_sockets()->Add(query.sockets.begin(), query.sockets.end());
  out.set_hitboxes(query.hitboxes);
}

LocateQuery Read(const v1::LocateQuery& message) {
  return {message.character(),
          ReadWhen(message.when()),
          {message.joints().begin(), message.joints().end()},
          {message.sockets().begin(), message.sockets().end()},
          message.hitboxes()};
}

void Write(const Location& location, v1::Location& out) {
  Write(location.placement, *out.mutable_placement());
  WriteAll(location.joints, *out.mutable_joints());
  WriteAll(location.sockets, *out.mutable_sockets());
  WriteAll(location.hitboxes, *out.mutable_hitboxes());
}

Location Read(const v1::Location& message) {
  return {Read(message.placement()), ReadAll(message.joints()), ReadAll(message.sockets()),
          ReadAll(message.hitboxes())};
}

void Write(const Obstacle& obstacle, v1::Obstacle& out) {
  out.set_name(obstacle.name);
  Write(obstacle.placement, *out.mutable_placement());
  Write(obstacle.half_extents, *out.mutable_half_extents());
  out.set_radius(obstacle.radius);
  for (const glm::vec3& vertex : obstacle.vertices) {
    for (int axis = 0; axis < 3; ++axis) out.add_vertices(vertex[axis]);
  }
  out.mutable_indices()->Add(obstacle.indices.begin(), obstacle.indices.end());
}

// A vertex that is cut short is not a number, which the world refuses.
Obstacle Read(const v1::Obstacle& message) {
  Obstacle obstacle{message.name(),
                    Read(message.placement()),
                    Read(message.half_extents()),
                    message.radius(),
                    std::vector((message.vertices_size() + 2) / 3, glm::vec3(std::nanf(""))),
                    {message.indices().begin(), message.indices().end()}};
  for (int i = 0; i < message.vertices_size(); ++i) obstacle.vertices[i / 3][i % 3] = message.vertices(i);
  return obstacle;
}

}  // namespace posecast::wire
