// Helpers for the subcommands' flags: validators, settings from the environment or a file, and a client's credentials.
#pragma once

#include <map>
#include <string>

#include <CLI/CLI.hpp>
#include <absl/status/statusor.h>

#include "posecast/client/credentials.h"
#include "posecast/diagnostics/diagnostics.h"
#include "posecast/wire/interest.h"

namespace posecast::cli {

// The exit status for a usage error.
inline constexpr int kWrongCommandLine = 2;
// The CLI11 type name that marks an option as a path. A path in a settings file is resolved relative to that file.
inline constexpr const char* kPath = "PATH";

// Returns the stream encodings under the names that `--via` takes.
std::map<std::string, Encoding> Encodings();
// Returns a validator that refuses NaN and infinities.
CLI::Validator FiniteNumber();
// Returns a validator that accepts numbers from `least` to `most`, inclusive. Unlike CLI::Range, it rejects NaN.
CLI::Validator Between(double least, double most);

// Lets an environment variable set the option: POSECAST_SOME_FLAG for --some-flag. Returns `option`.
CLI::Option* FromEnvironment(CLI::Option* option);
// Prints which environment variables set the options that the error is about. CLI11's message names only the flags,
// which would puzzle a user who typed none of them.
void PrintVariablesBehind(const CLI::App& app, const CLI::Error& error);
// Sets the options of `command` from `file`, a JSON object whose keys are option names. An option that a flag or the
// environment has already set keeps its value.
void ApplySettingsFile(const std::string& file, CLI::App& command, Diagnostics& diagnostics);

// The flags for a token and TLS, which every subcommand that calls a server has.
class CredentialFlags {
 public:
  // Adds the flags to `command`. The parser keeps pointers into this object, so it must not be moved afterwards.
  void AddTo(CLI::App& command);
  // Returns the credentials that the flags gave, after reading the token's file if one was named.
  absl::StatusOr<Credentials> Read() const;

 private:
  Credentials credentials_;
  std::string token_file_;
};

}  // namespace posecast::cli
