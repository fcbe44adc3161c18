// What the commands' flags have in common.
#pragma once

#include <map>
#include <string>

#include <CLI/CLI.hpp>
#include <absl/status/statusor.h>

#include "posecast/client/credentials.h"
#include "posecast/diagnostics/diagnostics.h"
#include "posecast/wire/interest.h"

namespace posecast::cli {

inline constexpr int kWrongCommandLine = 2;
// An option of this type name that is set in a file leads from that file.
inline constexpr const char* kPath = "PATH";

std::map<std::string, Encoding> Encodings();
CLI::Validator FiniteNumber();
// Unlike CLI::Range, this refuses NaN.
CLI::Validator Between(double least, double most);

// Lets --some-flag be set as POSECAST_SOME_FLAG.
CLI::Option* FromEnvironment(CLI::Option* option);
// Says which of the variables that an error is about are set, since it names only their flags.
void NameVariablesOf(const CLI::App& app, const CLI::Error& error);
// Gives the options that are not set yet their values from a JSON object, whose keys are their names.
void ApplyFile(const std::string& file, CLI::App& command, Diagnostics& diagnostics);

// Those of a command that calls a server.
class CredentialFlags {
 public:
  void AddTo(CLI::App& command);
  absl::StatusOr<Credentials> Read() const;

 private:
  Credentials credentials_;
  std::string token_file_;
};

// Each adds its command, which sets `status` when it has run.
void AddAssetCommands(CLI::App& app, int& status);
void AddServeCommand(CLI::App& app, int& status);
void AddStatusCommand(CLI::App& app, int& status);
void AddStudioCommand(CLI::App& app, int& status);
void AddTokenCommand(CLI::App& app, int& status);
void AddMoveCommand(CLI::App& app, int& status);
void AddLoadTestCommands(CLI::App& app, int& status);

}  // namespace posecast::cli
