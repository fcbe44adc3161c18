// Early returns for functions that return absl::Status or absl::StatusOr.
#pragma once

#include <utility>

// Returns the status from the calling function if it is a failure.
#define POSECAST_TRY(expression)                                            \
  do {                                                                      \
    if (absl::Status failure = (expression); !failure.ok()) return failure; \
  } while (false)

// Returns the failure of an absl::StatusOr from the calling function, or else moves its value into `target`, which may
// be a declaration. It is several statements, so it needs braces under an `if` or a loop.
#define POSECAST_ASSIGN(target, expression) POSECAST_ASSIGN_ON_LINE(__LINE__, target, expression)
// These two helpers expand __LINE__ before pasting it, to give the temporary a unique name.
#define POSECAST_ASSIGN_ON_LINE(line, target, expression) POSECAST_ASSIGN_THROUGH(line, target, expression)
#define POSECAST_ASSIGN_THROUGH(line, target, expression)            \
  auto result_##line = (expression);                                 \
  if (!result_##line.ok()) return std::move(result_##line).status(); \
  target = *std::move(result_##line) /* NOLINT(bugprone-macro-parentheses): it may be a declaration. */
