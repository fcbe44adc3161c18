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

// The exit status for flags that cannot be used.
inline constexpr int kWrongCommandLine = 2;
// The type name for an option that is a path. If a settings file gives such an option, the path is relative to that
// file.
inline constexpr const char* kPath = "PATH";

// Returns the stream encodings under the names that `--via` takes.
std::map<std::string, Encoding> Encodings();
// Returns a validator that refuses NaN and infinities.
CLI::Validator FiniteNumber();
// Returns a validator of an inclusive range. Unlike CLI::Range, it refuses NaN.
CLI::Validator Between(double least, double most);

// Lets --some-flag be set as POSECAST_SOME_FLAG.
CLI::Option* FromEnvironment(CLI::Option* option);
// Prints which environment variables set the options that the error is about. CLI11's message names only the flags,
// which would puzzle a user who typed none of them.
void PrintVariablesBehind(const CLI::App& app, const CLI::Error& error);
// Reads a JSON object whose keys are the names of options, and sets those options that are not set yet.
void ApplySettingsFile(const std::string& file, CLI::App& command, Diagnostics& diagnostics);

// The flags for a token and TLS, which every subcommand that calls a server has.
class CredentialFlags {
 public:
  // Adds the flags to the subcommand. Parsing writes into this object, so it must stay where it is.
  void AddTo(CLI::App& command);
  // Returns the credentials that the flags gave, after reading the token's file if one was named.
  absl::StatusOr<Credentials> Read() const;

 private:
  Credentials credentials_;
  std::string token_file_;
};

}  // namespace posecast::cli
