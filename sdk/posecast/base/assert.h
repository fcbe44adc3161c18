// Assertions of the invariants that the code relies on.
//
// They are for faults in Posecast itself. Bad input from a user or from the network gets an absl::Status instead.
#pragma once

#include <cstdio>
#include <cstdlib>

namespace posecast {

// Prints the condition that did not hold, and ends the program.
[[noreturn]] inline void FailAssertion(const char* condition, const char* file, int line) {
  std::fprintf(stderr, "%s:%d: assertion failed: %s\n", file, line, condition);
  std::abort();
}

}  // namespace posecast

// Ends the program unless the condition holds. Only builds that define POSECAST_ASSERTIONS evaluate the condition: the
// debug, sanitizer and fuzzing presets do, and a release does not. So the condition must have no side effects.
#ifdef POSECAST_ASSERTIONS
#define POSECAST_ASSERT(...) \
  ((__VA_ARGS__) ? static_cast<void>(0) : ::posecast::FailAssertion(#__VA_ARGS__, __FILE__, __LINE__))
#else
#define POSECAST_ASSERT(...) static_cast<void>(false && (__VA_ARGS__))
#endif
