// The edge between C and C++: no exception gets out, and no argument is trusted.
#pragma once

#include <string>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include "posecast/c/common.h"

namespace posecast::c {

const char* LastError();

// A pointer that must not be null.
struct Needed {
  template <typename Any>
  Needed(Any* pointer) : is_null(pointer == nullptr) {}  // NOLINT(google-explicit-constructor)

  bool is_null;
};

// Runs `body` if it has all that it needs.
posecast_code Call(std::initializer_list<Needed> needed, absl::FunctionRef<absl::Status()> body);

inline std::string TextOf(const char* text) { return text != nullptr ? text : ""; }

// From 0 to a day.
absl::Status CheckSeconds(double seconds);

absl::Status CopySized(const void* from, void* to, size_t own_size);

// Takes a struct of an earlier version or a later one. Null is one of defaults.
template <typename Sized>
absl::StatusOr<Sized> ReadSized(const Sized* from) {
  Sized own{};
  if (absl::Status status = from != nullptr ? CopySized(from, &own, sizeof own) : absl::OkStatus(); !status.ok())
    return status;
  return own;
}

template <typename Items>
posecast_list ListOf(const Items& items) {
  return {items.data(), items.size(), sizeof(*items.data())};
}

}  // namespace posecast::c
