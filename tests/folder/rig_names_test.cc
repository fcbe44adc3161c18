// The names by which clients know rigs.
#include <fmt/core.h>

#include "posecast/base/files.h"
#include "posecast/demo/character_assets.h"
#include "posecast/folder/graph_folder.h"
#include "support/graphs/streams.h"
#include "support/graphs/test_character.h"
#include "support/matchers.h"

namespace posecast::test {
namespace {

class RigNames : public testing::Test {
 protected:
  RigNames() { files.Write("served/heroes/knight.rig.json", R"({"model": "../../puppet.glb"})"); }

  // Writes served/NAME.graph.json, which has the rig at `rig`.
  void AddGraph(const std::string& name, const std::string& rig) const {
    files.Write("served/" + name + ".graph.json", fmt::format(R"({{"rig": "{}", "pose": "A"}})", rig));
  }

  // Returns the name that a subscriber gets for the rig of `character`, and expects the same in every encoding.
  static std::string NameSeen(const std::shared_ptr<const graph::Catalog>& catalog, const NewCharacter& character) {
    StreamedWorld venue(catalog, {});
    const CharacterId id = venue.world.Spawn(character).value();
    std::vector<std::string> names;
    for (const Encoding encoding : {Encoding::kPlain, Encoding::kPoses, Encoding::kRecipes}) {
      TestSubscriber& watcher = venue.Join({.encoding = encoding});
      venue.Tick(2);
      names.push_back(watcher.last().characters.at(0)->rig->name);
    }
    EXPECT_THAT(names, testing::Each(venue.world.rig(id).info.name));
    return names.front();
  }

  // Returns the catalogs of the served folder, and of a pack of it that is somewhere else.
  std::vector<std::shared_ptr<const graph::Catalog>> FolderAndPack() const {
    const std::shared_ptr<GraphFolder> folder = GraphFolder::Load(served).value();
    return {folder->catalog(), GraphFolder::Load(out.Write("all.pack", folder->Cook().value())).value()->catalog()};
  }

  const PuppetFolder files{R"("pose": "A")"};
  const std::filesystem::path served = files.path() / "served";
  const TempFolder out;
};

TEST_F(RigNames, ArePathsUnderTheFolderAndShowNothingAboveIt) {
  files.Write("served/models/bare.v2.glb", ReadWhole(files.path() / "puppet.glb").value());
  files.Write("secret/far.rig.json", R"({"model": "../puppet.glb"})");
  AddGraph("deep/near", "../heroes/knight.rig.json");
  AddGraph("bare", "./models/bare.v2.glb");
  AddGraph("above", "../secret/far.rig.json");
  AddGraph("absolute_inside", (served / "heroes/knight.rig.json").string());
  AddGraph("absolute_outside", (files.path() / "secret/far.rig.json").string());
  for (const auto& catalog : FolderAndPack()) {
    EXPECT_THAT(catalog->ListRigs(), testing::ElementsAre("heroes/knight"));
    EXPECT_EQ(NameSeen(catalog, {.rig = "heroes/knight"}), "heroes/knight");
    EXPECT_EQ(NameSeen(catalog, {"deep/near"}), "heroes/knight");
    EXPECT_EQ(NameSeen(catalog, {"bare"}), "models/bare.v2");
    EXPECT_EQ(NameSeen(catalog, {"above"}), "far");
    EXPECT_EQ(NameSeen(catalog, {"absolute_inside"}), "heroes/knight");
    EXPECT_EQ(NameSeen(catalog, {"absolute_outside"}), "far");
  }
}

TEST_F(RigNames, FollowTheLinkThatAGraphNames) {
  create_symlink("knight.rig.json", served / "heroes/squire.rig.json");
  AddGraph("a", "heroes/squire.rig.json");
  AddGraph("b", "heroes/knight.rig.json");
  for (const auto& catalog : FolderAndPack()) {
    EXPECT_EQ(NameSeen(catalog, {"a"}), "heroes/squire");
    EXPECT_EQ(NameSeen(catalog, {"b"}), "heroes/knight");
    for (const std::string& rig : catalog->ListRigs()) EXPECT_EQ(NameSeen(catalog, {.rig = rig}), rig);
  }
}

TEST_F(RigNames, AreUtf8WhateverTheFileIsCalled) {
  files.Write("served/caf\xe9/hero.rig.json", R"({"model": "../../puppet.glb"})");
  EXPECT_EQ(NameSeen(GraphFolder::Load(served).value()->catalog(), {.rig = "caf\xe9/hero"}), "caf\u00e9/hero");
}

TEST_F(RigNames, OfOneFileStartAtItsFolder) {
  AddGraph("main", "heroes/knight.rig.json");
  EXPECT_EQ(NameSeen(GraphFolder::Load(served / "main.graph.json").value()->catalog(), {"main"}), "heroes/knight");
  for (const auto& [file, name] : {std::pair("served/main.graph.json", "heroes/knight"),
                                   {"served/heroes/knight.rig.json", "knight"},
                                   {"puppet.glb", "puppet"}}) {
    Diagnostics diagnostics;
    const demo::CharacterAssets assets =
        demo::LoadUsersCharacter(files.path() / file, diagnostics).value_or(demo::CharacterAssets());
    ASSERT_NE(assets.catalog, nullptr);
    EXPECT_EQ(NameSeen(assets.catalog, {assets.graph}), name);
  }
}

TEST_F(RigNames, TellApartTwoRigsOfTheSameContent) {
  copy_file(served / "heroes/knight.rig.json", served / "heroes/twin.rig.json");
  AddGraph("main", "heroes/knight.rig.json");
  AddGraph("twin", "heroes/twin.rig.json");
  const std::shared_ptr<const graph::Catalog> catalog = GraphFolder::Load(served).value()->catalog();
  for (const Encoding encoding : {Encoding::kPlain, Encoding::kPoses, Encoding::kRecipes}) {
    StreamedWorld venue(catalog, {});
    venue.Spawn({}, "main");
    venue.Spawn({}, "twin");
    TestSubscriber& watcher = venue.Join({.encoding = encoding});
    venue.Tick(2);
    const RigInfo& knight = *watcher.last().characters.at(0)->rig;
    const RigInfo& twin = *watcher.last().characters.at(1)->rig;
    EXPECT_EQ(knight.name, "heroes/knight");
    EXPECT_EQ(twin.name, "heroes/twin");
    EXPECT_NE(knight.id, twin.id);
    EXPECT_EQ(knight.content_id, twin.content_id);
    // A client downloads a mesh by the id that it was sent.
    for (const uint64_t id : {knight.id, twin.id}) EXPECT_NE(catalog->FindRig(id), nullptr);
  }
}

TEST_F(RigNames, ChangeWhenAReloadRenamesTheRig) {
  AddGraph("main", "heroes/knight.rig.json");
  const std::shared_ptr<GraphFolder> folder = GraphFolder::Load(served).value();
  StreamedWorld venue(folder->catalog(), {});
  venue.Spawn();
  const std::array watchers = {&venue.Join({.encoding = Encoding::kPlain}), &venue.Join({.encoding = Encoding::kPoses}),
                               &venue.Join({.encoding = Encoding::kRecipes})};
  venue.Tick(2);
  for (TestSubscriber* watcher : watchers) EXPECT_EQ(watcher->last().characters.at(0)->rig->name, "heroes/knight");
  rename(served / "heroes/knight.rig.json", served / "heroes/paladin.rig.json");
  AddGraph("main", "heroes/paladin.rig.json");
  Diagnostics diagnostics;
  ASSERT_TRUE(folder->Reload(diagnostics));
  ASSERT_THAT(venue.world.Reload(folder->catalog()), IsOk());
  venue.Tick();
  for (TestSubscriber* watcher : watchers) EXPECT_EQ(watcher->last().characters.at(0)->rig->name, "heroes/paladin");
}

}  // namespace
}  // namespace posecast::test
