// Runs the examples in docs/, in order, in a folder that has the mannequin. A block's label says how:
//
//   json FILE      is written there, and checked if it is a rig or a graph
//   json members   is added to the graph that later nodes stand in
//   json node      is the root of that graph, which must run without a warning
//   console        has commands after "$ ", each followed by what it prints
//   text true      has expressions that must hold
//   cpp FILE       must stand in that file, which other tests run
//   csharp FILE    likewise
#include <filesystem>

#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include "harness/folders.h"
#include "harness/temp_folder.h"
#include "posecast/base/files.h"
#include "posecast/demo/character_assets.h"
#include "support/graphs/test_character.h"
#include "support/matchers.h"
#include "support/process.h"

namespace posecast::test {
namespace {

// One fenced block of a page. `language` and `use` are the two words of its label.
struct Example {
  std::string language;
  std::string use;
  std::string text;
};

std::string ReadSourceFile(const std::filesystem::path& name) { return ReadWhole(SourceFolder() / name).value(); }

std::vector<Example> ExamplesOf(const std::string& page) {
  const std::vector<std::string> parts = absl::StrSplit(ReadSourceFile("docs/" + page + ".md"), "\n```");
  std::vector<Example> examples;
  for (size_t i = 1; i < parts.size(); i += 2) {
    const std::pair<std::string, std::string> block = absl::StrSplit(parts[i], absl::MaxSplits('\n', 1));
    const std::pair<std::string, std::string> label = absl::StrSplit(block.first, ' ');
    examples.push_back({label.first, label.second, block.second});
  }
  return examples;
}

// Returns whether the output is the expected text, in which an ellipsis stands for any text.
bool Shows(const std::string& output, const std::string& expected) {
  const std::vector<std::string> pieces = absl::StrSplit(expected, "…");
  size_t at = 0;
  for (const std::string& piece : pieces) {
    const bool is_last = &piece == &pieces.back();
    const size_t found = is_last ? output.rfind(piece) : output.find(piece, at);
    if (found == std::string::npos || found < at || (&piece == pieces.data() && found != 0)) return false;
    at = found + piece.size();
  }
  return at == output.size();
}

class Docs : public testing::TestWithParam<std::string> {
 protected:
  Docs() {
    std::filesystem::copy(demo::MannequinFolder(), folder_.path());
    std::filesystem::copy(demo::MannequinFolder() / "mannequin.glb", folder_.path() / "hero.glb");
    folder_.Write("second.json", R"({"tick_rate": 30, "ticks": 30})");
  }

  void Run(const Example& example) {
    SCOPED_TRACE(example.text);
    if (example.language == "console") return RunConsole(example.text);
    if (example.language == "cpp" || example.language == "csharp") return RunCode(example);
    if (example.use == "true") return RunExpressions(example.text);
    if (example.language != "json") return;
    if (example.use == "members") {
      members_ += example.text + ",";
    } else if (example.use == "node") {
      folder_.Write("node.graph.json",
                    R"({"rig": "mannequin.rig.json", )" + members_ + R"("pose": )" + example.text + "}");
      EXPECT_EQ(Shell("posecast simulate node.graph.json --script second.json > trace"), "");
    } else {
      ASSERT_THAT(example.use, testing::EndsWith(".json"));
      folder_.Write(example.use, example.text);
      if (example.use.ends_with(".rig.json") || example.use.ends_with(".graph.json")) {
        EXPECT_EQ(Shell("posecast check " + example.use), "");
      }
    }
  }

 private:
  std::string Shell(const std::string& command) const { return test::Shell(command, folder_.path()); }

  void RunConsole(const std::string& text) const {
    const std::vector<std::string> runs = absl::StrSplit("\n" + text, "\n$ ", absl::SkipEmpty());
    for (const std::string& run : runs) {
      const std::pair<std::string, std::string> parts = absl::StrSplit(run + '\n', absl::MaxSplits('\n', 1));
      EXPECT_PRED2(Shows, Shell(parts.first), parts.second);
    }
  }

  static void RunCode(const Example& example) {
    const auto squeezed = [](const std::string& code) { return absl::StrReplaceAll(code, {{" ", ""}, {"\n", ""}}); };
    EXPECT_THAT(squeezed(ReadSourceFile(example.use)), HasSubstr(squeezed(example.text)));
  }

  static void RunExpressions(const std::string& text) {
    const std::vector<std::string> lines = absl::StrSplit(text, '\n');
    for (const std::string& line : lines) {
      EXPECT_EQ(TestCharacter(R"("pose": {"blend": {"from": "A", "to": "B", "by": "()" + line + R"() ? 1 : 0"}})")
                    .Weight('B'),
                1)
          << line;
    }
  }

  TempFolder folder_;
  std::string members_;
};

TEST_P(Docs, ExamplesDoWhatTheySay) {
  const std::vector<Example> examples = ExamplesOf(GetParam());
  ASSERT_THAT(examples, Not(IsEmpty()));
  for (const Example& example : examples) Run(example);
}

INSTANTIATE_TEST_SUITE_P(Page, Docs,
                         testing::Values("tutorial", "rigs", "graphs", "nodes", "machines", "expressions", "events",
                                         "commands", "api", "game-server", "hits", "ragdolls", "access", "operations",
                                         "load-tests", "models", "converting", "unity-unreal", "retargeting", "bodies",
                                         "morphs", "moves"),
                         [](const auto& page) { return absl::StrReplaceAll(page.param, {{"-", "_"}}); });

}  // namespace
}  // namespace posecast::test
