// The helpers that the generated converters call, so that the generator need not know the C++ type of each member.
#pragma once

#include <optional>
#include <variant>

#include "posecast/base/overloaded.h"
#include "posecast/base/status_macros.h"
#include "posecast/messages/converters.h"

namespace posecast::wire {

// Whether T is a std::optional.
template <typename T>
inline constexpr bool kIsOptional = false;
template <typename T>
inline constexpr bool kIsOptional<std::optional<T>> = true;

// Returns a pointer to a member's value, or null if the member is an empty std::optional.
template <typename T>
auto IfPresent(const T& member) {
  if constexpr (kIsOptional<T>) {
    return member ? &*member : nullptr;
  } else {
    return &member;
  }
}

// Sets an enum member from its field's number. For a std::optional member, 0 stands for no value.
template <typename T>
void AssignEnum(int number, T& member) {
  if constexpr (kIsOptional<T>) {
    member = IfSet(number != 0, static_cast<typename T::value_type>(number));
  } else {
    member = static_cast<T>(number);
  }
}

// A fade that is left out is a cross-fade.
inline void AssignEnum(int number, FadeKind& member) {
  member = number != 0 ? static_cast<FadeKind>(number) : FadeKind::kCross;
}

// These write and read a StopRagdoll, which a v1::Command holds in one of two fields: `stop_ragdoll` or `align`.
void WriteStopRagdoll(const StopRagdoll& stop, v1::Command& out);
StopRagdoll ReadStopRagdoll(const v1::Command& message);

// These write and read a Place, which a v1::Command holds in one of two fields: `place` or `teleport`.
void WritePlace(const Place& place, v1::Command& out);
Place ReadPlace(const v1::Command& message);

}  // namespace posecast::wire
