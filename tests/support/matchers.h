// GoogleMock matchers for positions, rotations and statuses, and printers for glm's types.
#pragma once

#include <string>

#include <absl/status/statusor.h>
#include <glm/gtc/quaternion.hpp>
#include <gmock/gmock.h>

namespace glm {

template <int kLength, typename Number>
void PrintTo(const vec<kLength, Number>& vector, std::ostream* out) {
  for (int i = 0; i < kLength; ++i) *out << (i == 0 ? "(" : ", ") << vector[i];
  *out << ')';
}

template <typename Number>
void PrintTo(const qua<Number>& q, std::ostream* out) {
  PrintTo(vec<4, Number>(q.x, q.y, q.z, q.w), out);
}

}  // namespace glm

namespace posecast::test {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::SizeIs;

// Matches a position that is at most `metres` from `point`.
MATCHER_P2(IsWithin, metres, point, "") { return glm::distance(glm::dvec3(arg), glm::dvec3(point)) <= metres; }

// Matches a position that is within a tenth of a millimetre of (x, y, z).
inline auto IsAt(double x, double y, double z) { return IsWithin(1e-4, glm::dvec3(x, y, z)); }

// Matches a quaternion that is nearly the same rotation, whichever its sign.
MATCHER_P(IsRotation, rotation, "") {
  const glm::dquat difference = glm::conjugate(glm::dquat(rotation)) * glm::dquat(arg);
  return glm::length(glm::dvec3(difference.x, difference.y, difference.z)) < 1e-4;
}

inline constexpr glm::dvec3 kX{1, 0, 0};
inline constexpr glm::dvec3 kY{0, 1, 0};
inline constexpr glm::dvec3 kZ{0, 0, 1};

// Turn returns the rotation by `degrees` about the axis, and IsTurn matches it.
inline glm::dquat Turn(double degrees, const glm::dvec3& axis) { return glm::angleAxis(glm::radians(degrees), axis); }
inline auto IsTurn(double degrees, const glm::dvec3& axis) { return IsRotation(Turn(degrees, axis)); }

// Returns the status of either an absl::Status or an absl::StatusOr, so that a matcher can take both.
inline absl::Status StatusOf(const absl::Status& status) { return status; }
template <typename T>
absl::Status StatusOf(const absl::StatusOr<T>& result) {
  return result.status();
}

// Matches an absl::Status or absl::StatusOr that is OK.
MATCHER(IsOk, "") {
  *result_listener << StatusOf(arg).ToString();
  return arg.ok();
}

// Matches an absl::Status or absl::StatusOr whose code is `code`, with a message that contains `text`.
MATCHER_P2(Fails, code, text, "") {
  *result_listener << StatusOf(arg).ToString();
  return StatusOf(arg).code() == code && std::string(StatusOf(arg).message()).find(text) != std::string::npos;
}

}  // namespace posecast::test
