// The growth benchmark's jobs for models, rigs and graphs.

#include <cmath>
#include <stdexcept>

#include <fmt/core.h>

#include "bench/growth/growth.h"
#include "bench/workloads.h"
#include "harness/gltf_writer.h"
#include "harness/worlds.h"

namespace posecast::bench {
namespace {

std::string ModelOfClips(int clips, int keys) {
  test::GltfWriter::Channel channel{0, "translation"};
  for (int key = 0; key < keys; ++key) {
    channel.times.push_back(static_cast<float>(key) / 30);
    channel.values.insert(channel.values.end(), {0, std::sin(channel.times.back() * 5) / 10, 0});
  }
  test::GltfWriter writer;
  for (int clip = 0; clip < clips; ++clip) writer.Animation(fmt::format("clip{}", clip), {channel});
  return writer.Glb(R"("nodes": [{"name": "root"}], "scenes": [{"nodes": [0]}])");
}

std::string ModelOfVertices(int vertices) {
  std::vector<float> positions(static_cast<size_t>(vertices / 3) * 9);
  for (size_t i = 0; i < positions.size(); ++i) positions[i] = std::sin(static_cast<float>(i));
  test::GltfWriter writer;
  const int accessor = writer.Floats(positions, 3);
  writer.Animation("clip", {{0, "translation", {0, 1}, {0, 0, 0, 0, 1, 0}}});
  return writer.Glb(fmt::format(R"("nodes": [{{"name": "root", "mesh": 0}}], "scenes": [{{"nodes": [0]}}],
      "meshes": [{{"primitives": [{{"attributes": {{"POSITION": {}}}}}]}}])",
                                accessor));
}

std::string FbxOfCurves(int clips) {
  const std::string objects = Repeat(clips, R"(
    AnimationStack: 1#1, "AnimStack::clip#", "" {}
    AnimationLayer: 1#2, "AnimLayer::layer", "" {}
    AnimationCurveNode: 1#3, "AnimCurveNode::T", "" {}
    AnimationCurve: 1#4, "AnimCurve::", "" {
      KeyTime: *2 { a: 0,46186158000 }
      KeyValueFloat: *2 { a: 0,1 }
      KeyAttrFlags: *1 { a: 4 }
      KeyAttrDataFloat: *4 { a: 0,0,0,0 }
      KeyAttrRefCount: *1 { a: 2 }
    })",
                                     "");
  const std::string connections = Repeat(clips, R"(
    C: "OO",1#2,1#1
    C: "OO",1#3,1#2
    C: "OP",1#3,9, "Lcl Translation"
    C: "OP",1#4,1#3, "d|Y")",
                                         "");
  return "; FBX 7.4.0 project file\nFBXHeaderExtension: {\nFBXVersion: 7400\n}\nObjects: {\n"
         "Model: 9, \"Model::root\", \"LimbNode\" {}" +
         objects + "\n}\nConnections: {\nC: \"OO\",9,0" + connections + "\n}\n";
}

// Returns a job that loads a rig whose members are `before`, `size` copies of the pattern, and `after`.
auto RigJob(const std::string& before, const std::string& pattern, const std::string& after) {
  return [=](JobRun& run) {
    const std::string rig = before + Repeat(run.size, pattern) + after;
    run.Measure([&] { run.Load(rig, R"("pose": "clip0")"); });
  };
}

// Measures compiling a graph, running it for a second, and saving and loading its snapshot.
void MeasureGraph(JobRun& run, const std::string& graph) {
  const std::shared_ptr<GraphFolder> folder = run.Load("", R"("pose": "clip0")");
  const std::string text = fmt::format(R"({{"rig": "main.rig.json", {}}})", graph);
  run.Measure([&] {
    Require(folder->Add("large", text).status());
    World world = test::NewWorld(folder->catalog(), 30);
    Require(world.Spawn({"large"}).status());
    for (int tick = 0; tick < 30; ++tick) world.Step();
    Require(world.LoadSnapshot(world.SaveSnapshot().value()));
  });
}

// Returns a job that measures a graph whose members are `before`, `size` copies of the pattern, and `after`.
auto GraphJob(const std::string& before, const std::string& pattern, const std::string& after) {
  return [=](JobRun& run) {
    MeasureGraph(run, R"("parameters": {"n": {"type": "int"}}, )" + before + Repeat(run.size, pattern) + after);
  };
}

void ManyTransitions(JobRun& run) {
  const int states = run.size / 4;
  MeasureGraph(run, fmt::format(R"("parameters": {{"n": {{"type": "int"}}}}, "pose": {{"machine": {{
      "initial": "s0", "states": {{{}}}, "transitions": [{}]}}}})",
                                Repeat(states, R"("s#": {"pose": "clip0"})"),
                                Repeat(4, Repeat(states, R"({"from": "s#", "to": "s%", "when": "n == #"})"))));
}

void ManyNodes(JobRun& run) {
  const std::string group = fmt::format(R"("groups": {{"g": {{"pose": {{"select": {{"options": [{}]}}}}}}}},)",
                                        Repeat(97, R"({"when": "n == #", "pose": "clip0"})"));
  MeasureGraph(run,
               fmt::format(R"({} "parameters": {{"n": {{"type": "int"}}}},
      "pose": {{"select": {{"options": [{}]}}}})",
                           group, Repeat(run.size / 100, R"({"when": "n == #", "pose": {"group": {"use": "g"}}})")));
}

void ManyParameters(JobRun& run) {
  MeasureGraph(
      run, fmt::format(R"("parameters": {{{}}}, "values": {{{}}}, "pose": "clip0")",
                       Repeat(run.size / 2, R"("p#": {"type": "float"})"), Repeat(run.size / 2, R"("v#": "p# + p%")")));
}

void LongExpression(JobRun& run) {
  const std::string tens = Repeat(10, "max(n,1)", "+");  // That is 92 characters, with its brackets and the next sign.
  const std::string sum = Repeat(run.size / 1000, '(' + Repeat(10, '(' + tens + ')', "+") + ')', "+");
  MeasureGraph(run, fmt::format(R"("parameters": {{"n": {{"type": "int"}}}},
      "pose": {{"clip": {{"name": "clip0", "speed": "{}"}}}})",
                                sum));
}

void ManyBlendPoints(JobRun& run) {
  std::string points;
  for (int i = 0; i < run.size; ++i)
    points += fmt::format(R"({}{{"at": [{}, {}], "pose": "clip0"}})", i > 0 ? "," : "", i % 4, i / 4);
  MeasureGraph(run, fmt::format(R"("pose": {{"blend_2d": {{"x": 1.5, "y": 1.5, "points": [{}]}}}})", points));
}

// Measures refusing a graph in which every clip's name is wrong, for a rig that has as many clips to suggest.
void ManyMistakes(JobRun& run) {
  run.folder.Write("model.glb", ModelOfClips(run.size, 2));
  const std::shared_ptr<GraphFolder> folder = run.Load("", R"("pose": "clip0")");
  const std::string text =
      fmt::format(R"({{"rig": "main.rig.json", "pose": {{"machine": {{"initial": "s0", "states": {{{}}}}}}}}})",
                  Repeat(run.size, R"("s#": {"pose": "walk#"})"));
  run.Measure([&] {
    if (folder->Add("wrong", text).ok()) throw std::runtime_error("a graph of mistakes was accepted");
  });
}

void ManyBodies(JobRun& run) {
  run.folder.Write("model.glb", GenerateModel(run.size + 3));
  std::string bodies = R"("joint0": {"radius": 0.05})";
  for (int i = 1; i < run.size; ++i) bodies += fmt::format(R"(, "joint{}": {{"radius": 0.02}})", i + 2);
  run.Measure([&] { run.Load(R"("ragdoll": {"bodies": {)" + bodies + "}}", R"("pose": "clip0")"); });
}

void ManyAddedGraphs(JobRun& run) {
  const std::shared_ptr<GraphFolder> folder = run.Load("", R"("pose": "clip0")");
  run.Measure([&] {
    for (int i = 0; i < run.size; ++i)
      Require(folder->Add(fmt::format("g{}", i), R"({"rig": "main.rig.json", "pose": "clip1"})").status());
  });
}

void LargePack(JobRun& run) {
  run.folder.Write("model.glb", ModelOfClips(run.size, 30));
  const std::shared_ptr<GraphFolder> folder = run.Load("", R"("pose": "clip0")");
  run.Measure([&] { Require(GraphFolder::Load(run.folder.Write("all.pack", folder->Cook().value())).status()); });
}

}  // namespace

std::vector<Job> FileJobs() {
  return {
      {"joints", 4096, "joints", [](JobRun& run) { run.MeasureLoad("a.glb", GenerateModel(run.size)); }},
      {"clips", 16'384, "clips", [](JobRun& run) { run.MeasureLoad("a.glb", ModelOfClips(run.size, 30)); }},
      {"keys", 2'592'000, "keys, of a day", [](JobRun& run) { run.MeasureLoad("a.glb", ModelOfClips(1, run.size)); }},
      {"vertices", 4'000'000, "vertices", [](JobRun& run) { run.MeasureLoad("a.glb", ModelOfVertices(run.size)); }},
      {"fbx", 16'384, "clips in FBX", [](JobRun& run) { run.MeasureLoad("a.fbx", FbxOfCurves(run.size)); }},
      {"pack", 16'384, "clips, cooked and loaded", LargePack},
      {"events", 4096, "events",
       RigJob(R"("clips": {"clip0": {"tracks": [{"events": [)", R"({"time": 0.#, "cue": "c#"})", "]}]}}")},
      {"curves", 256, "curves",
       RigJob(R"("clips": {"clip0": {"curves": {)", R"("c#": [{"time": 0, "value": #}])", "}}}")},
      {"masks", 1024, "masks", RigJob(R"("masks": {)", R"("m#": {"chest": 1})", "}")},
      {"hitboxes", 1024, "hitboxes", RigJob(R"("hitboxes": {)", R"("h#": {"joint": "chest", "radius": 0.1})", "}")},
      {"bodies", 128, "ragdoll bodies", ManyBodies},
      {"nodes", 60'000, "nodes", ManyNodes},
      {"transitions", 16'384, "transitions, four to a state", ManyTransitions},
      {"parameters", 4096, "parameters and values", ManyParameters},
      {"options", 4096, "options",
       GraphJob(R"("pose": {"select": {"options": [)", R"({"when": "n == #", "pose": "clip0"})", "]}}")},
      {"slots", 64, "slots",
       GraphJob(R"("pose": {"layers": {"base": "clip0", "layers": [)", R"({"pose": {"slot": {"name": "s#"}}})", "]}}")},
      {"points", 128, "points of a 2D blend", ManyBlendPoints},
      {"expression", 65'536, "characters of expression", LongExpression},
      {"mistakes", 4096, "wrong names among as many clips", ManyMistakes},
      {"graphs", 4096, "added graphs", ManyAddedGraphs},
  };
}

}  // namespace posecast::bench
