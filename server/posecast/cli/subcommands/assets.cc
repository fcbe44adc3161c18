// `posecast init`, `convert` and `cook`: the subcommands that write asset files.

#include <fmt/format.h>

#include "posecast/authoring/demi_graph.h"
#include "posecast/authoring/starter.h"
#include "posecast/base/files.h"
#include "posecast/base/status_macros.h"
#include "posecast/cli/commands.h"
#include "posecast/cli/flags.h"
#include "posecast/cli/output.h"
#include "posecast/demo/character_assets.h"
#include "posecast/diagnostics/names.h"
#include "posecast/folder/edition.h"
#include "posecast/folder/graph_folder.h"
#include "posecast/import/files.h"
#include "posecast/import/loader.h"

namespace posecast::cli {
namespace {

// The flags of all three subcommands.
struct AssetSettings {
  std::string input;  // The model for init, the DemiEngine file for convert, or the assets for cook.
  std::vector<std::string> clip_files;
  std::string out;
  std::string model;  // For convert: the model that has the state machines' clips.
};

// Copies the JSON Schemas for editors into the folder, replacing any that an earlier run put there.
absl::Status CopySchemas(const std::filesystem::path& folder) {
  for (const char* name : {"rig.schema.json", "graph.schema.json", "script.schema.json"}) {
    POSECAST_ASSIGN(const std::string schema, ReadWhole(demo::MannequinFolder().parent_path() / "schemas" / name));
    POSECAST_TRY(WriteAtomically(folder / name, schema));
  }
  return absl::OkStatus();
}

// Writes the files that init or convert generated into `folder`, prints their paths, and checks that the graphs among
// them load. `drafts` is nullopt if generation failed. Returns the exit status.
int WriteAndCheckDrafts(const std::optional<authoring::GeneratedFiles>& drafts, const std::filesystem::path& folder,
                        Diagnostics& diagnostics) {
  if (!drafts) return PrintDiagnostics(diagnostics);
  absl::Status status = authoring::WriteGeneratedFiles(*drafts, folder);
  if (!status.ok()) return PrintFailure(status);
  Loader loader;
  graph::Catalog catalog;
  for (const auto& [name, text] : *drafts) {
    if (HasSuffix(name, kGraphSuffix)) AddGraphFile(catalog, name, folder / name, loader, diagnostics);
    fmt::print("{}\n", Printable((folder / name).string()));
  }
  return PrintDiagnostics(diagnostics) | PrintFailure(CopySchemas(folder));
}

// Imports the assets, and writes them as one pack. Returns the exit status.
int Cook(const AssetSettings& settings) {
  if (!HasSuffix(settings.out, kPackSuffix)) {
    PrintFailure(absl::InvalidArgumentError("the name of a pack must end in .pack"));
    return kWrongCommandLine;
  }
  Diagnostics diagnostics = MakeProgressDiagnostics();
  const std::shared_ptr<GraphFolder> folder = GraphFolder::Load(settings.input, diagnostics);
  if (PrintDiagnostics(diagnostics) != 0) return 1;
  const absl::StatusOr<std::string> pack = folder->Cook();
  if (PrintFailure(pack.ok() ? WriteAtomically(settings.out, *pack) : pack.status()) != 0) return 1;
  fmt::print("{}: {:.0f} KB, with the graphs [{}] and the rigs [{}]\n", Printable(settings.out),
             static_cast<double>(pack->size()) / 1e3,
             Joined(folder->catalog()->List(), [](const GraphInfo& graph) { return Printable(graph.name); }),
             Joined(folder->catalog()->ListRigs(), Printable));
  return 0;
}

}  // namespace

void AddAssetCommands(CLI::App& app, int& status) {
  const auto in = std::make_shared<AssetSettings>();
  CLI::App& init = *app.add_subcommand("init", "Write a commented rig and a graph for a model");
  init.add_option("model", in->input, "A .gltf, .glb, .vrm, .vrma, .fbx or .bvh file")->required();
  init.add_option("clips", in->clip_files, "More files of clips, of any humanoid or of the same skeleton");
  init.add_option("--out", in->out, "The folder to write the rig and the graph to")->required();
  init.callback([in, &status] {
    Diagnostics diagnostics = MakeProgressDiagnostics();
    const std::vector<std::filesystem::path> clip_files(in->clip_files.begin(), in->clip_files.end());
    status = WriteAndCheckDrafts(authoring::GenerateStarter(in->input, clip_files, in->out, diagnostics), in->out,
                                 diagnostics);
  });

  CLI::App& convert = *app.add_subcommand("convert", "Turn DemiEngine's state machines into graphs");
  convert
      .add_option("file", in->input,
                  "A DemiEngine file: one state machine, or a scene or prefab with any number of them")
      ->required();
  convert.add_option("--out", in->out, "The folder to write the rigs and graphs to")->required();
  convert.add_option("--model", in->model, "The model file that has the state machines' clips");
  convert.callback([in, &status] {
    Diagnostics diagnostics = MakeProgressDiagnostics();
    status =
        WriteAndCheckDrafts(authoring::ConvertDemi(in->input, in->model, in->out, diagnostics), in->out, diagnostics);
  });

  CLI::App& cook = *app.add_subcommand("cook", "Import assets into one pack file that loads quickly");
  cook.add_option("assets", in->input, "A folder of assets, or one graph, rig or model")->required();
  cook.add_option("--out", in->out, "The pack file to write; its name must end in .pack")->required();
  cook.callback([in, &status] { status = Cook(*in); });
}

}  // namespace posecast::cli
