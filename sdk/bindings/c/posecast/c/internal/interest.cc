#include "posecast/c/internal/interest.h"

#include <algorithm>
#include <span>

#include <glm/gtc/type_ptr.hpp>

#include "posecast/base/status_macros.h"
#include "posecast/c/internal/calls.h"

namespace posecast::c {

absl::StatusOr<Interest> Read(const posecast_interest* interest, const Axes& axes) {
  constexpr size_t kMostCharacters = 10'000'000;
  constexpr size_t kMostTierDistances = 16;
  POSECAST_ASSIGN(const posecast_interest given, ReadSized(interest));
  if (given.character_count > (given.characters != nullptr ? kMostCharacters : 0) ||
      given.tier_distance_count > (given.tier_distances != nullptr ? kMostTierDistances : 0))
    return absl::InvalidArgumentError("a list of an interest is null, or has over 16 distances or 10 million ids");

  Interest read{.nearest = given.nearest,
                .around = given.around,
                .finest_tier = static_cast<uint32_t>(std::min<uint64_t>(given.finest_tier, UINT32_MAX)),
                .bytes_per_second = given.bytes_per_second};
  if (given.has_centre != 0) read.centre = axes.Point(glm::make_vec3(given.centre));
  if (given.radius != 0) read.radius = axes.Length(given.radius);
  if (given.characters != nullptr) read.characters.emplace(given.characters, given.characters + given.character_count);
  for (const double distance : std::span(given.tier_distances, given.tier_distance_count))
    read.tier_distances.push_back(axes.Length(distance));

  // These are checked here, because the server would end the whole stream if they were invalid.
  const auto is_near = [](double length) { return length >= 0 && length <= 1e9; };
  if (!is_near(read.radius.value_or(0)) || !is_near(glm::length(read.centre.value_or(glm::dvec3(0.0)))))
    return absl::InvalidArgumentError("an interest's radius must be from 0 to 1e9 m, and its centre no further away");
  if (!std::ranges::all_of(read.tier_distances, is_near) || !std::ranges::is_sorted(read.tier_distances))
    return absl::InvalidArgumentError("'tier_distances' must be rising distances");
  if (read.bytes_per_second != 0 && !(read.bytes_per_second >= 1000 && read.bytes_per_second <= 1e12))
    return absl::InvalidArgumentError("a budget must be at least 1,000 bytes a second, and at most 1e12");
  return read;
}

}  // namespace posecast::c
