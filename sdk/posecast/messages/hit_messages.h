// The types of hit.h and obstacle.h to their Protobuf messages, and back.

#pragma once

#include <absl/status/statusor.h>

#include "posecast/wire/hit.h"
#include "posecast/wire/obstacle.h"

namespace posecast::v1 {
class Hit;
class HitFilter;
class HitQuery;
class LocateQuery;
class Location;
class Obstacle;
}  // namespace posecast::v1

namespace posecast::wire {

void Write(const HitFilter& filter, v1::HitFilter& out);
void Write(const HitQuery& query, v1::HitQuery& out);
void Write(const Hit& hit, v1::Hit& out);
void Write(const LocateQuery& query, v1::LocateQuery& out);
void Write(const Location& location, v1::Location& out);
void Write(const Obstacle& obstacle, v1::Obstacle& out);

HitFilter Read(const v1::HitFilter& message);
absl::StatusOr<HitQuery> Read(const v1::HitQuery& message);
Hit Read(const v1::Hit& message);
LocateQuery Read(const v1::LocateQuery& message);
Location Read(const v1::Location& message);
Obstacle Read(const v1::Obstacle& message);

}  // namespace posecast::wire
