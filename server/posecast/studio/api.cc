#include "posecast/studio/api.h"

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
#include "posecast/import/file_stamps.h"
#include "posecast/studio/live_watcher.h"
#include "posecast/studio/preview.h"
#include "posecast/studio/reply_json.h"

namespace posecast::studio {

// Holds the state of one browser tab. Each part has its own mutex, so that the preview keeps playing during an import.
// A call that needs two of them locks `checking` first.
struct TabSession {
  std::mutex checking;
  Checker checker;
  std::mutex previewing;
  Preview preview;
  std::mutex watching;
  std::optional<LiveWatcher> watcher;
};

namespace {

constexpr size_t kMaxSessions = 16;

// The context that is passed to a call's handler: the request, and the state that it may use.
struct Call {
  // Returns the request's string member `key`. Throws a Json::exception if there is none.
  std::string Text(const char* key) const { return request.at(key).get<std::string>(); }

  const Options& options;
  Project& project;
  TabSession& session;
  const Json& request;
};

using Reply = absl::StatusOr<Json>;

// Decodes a file's bytes from a base64 string.
absl::StatusOr<std::string> DecodeBytes(const Json& base64) {
  std::string bytes;
  if (absl::Base64Unescape(base64.get<std::string>(), &bytes)) return bytes;
  return absl::InvalidArgumentError("a file's bytes must be in base64");
}

// Reads a 64-bit integer, which is sent as text because JavaScript's numbers cannot hold one. An empty text means 0.
absl::StatusOr<uint64_t> ParseUint64(const Json& json) {
  const auto text = json.get<std::string>();
  uint64_t number = 0;
  if (text.empty() || absl::SimpleAtoi(text, &number)) return number;
  return absl::InvalidArgumentError(Quoted(text) + " is not a whole number");
}

// Identifies one version of a file on disk. The page sends the hash back when it saves that file.
Json FileVersionJson(const std::string& name, uint64_t stamp, const std::string& bytes) {
  return {{"path", name}, {"stamp", std::to_string(stamp)}, {"hash", std::to_string(Hash(bytes))}};
}

// Returns what the page needs before it can start: the folder, the schemas and the expression functions.
Reply About(const Call& call) {
  Json about = {
      {"folder", call.project.folder().string()}, {"server", call.options.server}, {"functions", FunctionsJson()}};
  for (const std::string kind : {"graph", "rig"}) {
    POSECAST_ASSIGN(const std::string schema, ReadWhole(call.options.share / "schemas" / (kind + ".schema.json")));
    about["schemas"][kind] = Json::parse(schema);
  }
  return about;
}

// Returns the path of each file in the project, with a stamp that changes whenever the file does.
Reply ListFiles(const Call& call) {
  POSECAST_ASSIGN(const std::vector<Project::Entry> entries, call.project.List());
  Json files = Json::array();
  for (const auto& [name, stamp] : entries) files.push_back({{"path", name}, {"stamp", std::to_string(stamp)}});
  return Json{{"files", files}};
}

// Returns the bytes of each file that is asked for. A file that cannot be read gets an "error", and does not fail the
// call.
Reply ReadFiles(const Call& call) {
  Json files = Json::array();
  for (const std::string& name : call.request.at("paths").get<std::vector<std::string>>()) {
    POSECAST_ASSIGN(const std::filesystem::path path, call.project.PathOf(name));
    const uint64_t stamp = StampOf(path);
    const absl::StatusOr<std::string> bytes = call.project.Read(name);
    Json& file = files.emplace_back(FileVersionJson(name, stamp, bytes.value_or("")));
    file["bytes"] = absl::Base64Escape(bytes.value_or(""));
    if (!bytes.ok()) file["error"] = std::string(bytes.status().message());
  }
  return Json{{"files", files}};
}

// Saves all the files in the request, unless one of them has changed on disk since the page read it.
Reply SaveFiles(const Call& call) {
  std::vector<Project::Change> changes;
  for (const Json& file : call.request.at("files")) {
    Project::Change& change = changes.emplace_back(Project::Change{file.at("path").get<std::string>()});
    POSECAST_ASSIGN(change.bytes, DecodeBytes(file.at("bytes")));
    POSECAST_ASSIGN(change.expected_hash, ParseUint64(file.at("hash")));
  }
  POSECAST_TRY(call.project.Save(changes));
  // No stamp is returned, because one that is taken after the save could already belong to someone else's change.
  Json files = Json::array();
  for (const Project::Change& change : changes) files.push_back(FileVersionJson(change.name, 0, change.bytes));
  return Json{{"files", files}};
}

// Checks a graph or a rig together with the page's unsaved drafts, and hands the result to the preview if asked to.
Reply CheckFile(const Call& call) {
  Checker::StringMap drafts;
  for (const auto& [name, bytes] : call.request.at("drafts").items()) {
    POSECAST_ASSIGN(drafts[name], DecodeBytes(bytes));
  }
  const auto attached = call.request.at("attached").get<Checker::StringMap>();
  const std::lock_guard checking(call.session.checking);
  POSECAST_ASSIGN(const CheckResult checked,
                  call.session.checker.Check(call.project, call.Text("file"), drafts, attached));
  if (call.request.at("previews").get<bool>()) {
    const std::lock_guard previewing(call.session.previewing);
    call.session.preview.Show(checked);
  }
  return CheckResultJson(checked, call.project);
}

// Returns the triangles of a blend_2d with the request's points. If the blend would refuse the points, there are no
// triangles.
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

// Returns the skeleton and the mesh of one of the preview's rigs, by the id that a frame gave.
Reply PreviewModel(const Call& call) {
  POSECAST_ASSIGN(const uint64_t id, ParseUint64(call.request.at("rig")));
  const std::lock_guard lock(call.session.previewing);
  const std::shared_ptr<const Rig> rig = call.session.preview.FindRig(id);
  if (rig == nullptr) return absl::NotFoundError("the preview no longer has that rig");
  return ModelJson(rig->info, rig->mesh);
}

// Applies the page's settings and parameter changes to the preview, and returns the frame at the tick that is asked
// for.
Reply PreviewFrame(const Call& call) {
  google::protobuf::Struct values;
  if (!google::protobuf::util::JsonStringToMessage(call.request.at("set").dump(), &values).ok())
    return absl::InvalidArgumentError("'set' must be an object");
  const std::lock_guard lock(call.session.previewing);
  Preview& preview = call.session.preview;
  POSECAST_TRY(preview.Configure({call.request.at("tickRate").get<double>(), call.Text("variation")}));
  if (call.request.at("restart").get<bool>()) preview.Restart();
  preview.RecordParameters(call.request.at("setAt").get<uint64_t>(), values);
  POSECAST_ASSIGN(const DisplayFrame frame, preview.FrameAt(call.request.at("tick").get<double>()));
  return FrameJson(frame);
}

// Returns one frame of a clip by itself, for the timeline.
Reply PreviewSample(const Call& call) {
  const std::lock_guard lock(call.session.previewing);
  return FrameJson(call.session.preview.ClipFrame(call.Text("clip"), call.request.at("time").get<double>()));
}

// Connects the tab to a running server, and lists that server's worlds.
Reply Connect(const Call& call) {
  Credentials credentials = call.options.credentials;
  // The token from the command line goes only to the server that was named there.
  if (!call.Text("token").empty() || call.Text("address") != call.options.server)
    credentials.token = call.Text("token");
  const std::lock_guard lock(call.session.watching);
  POSECAST_ASSIGN(const std::vector<WorldInfo> infos,
                  call.session.watcher.emplace(call.Text("address"), credentials).ListWorlds());
  Json worlds = Json::array();
  for (const WorldInfo& world : infos) worlds.push_back({{"name", world.name}, {"characters", world.characters}});
  return Json{{"worlds", worlds}};
}

Reply Disconnect(const Call& call) {
  const std::lock_guard lock(call.session.watching);
  call.session.watcher.reset();
  return Json::object();
}

// Makes a handler out of a function that needs the tab's connection to a server. The call fails without a connection.
template <Reply (*kHandler)(const Call&, LiveWatcher&)>
Reply WhileConnected(const Call& call) {
  const std::lock_guard lock(call.session.watching);
  std::optional<LiveWatcher>& watcher = call.session.watcher;
  return watcher ? kHandler(call, *watcher) : absl::FailedPreconditionError("the studio is not connected to a server");
}

// Lists the characters of a world on the server, with the states that each is in.
Reply LiveCharacters(const Call& call, LiveWatcher& watcher) {
  POSECAST_ASSIGN(const std::vector<LiveWatcher::ListedCharacter> listed, watcher.ListCharacters(call.Text("world")));
  Json characters = Json::array();
  for (const auto& [id, facts] : listed) {
    Json states = Json::array();
    for (const ActiveState& active : facts.states) states.push_back(active.state);
    characters.push_back({{"id", std::to_string(id)}, {"gameId", std::to_string(facts.game_id)}, {"states", states}});
  }
  return Json{{"characters", characters}};
}

// Chooses the character on the server whose frames the tab shows.
Reply LiveWatch(const Call& call, LiveWatcher& watcher) {
  POSECAST_ASSIGN(const CharacterId id, ParseUint64(call.request.at("character")));
  POSECAST_TRY(watcher.Watch(call.Text("world"), id));
  return Json::object();
}

// Returns the newest frame of the watched character.
Reply LiveFrame(const Call& /*call*/, LiveWatcher& watcher) {
  POSECAST_ASSIGN(const DisplayFrame frame, watcher.ReadFrame());
  return FrameJson(frame);
}

// Returns the model of the watched character.
Reply LiveModel(const Call& /*call*/, LiveWatcher& watcher) {
  POSECAST_ASSIGN(const Mesh mesh, watcher.FetchMesh());
  return ModelJson(watcher.rig(), mesh);
}

// Pairs the name of a call, which is its path under /api/, with its handler.
struct Route {
  std::string_view name;
  Reply (*handler)(const Call&);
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

std::shared_ptr<TabSession> Api::SessionOf(const std::string& id) {
  const std::lock_guard lock(mutex_);
  if (const auto known = std::ranges::find(sessions_, id, kKeyOf); known != sessions_.end()) {
    sessions_.splice(sessions_.begin(), sessions_, known);
  } else {
    sessions_.emplace_front(id, std::make_shared<TabSession>());
    if (sessions_.size() > kMaxSessions) sessions_.pop_back();
  }
  return sessions_.front().second;
}

absl::StatusOr<std::string> Api::Handle(const std::string& name, const std::string& request) {
  const auto* route = std::ranges::find(kRoutes, name, &Route::name);
  if (route == kRoutes.end()) return absl::NotFoundError("there is no call " + Quoted(name));
  try {
    // The parser drops whatever is nested deeper than this, so that a request cannot exhaust the stack.
    constexpr int kMaxDepth = 16;
    const Json json = Json::parse(request, [](int depth, Json::parse_event_t, Json&) { return depth <= kMaxDepth; });
    const std::shared_ptr<TabSession> session = SessionOf(json.at("page").get<std::string>());
    POSECAST_ASSIGN(const Json reply, route->handler({options_, project_, *session, json}));
    return reply.dump(-1, ' ', false, Json::error_handler_t::replace);
  } catch (const Json::exception& error) {
    return absl::InvalidArgumentError(std::string("the call is malformed: ") + error.what());
  }
}

}  // namespace posecast::studio
