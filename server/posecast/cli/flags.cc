#include "posecast/cli/flags.h"

#include <cmath>
#include <cstdlib>
#include <set>
#include <span>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include "posecast/access/pem.h"
#include "posecast/base/status_macros.h"
#include "posecast/diagnostics/names.h"
#include "posecast/diagnostics/utf8.h"
#include "posecast/import/files.h"
#include "posecast/json/json.h"

namespace posecast::cli {
namespace {

// Returns an option's name as a settings file spells it: in lower case, with underscores.
std::string SettingKeyOf(const std::string& name) {
  return absl::StrReplaceAll(absl::AsciiStrToLower(name), {{"-", "_"}});
}

// Returns an environment variable's value, or an empty string if it is not set.
std::string EnvironmentVariable(const std::string& name) {
  const char* value = std::getenv(name.c_str());  // NOLINT(concurrency-mt-unsafe): nothing sets any.
  return value != nullptr ? value : "";
}

// Returns a JSON value as the text of a flag. Whole numbers are written out, since an integer option would refuse 1e6.
std::string FlagTextOf(const Json& value) {
  const double number = value.type == Json::Type::kNumber ? value.ToNumber().value_or(0.5) : 0.5;
  return number == std::trunc(number) && std::abs(number) < 1e15 ? fmt::format("{:.0f}", number) : value.text;
}

// Sets `option` from `setting`, a member of the settings file, unless a flag or the environment has already set it.
void ApplySetting(const std::string& file, const Json& setting, CLI::Option& option, Diagnostics& diagnostics) {
  const bool is_list = setting.type == Json::Type::kArray;
  const std::span<const Json> values = is_list ? std::span(setting.parts) : std::span(&setting, 1);
  if (is_list && option.get_items_expected_max() <= 1)
    return diagnostics.Error(setting.source, fmt::format("{} takes one value, and not a list", Quoted(setting.key)));
  if (option.count() > 0 || setting.type == Json::Type::kNull || values.empty()) return;
  try {
    for (const Json& value : values) {
      if (value.type == Json::Type::kNull || value.type >= Json::Type::kArray)
        return diagnostics.Error(value.source, "a setting is a number, a string, true or false");
      const bool is_path = option.get_type_name().starts_with(kPath) ||
                           (option.get_single_name() == "graph" && HasSuffix(value.text, ".json"));
      option.add_result(is_path && !value.text.empty() ? ResolvePath(file, value.text).string() : FlagTextOf(value));
    }
    option.run_callback();
  } catch (const CLI::Error& error) {
    diagnostics.Error(setting.source, Printable(error.what()));
  }
}

}  // namespace

std::map<std::string, Encoding> Encodings() {
  return {{"plain", Encoding::kPlain}, {"poses", Encoding::kPoses}, {"recipes", Encoding::kRecipes}};
}

CLI::Validator FiniteNumber() {
  return {[](std::string& text) {
            double number = 0;
            return CLI::detail::lexical_cast(text, number) && std::isfinite(number) ? ""
                                                                                    : text + " is not a finite number";
          },
          ""};
}

CLI::Validator Between(double least, double most) {
  return {[=](std::string& text) {
            double number = 0;
            return CLI::detail::lexical_cast(text, number) && number >= least && number <= most
                       ? ""
                       : fmt::format("{} is not a number from {} to {}", Quoted(text), least, most);
          },
          ""};
}

CLI::Option* FromEnvironment(CLI::Option* option) {
  return option->envname("POSECAST_" + absl::AsciiStrToUpper(SettingKeyOf(option->get_single_name())));
}

void PrintVariablesBehind(const CLI::App& app, const CLI::Error& error) {
  for (const CLI::App* command : app.get_subcommands()) {
    for (const CLI::Option* option : command->get_options()) {
      if (absl::StrContains(error.what(), option->get_name()) && !EnvironmentVariable(option->get_envname()).empty())
        fmt::print(stderr, "{} sets {} too.\n", option->get_envname(), option->get_name());
    }
  }
}

void ApplySettingsFile(const std::string& file, CLI::App& command, Diagnostics& diagnostics) {
  absl::StatusOr<std::string> bytes = ReadFile(file, kMaxJsonBytes);
  if (!bytes.ok()) return diagnostics.Error(Source(file), std::string(bytes.status().message()));
  const std::optional<Json> json = ParseJson(DecodeText(*std::move(bytes)), file, diagnostics);
  if (!json) return;
  if (json->type != Json::Type::kObject) return diagnostics.Error(json->source, "this must be an object of settings");

  std::map<std::string, CLI::Option*> options;
  for (CLI::Option* option : command.get_options()) {
    if (option->get_configurable()) options[SettingKeyOf(option->get_single_name())] = option;
  }
  std::set<std::string> seen;
  for (const Json& setting : json->parts) {
    const auto option = options.find(SettingKeyOf(setting.key));
    if (option == options.end()) {
      diagnostics.Error(setting.key_source, NoSuch("setting", setting.key, options, kKeyOf));
    } else if (!seen.insert(option->first).second) {
      diagnostics.Error(setting.key_source, fmt::format("{} is set twice", Quoted(setting.key)));
    } else {
      ApplySetting(file, setting, *option->second, diagnostics);
    }
  }
}

void CredentialFlags::AddTo(CLI::App& command) {
  for (CLI::Option* option : {
           command.add_option("--token", credentials_.token,
                              "An access token from `posecast token`. Other users can see it on a command line"),
           command.add_option("--token-file", token_file_, "A file that holds the access token")->type_name(kPath),
           command.add_flag("--tls", credentials_.tls, "Use TLS; --ca, --server-name, --cert and --key imply it"),
           command.add_option("--ca", credentials_.ca_file, "Who signed the server's certificate")->type_name(kPath),
           command.add_option("--server-name", credentials_.server_name,
                              "The name in the server's certificate, if it is not the address's host"),
           command
               .add_option("--cert", credentials_.certificate_file,
                           "The client's certificate, for a server that asks for one")
               ->type_name(kPath),
           command.add_option("--key", credentials_.key_file, "The private key of the client certificate in --cert")
               ->type_name(kPath),
           command.add_flag("--insecure", credentials_.insecure, "Send the token without TLS, even beyond loopback"),
       })
    FromEnvironment(option)->group("Credentials");
}

absl::StatusOr<Credentials> CredentialFlags::Read() const {
  Credentials credentials = credentials_;
  // If there are both a token and a token file, the one from a flag wins over the one from the environment.
  const bool file_wins = credentials.token.empty() || (credentials.token == EnvironmentVariable("POSECAST_TOKEN") &&
                                                       token_file_ != EnvironmentVariable("POSECAST_TOKEN_FILE"));
  if (!token_file_.empty() && file_wins) {
    POSECAST_ASSIGN(credentials.token, pem::ReadSecretFile(token_file_));
  }
  return credentials;
}

}  // namespace posecast::cli
