// `posecast move`: migrates a running world from one server to another. An interrupted move can be retried or undone.
#include <algorithm>

#include <fmt/core.h>

#include "posecast/base/status_macros.h"
#include "posecast/cli/commands.h"
#include "posecast/cli/flags.h"
#include "posecast/cli/output.h"
#include "posecast/client/control.h"
#include "posecast/diagnostics/names.h"

namespace posecast::cli {
namespace {

struct MoveSettings {
  std::string world;
  std::string from;
  std::string to;
  bool undoes = false;
  CredentialFlags credentials;
};

// Returns the error with `advice` added to its message.
absl::Status WithAdvice(const absl::Status& status, const std::string& advice) {
  return {status.code(), fmt::format("{}; {}", std::string(status.message()), advice)};
}

// Returns whether an earlier attempt has already exported `world` from the server `from`, which stopped it there.
absl::StatusOr<bool> HasLeft(const ControlClient& from, const std::string& world) {
  POSECAST_ASSIGN(const ServerStatus status, from.GetStatus());
  return std::ranges::any_of(status.worlds,
                             [&](const WorldStatus& each) { return each.info.name == world && each.is_absent; });
}

// Fails unless `from` and `to` are both reachable, and are different servers.
absl::Status CheckServersDiffer(const ControlClient& from, const ControlClient& to) {
  POSECAST_ASSIGN(const ServerStatus source, from.GetStatus());
  POSECAST_ASSIGN(const ServerStatus destination, to.GetStatus());
  if (source.id != destination.id) return absl::OkStatus();
  return absl::InvalidArgumentError("--from and --to are the same server; give each one's own address, not a proxy's");
}

// Cancels an interrupted move by restarting the world on `from`. Fails if the world has already reached `to`.
absl::Status Undo(const MoveSettings& settings, const ControlClient& from, const ControlClient& to) {
  const std::string& world = settings.world;
  POSECAST_ASSIGN(const bool has_left, HasLeft(from, world));
  if (!has_left)
    return absl::FailedPreconditionError(fmt::format("no move of world {} from there is under way", Quoted(world)));
  POSECAST_ASSIGN(const std::string checkpoint, from.ExportWorld(world, settings.to));
  if (checkpoint.empty() || to.GetStatus(world).ok())
    return absl::FailedPreconditionError(
        fmt::format("{} has had a world {}, so this would make a second", settings.to, Quoted(world)));
  POSECAST_TRY(from.ImportWorld(world, checkpoint));
  fmt::print("World {} runs on {} again.\n", Quoted(world), Printable(settings.from));
  return absl::OkStatus();
}

// Runs the subcommand. It exports the world from the source server, imports it on the destination, and then tells the
// source to discard it. If the destination rejects the import, the world is restored on the source.
absl::Status Move(const MoveSettings& settings) {
  const std::string& world = settings.world;
  POSECAST_ASSIGN(const Credentials credentials, settings.credentials.Read());
  const ControlClient from = ControlClient(settings.from, {credentials}).RoutedBy(world);
  const ControlClient to = ControlClient(settings.to, {credentials}).RoutedBy(world);
  if (settings.undoes) return Undo(settings, from, to);
  POSECAST_TRY(CheckServersDiffer(from, to));
  POSECAST_ASSIGN(const bool is_second_try, HasLeft(from, world));
  const std::string again = "run this again to finish the move";

  const absl::StatusOr<std::string> checkpoint = from.ExportWorld(world, settings.to);
  const auto is_unsure = [](const absl::Status& status) {
    return absl::IsUnavailable(status) || absl::IsDeadlineExceeded(status);
  };
  if (!checkpoint.ok())
    return is_unsure(checkpoint.status()) ? WithAdvice(checkpoint.status(), again) : checkpoint.status();
  if (const absl::Status imported = checkpoint->empty() ? absl::OkStatus() : to.ImportWorld(world, *checkpoint);
      !imported.ok()) {
    // The import may have succeeded despite the error, and then the world must not also restart on the source.
    if (is_unsure(imported) || is_second_try)
      return WithAdvice(imported, again + ", or with --undo if the world never got there");
    const absl::Status returned = from.ImportWorld(world, *checkpoint);
    return WithAdvice(imported, returned.ok() ? "the world runs on where it was" : "the world is stopped, so " + again);
  }
  if (const absl::Status finished = from.FinishExport(world); !finished.ok()) return WithAdvice(finished, again);
  if (const absl::Status there = to.GetStatus(world).status(); !there.ok())
    return WithAdvice(there, "it did arrive, but does not run there now");
  fmt::print("World {} runs on {}. Send its clients there within 30 s, and they lose no event.\n", Quoted(world),
             Printable(settings.to));
  return absl::OkStatus();
}

}  // namespace

void AddMoveCommand(CLI::App& app, int& status) {
  const auto in = std::make_shared<MoveSettings>();
  CLI::App& move = *app.add_subcommand("move", "Move a running world from one server to another");
  move.add_option("world", in->world)->required();
  move.add_option("--from", in->from, "The address of the server that has the world")->required();
  move.add_option("--to", in->to, "The address of the server to move the world to")->required();
  move.add_flag("--undo", in->undoes, "Cancel an interrupted move, if the world never reached the --to server");
  in->credentials.AddTo(move);
  move.callback([in, &status] { status = PrintFailure(Move(*in)); });
}

}  // namespace posecast::cli
