// Reads the credentials that C callers pass to both a control handle and a stream.
#pragma once

#include "posecast/base/status_macros.h"
#include "posecast/c/client.h"
#include "posecast/c/internal/calls.h"
#include "posecast/client/credentials.h"

namespace posecast::c {

// Converts a caller's credentials to the SDK's type. Null gives the defaults.
inline absl::StatusOr<Credentials> Read(const posecast_credentials* credentials) {
  POSECAST_ASSIGN(const posecast_credentials given, ReadSized(credentials));
  return Credentials{TextOf(given.token),
                     given.tls != 0,
                     TextOf(given.ca_file),
                     TextOf(given.server_name),
                     TextOf(given.certificate_file),
                     TextOf(given.key_file),
                     given.insecure != 0};
}

}  // namespace posecast::c
