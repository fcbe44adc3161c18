// `posecast token`: prints a signed token for a client.
#include "posecast/access/token.h"

#include <cmath>

#include <fmt/core.h>

#include "posecast/base/status_macros.h"
#include "posecast/cli/commands.h"
#include "posecast/cli/flags.h"
#include "posecast/cli/output.h"

namespace posecast::cli {
namespace {

constexpr double kDay = 86'400;  // Seconds.

// The flags of `posecast token`.
struct TokenSettings {
  std::string key;  // The path of the signing key.
  std::string role;
  Grant grant;             // The token's claims. PrintToken adds the role, the times and the view.
  double lifetime = 3600;  // Seconds until the token expires.
  Interest view;           // The most that a viewer may see. The next two members are copied into it.
  std::vector<CharacterId> characters;
  std::vector<double> centre;
};

// Builds a token from the flags, signs it, and prints it.
absl::Status PrintToken(const TokenSettings& settings) {
  Grant grant = settings.grant;
  grant.role = RoleNamed(settings.role).value_or(Role::kViewer);
  if (grant.role == Role::kAdmin && grant.worlds.empty()) grant.worlds = {"*"};
  grant.issued_at = WallSeconds();
  grant.expires_at = std::ceil(*grant.issued_at + settings.lifetime);

  Interest view = settings.view;
  if (!settings.characters.empty()) view.characters = settings.characters;
  if (!settings.centre.empty()) view.centre = {settings.centre[0], settings.centre[1], settings.centre[2]};
  if (view.characters || view.radius) grant.view = view;

  POSECAST_ASSIGN(const TokenKey key, TokenKey::Read(settings.key));
  POSECAST_ASSIGN(const std::string token, MintToken(grant, key));
  fmt::print("{}\n", token);
  return absl::OkStatus();
}

}  // namespace

void AddTokenCommand(CLI::App& app, int& status) {
  const auto in = std::make_shared<TokenSettings>();
  CLI::App& token = *app.add_subcommand("token", "Print a signed token for a client");
  token.add_option("--key", in->key, "A file with the shared secret or private key that signs the token")
      ->type_name(kPath)
      ->required();
  token.add_option("--role", in->role)->check(CLI::IsMember({"admin", "controller", "viewer"}))->required();
  token
      .add_option("--world", in->grant.worlds,
                  "A world that the token allows: its name, or a prefix and '*'; may be repeated")
      ->delimiter(',');
  token.add_option("--subject", in->grant.subject, "The name of the token's holder. A viewer subscribes by this name");
  token
      .add_option("--expires-in", in->lifetime,
                  "The token's lifetime, such as 90s, 15m, 12h or 30d; an hour by default")
      ->transform(CLI::AsNumberWithUnit(std::map<std::string, double>{{"s", 1}, {"m", 60}, {"h", 3600}, {"d", kDay}})
                      .description(""))
      ->check(Between(1, 3650 * kDay))
      ->type_name("TIME");

  const std::string view = "The most that a viewer may see";
  const CLI::Validator ids = Between(1, 1e19);
  token.add_option("--characters", in->characters, "The ids of characters that the viewer may see")
      ->delimiter(',')
      ->check(ids)
      ->group(view);
  CLI::Option* radius =
      token.add_option("--radius", in->view.radius, "Allow characters within this many metres of --around or --centre")
          ->check(Between(0, 1e9));
  for (CLI::Option* option : {
           token.add_option("--around", in->view.around, "The id of the character at the centre of --radius")
               ->check(ids),
           token
               .add_option("--centre", in->centre,
                           "The centre of --radius, as X,Y,Z in metres, while there is no --around character")
               ->delimiter(',')
               ->expected(3)
               ->check(FiniteNumber()),
           token
               .add_option("--nearest", in->view.nearest, "The most characters to allow within --radius, nearest first")
               ->check(Between(1, 1e6)),
       })
    option->needs(radius)->group(view);
  radius->group(view);
  token.callback([in, &status] { status = PrintFailure(PrintToken(*in)); });
}

}  // namespace posecast::cli
