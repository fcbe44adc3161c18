// Helpers for the boundary between C and C++, which validate arguments and keep exceptions from escaping.
#pragma once

#include <string>
#include <type_traits>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include "posecast/base/status_macros.h"
#include "posecast/c/common.h"

namespace posecast::c {

// Returns the message of this thread's last failure.
const char* LastError();

// An argument of any pointer type that must not be null.
struct NonNull {
  template <typename Any>
  NonNull(Any* pointer) : is_null(pointer == nullptr) {}  // NOLINT(google-explicit-constructor)

  bool is_null;
};

// Runs the body of a C function, unless one of the `required` pointers is null. Returns its status's code, and keeps a
// failure's message for LastError(). An exception becomes a failure too.
posecast_code Call(std::initializer_list<NonNull> required, absl::FunctionRef<absl::Status()> body);

// Returns a C string's text, which is empty if the string is null.
inline std::string TextOf(const char* text) { return text != nullptr ? text : ""; }

// Fails unless `seconds` is from 0 to one day.
absl::Status CheckSeconds(double seconds);

// Copies a caller's struct, whose first field is its size, into this library's version of the struct. `to` must point
// to `own_size` zeroed bytes. Fails if the size is invalid, or if `from` sets a field that this version lacks.
absl::Status CopySized(const void* from, void* to, size_t own_size);

// Returns a copy of a caller's struct, which may come from an older or newer header. Null gives a struct of defaults.
template <typename Sized>
absl::StatusOr<Sized> ReadSized(const Sized* from) {
  Sized own{};
  if (absl::Status status = from != nullptr ? CopySized(from, &own, sizeof own) : absl::OkStatus(); !status.ok())
    return status;
  return own;
}

// Fails if a caller's array is null though it has items, or has over 10 million. `what` names the items, in the plural.
absl::Status CheckArray(const void* first, size_t count, const std::string& what);

// Returns a copy of a caller's array of numbers, or of structs that never grow.
template <typename Item>
absl::StatusOr<std::vector<Item>> ReadArray(const Item* first, size_t count, const std::string& what) {
  POSECAST_TRY(CheckArray(static_cast<const void*>(first), count, what));
  return std::vector<Item>(first, first + count);
}

// Returns a copy of a caller's array of structs, which may come from an older or newer header.
template <typename Sized>
absl::StatusOr<std::vector<Sized>> ReadSizedArray(const Sized* first, size_t count, const std::string& what) {
  POSECAST_TRY(CheckArray(first, count, what));
  std::vector<Sized> all(count);
  for (size_t i = 0; i < count; ++i) {
    POSECAST_TRY(CopySized(reinterpret_cast<const char*>(first) + i * first->size, &all[i], sizeof(Sized)));
    if (all[i].size != first->size) return absl::InvalidArgumentError("all " + what + " must have the same 'size'");
  }
  return all;
}

// Returns a C list that points into a contiguous container.
template <typename Items>
posecast_list ListOf(const Items& items) {
  return {static_cast<const void*>(items.data()), items.size(), sizeof(*items.data())};
}

}  // namespace posecast::c

// Defines the C function posecast_HANDLE_SUFFIX, which passes `arguments` to the function `Body` of this namespace. The
// C parameters that follow the handle come last. It compiles only if a header declares the function with those.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and a list of parameters.
#define POSECAST_DEFINE_CALL(handle, suffix, Body, arguments, ...)                                   \
  static_assert(std::is_same_v<decltype(posecast_##handle##_##suffix),                               \
                               posecast_code(posecast_##handle* __VA_OPT__(, ) __VA_ARGS__)>);       \
  posecast_code posecast_##handle##_##suffix(posecast_##handle* handle __VA_OPT__(, ) __VA_ARGS__) { \
    return posecast::c::Body arguments;                                                              \
  }
// NOLINTEND(bugprone-macro-parentheses)
