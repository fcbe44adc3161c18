#include "posecast/studio/calls.h"

#include <algorithm>
#include <set>

#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>
#include <google/protobuf/util/json_util.h>

#include "posecast/base/files.h"
#include "posecast/base/status_macros.h"
#include "posecast/diagnostics/names.h"
#include "posecast/graph/limits.h"
#include "posecast/graph/nodes/blend/triangulation.h"
#include "posecast/studio/answers.h"
#include "posecast/studio/lookout.h"
#include "posecast/studio/preview.h"

namespace posecast::studio {

// One browser tab. Its parts are locked apart, so that the preview plays on during an import.
struct Page {
  std::mutex checking;
  Checker checker;
  std::mutex previewing;
  Preview preview;
  std::mutex watching;
  std::optional<Lookout> lookout;
};

namespace {

constexpr size_t kMostPages = 16;

struct Call {
  std::string Text(const char* key) const { return request.at(key).get<std::string>(); }

  const Options& options;
  Project& project;
  Page& page;
  const Json& request;
};

using Reply = absl::StatusOr<Json>;

absl::StatusOr<std::string> BytesIn(const Json& base64) {
  std::string bytes;
  if (absl::Base64Unescape(base64.get<std::string>(), &bytes)) return bytes;
  return absl::InvalidArgumentError("a file's bytes must be in base64");
}

// JavaScript's numbers are too short for these, so they are text. An empty one is 0.
absl::StatusOr<uint64_t> NumberIn(const Json& json) {
  const auto text = json.get<std::string>();
  uint64_t number = 0;
  if (text.empty() || absl::SimpleAtoi(text, &number)) return number;
  return absl::InvalidArgumentError(Quoted(text) + " is not a whole number");
}

Json StoredJson(const std::string& name, uint64_t stamp, const std::string& bytes) {
  return {{"path", name}, {"stamp", std::to_string(stamp)}, {"hash", std::to_string(Hash(bytes))}};
}

Reply About(const Call& call) {
  Json about = {
      {"folder", call.project.folder().string()}, {"server", call.options.server}, {"functions", FunctionsJson()}};
  for (const std::string kind : {"graph", "rig"}) {
    POSECAST_ASSIGN(const std::string schema, ReadWhole(call.options.share / "schemas" / (kind + ".schema.json")));
    about["schemas"][kind] = Json::parse(schema);
  }
  return about;
}

Reply ListFiles(const Call& call) {
  POSECAST_ASSIGN(const std::vector<Project::Entry> entries, call.project.List());
  Json files = Json::array();
  for (const auto& [name, stamp] : entries) files.push_back({{"path", name}, {"stamp", std::to_string(stamp)}});
  return Json{{"files", files}};
}

Reply ReadFiles(const Call& call) {
  Json files = Json::array();
  for (const std::string& name : call.request.at("paths").get<std::vector<std::string>>()) {
    POSECAST_ASSIGN(const std::filesystem::path path, call.project.PathOf(name));
    const uint64_t stamp = StampOf(path);
    const absl::StatusOr<std::string> bytes = call.project.Read(name);
    Json& file = files.emplace_back(StoredJson(name, stamp, bytes.value_or("")));
    file["bytes"] = absl::Base64Escape(bytes.value_or(""));
    if (!bytes.ok()) file["error"] = std::string(bytes.status().message());
  }
  return Json{{"files", files}};
}

Reply SaveFiles(const Call& call) {
  std::vector<Project::Change> changes;
  for (const Json& file : call.request.at("files")) {
    Project::Change& change = changes.emplace_back(Project::Change{file.at("path").get<std::string>()});
    POSECAST_ASSIGN(change.bytes, BytesIn(file.at("bytes")));
    POSECAST_ASSIGN(change.replaces, NumberIn(file.at("hash")));
  }
  POSECAST_TRY(call.project.Save(changes));
  // Without a stamp, since one that is taken now could be of someone else's change.
  Json files = Json::array();
  for (const Project::Change& change : changes) files.push_back(StoredJson(change.name, 0, change.bytes));
  return Json{{"files", files}};
}

Reply CheckFile(const Call& call) {
  Checker::Texts drafts;
  for (const auto& [name, bytes] : call.request.at("drafts").items()) {
    POSECAST_ASSIGN(drafts[name], BytesIn(bytes));
  }
  const auto attached = call.request.at("attached").get<Checker::Texts>();
  const std::lock_guard checking(call.page.checking);
  POSECAST_ASSIGN(const Checked checked, call.page.checker.Check(call.project, call.Text("file"), drafts, attached));
  if (call.request.at("previews").get<bool>()) {
    const std::lock_guard previewing(call.page.previewing);
    call.page.preview.Show(checked);
  }
  return CheckedJson(checked, call.project);
}

// Points that a blend would refuse have none.
Reply Triangulate(const Call& call) {
  const auto given = call.request.at("points").get<std::vector<std::pair<double, double>>>();
  std::vector<glm::dvec2> points;
  for (const auto& [x, y] : given) {
    if (std::max(std::abs(x), std::abs(y)) <= graph::kMaxCoordinate) points.emplace_back(x, y);
  }
  const bool is_usable = !points.empty() && points.size() <= graph::kMaxBlendPoints && points.size() == given.size() &&
                         std::set(given.begin(), given.end()).size() == given.size();
  return Json{{"triangles", (is_usable ? graph::Triangulation(points) : graph::Triangulation()).triangles()}};
}

Reply PreviewModel(const Call& call) {
  POSECAST_ASSIGN(const uint64_t id, NumberIn(call.request.at("rig")));
  const std::lock_guard lock(call.page.previewing);
  const std::shared_ptr<const Rig> rig = call.page.preview.FindRig(id);
  if (rig == nullptr) return absl::NotFoundError("the preview no longer has that rig");
  return ModelJson(rig->info, rig->mesh);
}

Reply PreviewFrame(const Call& call) {
  google::protobuf::Struct values;
  if (!google::protobuf::util::JsonStringToMessage(call.request.at("set").dump(), &values).ok())
    return absl::InvalidArgumentError("'set' must be an object");
  const std::lock_guard lock(call.page.previewing);
  Preview& preview = call.page.preview;
  POSECAST_TRY(preview.Use({call.request.at("tickRate").get<double>(), call.Text("variation")}));
  if (call.request.at("restart").get<bool>()) preview.Restart();
  preview.Set(call.request.at("setAt").get<uint64_t>(), values);
  POSECAST_ASSIGN(const Shot shot, preview.At(call.request.at("tick").get<double>()));
  return ShotJson(shot);
}

Reply PreviewSample(const Call& call) {
  const std::lock_guard lock(call.page.previewing);
  return ShotJson(call.page.preview.Sample(call.Text("clip"), call.request.at("time").get<double>()));
}

Reply Connect(const Call& call) {
  Credentials credentials = call.options.credentials;
  if (!call.Text("token").empty() || call.Text("address") != call.options.server)
    credentials.token = call.Text("token");
  const std::lock_guard lock(call.page.watching);
  POSECAST_ASSIGN(const std::vector<WorldInfo> infos,
                  call.page.lookout.emplace(call.Text("address"), credentials).ListWorlds());
  Json worlds = Json::array();
  for (const WorldInfo& world : infos) worlds.push_back({{"name", world.name}, {"characters", world.characters}});
  return Json{{"worlds", worlds}};
}

Reply Disconnect(const Call& call) {
  const std::lock_guard lock(call.page.watching);
  call.page.lookout.reset();
  return Json::object();
}

template <Reply (*kAnswer)(const Call&, Lookout&)>
Reply WhileConnected(const Call& call) {
  const std::lock_guard lock(call.page.watching);
  std::optional<Lookout>& lookout = call.page.lookout;
  return lookout ? kAnswer(call, *lookout) : absl::FailedPreconditionError("the studio is not connected to a server");
}

Reply LiveCharacters(const Call& call, Lookout& lookout) {
  POSECAST_ASSIGN(const std::vector<Lookout::Listed> listed, lookout.ListCharacters(call.Text("world")));
  Json characters = Json::array();
  for (const auto& [id, facts] : listed) {
    Json states = Json::array();
    for (const ActiveState& active : facts.states) states.push_back(active.state);
    characters.push_back({{"id", std::to_string(id)}, {"gameId", std::to_string(facts.game_id)}, {"states", states}});
  }
  return Json{{"characters", characters}};
}

Reply LiveWatch(const Call& call, Lookout& lookout) {
  POSECAST_ASSIGN(const CharacterId id, NumberIn(call.request.at("character")));
  POSECAST_TRY(lookout.Watch(call.Text("world"), id));
  return Json::object();
}

Reply LiveFrame(const Call& /*call*/, Lookout& lookout) {
  POSECAST_ASSIGN(const Shot shot, lookout.Look());
  return ShotJson(shot);
}

Reply LiveModel(const Call& /*call*/, Lookout& lookout) {
  POSECAST_ASSIGN(const Mesh mesh, lookout.FetchMesh());
  return ModelJson(lookout.rig(), mesh);
}

struct Route {
  std::string_view name;
  Reply (*answer)(const Call&);
};

constexpr auto kRoutes = std::to_array<Route>({
    {"about", About},
    {"list", ListFiles},
    {"read", ReadFiles},
    {"save", SaveFiles},
    {"check", CheckFile},
    {"triangulate", Triangulate},
    {"model", PreviewModel},
    {"frame", PreviewFrame},
    {"sample", PreviewSample},
    {"live/connect", Connect},
    {"live/disconnect", Disconnect},
    {"live/characters", WhileConnected<LiveCharacters>},
    {"live/watch", WhileConnected<LiveWatch>},
    {"live/frame", WhileConnected<LiveFrame>},
    {"live/model", WhileConnected<LiveModel>},
});

}  // namespace

std::shared_ptr<Page> Calls::PageOf(const std::string& id) {
  const std::lock_guard lock(mutex_);
  if (const auto known = std::ranges::find(pages_, id, kKeyOf); known != pages_.end()) {
    pages_.splice(pages_.begin(), pages_, known);
  } else {
    pages_.emplace_front(id, std::make_shared<Page>());
    if (pages_.size() > kMostPages) pages_.pop_back();
  }
  return pages_.front().second;
}

absl::StatusOr<std::string> Calls::Answer(const std::string& name, const std::string& request) {
  const auto* route = std::ranges::find(kRoutes, name, &Route::name);
  if (route == kRoutes.end()) return absl::NotFoundError("there is no call " + Quoted(name));
  try {
    constexpr int kMostDepth = 16;
    const Json json = Json::parse(request, [](int depth, Json::parse_event_t, Json&) { return depth <= kMostDepth; });
    const std::shared_ptr<Page> page = PageOf(json.at("page").get<std::string>());
    POSECAST_ASSIGN(const Json reply, route->answer({options_, project_, *page, json}));
    return reply.dump(-1, ' ', false, Json::error_handler_t::replace);
  } catch (const Json::exception& error) {
    return absl::InvalidArgumentError(std::string("the call is malformed: ") + error.what());
  }
}

}  // namespace posecast::studio
