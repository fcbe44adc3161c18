// Shows a world in a window, using only Posecast's public SDK. `viewer --help` lists its flags.

#include <imgui.h>

#include <chrono>
#include <iostream>
#include <map>

#include <CLI/CLI.hpp>

#include "posecast/client/stream.h"
#include "posecast/udp/udp.h"
#include "posecast/websocket/websocket.h"
#include "viewer/overlay.h"
#include "viewer/panel.h"
#include "viewer/renderer.h"
#include "viewer/shots.h"
#include "viewer/window.h"

namespace viewer {
namespace {

// A screenshot waits this long, for the characters to get going and for the plots to fill.
constexpr double kSecondsBeforeScreenshot = 4;

// One of the choices of `--transport`.
struct Transport {
  posecast::Connector connector;
  const char* usual_address;
  posecast::Connector upgrade;
};

// The values from the command line.
struct Arguments {
  std::string address;  // The server's address, or empty for the transport's usual one.
  posecast::StreamOptions stream{.world = "arena"};
  Settings settings;
  float zoom = 1;  // The camera's starting distance is divided by this.
  bool shows_shots = false;
  std::string screenshot;  // The PNG file to save before exiting, or empty to keep running.
};

// Returns what to ask the server for: the characters nearest to the camera's centre, with less detail further away.
posecast::Interest InterestOf(const Camera& camera, const Settings& settings) {
  return {.radius = 1e9,
          .nearest = static_cast<uint32_t>(settings.visible),
          .centre = camera.centre,
          .tier_distances = {10.0 * camera.height, 20.0 * camera.height},
          .bytes_per_second = 1000.0 * settings.kilobytes_a_second};
}

// Moves the camera with the mouse, unless the panel is using the mouse.
void MoveCameraWithMouse(Camera& camera) {
  const ImGuiIO& io = ImGui::GetIO();
  if (io.WantCaptureMouse) return;
  const glm::vec2 drag = glm::vec2(io.MouseDelta.x, io.MouseDelta.y) / std::max(io.DisplaySize.y, 1.0f);
  if (ImGui::IsMouseDown(ImGuiMouseButton_Left)) camera.Orbit(drag);
  if (ImGui::IsMouseDown(ImGuiMouseButton_Right)) camera.Pan(drag);
  if (io.MouseWheel != 0) camera.Zoom(io.MouseWheel);
}

// Points the camera at the nearest character, from a distance that suits its size. Returns false, and does nothing,
// until that character's mesh has been downloaded.
bool AimAtNearest(const posecast::Scene& scene, MeshCache& meshes, float zoom, Camera& camera) {
  const auto nearest = std::ranges::min_element(scene.characters(), {}, [&](const posecast::Character& character) {
    return glm::distance(character.placement().position, camera.centre);
  });
  if (nearest == scene.characters().end() || meshes.Find(*nearest) == nullptr) return false;
  const float size = meshes.SizeOf(*nearest);
  camera = {.centre = nearest->placement().position, .height = size / 2, .distance = 5 * size / zoom};
  return true;
}

// Draws frames until the window is closed or the screenshot is taken. Throws if the stream ends.
void RunRenderLoop(posecast::Stream& stream, Window& window, const Arguments& arguments) {
  Settings settings = arguments.settings;
  MeshCache meshes(stream.player());
  Renderer renderer;
  Overlay overlay;
  Panel panel;
  std::optional<Inspector> inspector;
  if (arguments.shows_shots) inspector.emplace(arguments.address, arguments.stream.credentials, arguments.stream.world);
  Camera camera;
  bool is_aimed = false;
  double shown = 0;

  for (auto last = std::chrono::steady_clock::now(); window.BeginFrame();) {
    const auto now = std::chrono::steady_clock::now();
    const double seconds = std::chrono::duration<double>(now - std::exchange(last, now)).count();
    const posecast::Scene& scene = stream.Advance(seconds);
    if (!stream.status().ok()) throw std::runtime_error("the stream ended: " + std::string(stream.status().message()));

    is_aimed = is_aimed || AimAtNearest(scene, meshes, arguments.zoom, camera);
    MoveCameraWithMouse(camera);
    stream.SetInterest(InterestOf(camera, settings));

    renderer.Draw(scene, meshes, camera, settings, window.size());
    overlay.RecordEvents(scene, seconds);
    overlay.Draw(scene, meshes, camera, settings);
    if (inspector) DrawShots(*inspector, scene.moment().tick(), camera);
    panel.Draw(stream, scene, seconds, settings);

    if (is_aimed || scene.characters().empty()) shown += seconds;
    const bool is_last = !arguments.screenshot.empty() && shown >= kSecondsBeforeScreenshot;
    window.EndFrame(is_last ? arguments.screenshot : "");
    if (is_last) return;
  }
}

int Main(int argc, char** argv) {
  Arguments in;
  std::string via = "poses";
  std::string transport = "grpc";
  CLI::App app("Shows a Posecast world.", "viewer");
  app.add_option("address", in.address, "The server's; 127.0.0.1:7420 by default, or port 7422 for WebSockets");
  app.add_option("world", in.stream.world, "Its name")->capture_default_str();
  const std::map<std::string, posecast::Encoding> encodings = {{"plain", posecast::Encoding::kPlain},
                                                               {"poses", posecast::Encoding::kPoses},
                                                               {"recipes", posecast::Encoding::kRecipes}};
  app.add_option("--via", via, "The kind of stream")->check(CLI::IsMember(encodings))->capture_default_str();
  const std::map<std::string, Transport> transports = {
      {"grpc", {posecast::ConnectGrpc, "127.0.0.1:7420"}},
      {"websocket", {posecast::ConnectWebSocket, "127.0.0.1:7422"}},
      {"udp", {posecast::ConnectGrpc, "127.0.0.1:7420", posecast::ConnectUdp}}};
  app.add_option("--transport", transport, "What carries the stream; udp starts on gRPC, and falls back on it")
      ->check(CLI::IsMember(transports))
      ->capture_default_str();
  app.add_option("--visible", in.settings.visible, "How many of the nearest characters to show")
      ->check(CLI::Range(1, 100'000))
      ->capture_default_str();
  app.add_option("--budget", in.settings.kilobytes_a_second, "Kilobytes a second; no limit by default")
      ->check(CLI::Range(0, 1'000'000));
  app.add_option("--zoom", in.zoom, "Start this many times as close")->check(CLI::Range(0.05, 10.0));
  app.add_flag("--skeletons", in.settings.skeletons, "Draw skeletons");
  app.add_flag("--hitboxes", in.settings.hitboxes, "Draw hitboxes");
  app.add_flag("--tiers", in.settings.tiers, "Colour characters by their tier");
  app.add_flag("--events", in.settings.events, "Name events as they fire, and open windows");
  app.add_flag("--shots", in.shows_shots, "Draw and explain hit queries and swings, and control a replay");
  app.add_option("--screenshot", in.screenshot, "Save a PNG after a few seconds, and end");
  posecast::Credentials& credentials = in.stream.credentials;
  app.add_option("--token", credentials.token, "From `posecast token`")->envname("POSECAST_TOKEN");
  app.add_flag("--tls", credentials.tls, "Use TLS, as any of the flags below does too")->envname("POSECAST_TLS");
  app.add_option("--ca", credentials.ca_file, "Who signed the server's certificate")->envname("POSECAST_CA");
  app.add_option("--server-name", credentials.server_name, "In that, if it is not the address's host")
      ->envname("POSECAST_SERVER_NAME");
  app.add_option("--cert", credentials.certificate_file, "For mutual TLS")->envname("POSECAST_CERT");
  app.add_option("--key", credentials.key_file, "That certificate's key")->envname("POSECAST_KEY");
  app.add_flag("--insecure", credentials.insecure, "Send the token without TLS, even beyond loopback")
      ->envname("POSECAST_INSECURE");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }

  if (in.shows_shots && transport == "websocket") throw std::runtime_error("--shots needs the server's gRPC port");
  Window window("Posecast: " + in.stream.world);
  in.stream.encoding = encodings.at(via);
  in.stream.transport = transports.at(transport).connector;
  in.stream.upgrade = transports.at(transport).upgrade;
  if (in.address.empty()) in.address = transports.at(transport).usual_address;
  // A replay that is paused must show its own tick, and no guess at the next.
  if (in.shows_shots) in.stream.playback.max_extrapolation_seconds = 0;
  in.stream.interest = InterestOf({}, in.settings);
  absl::StatusOr<posecast::Stream> stream = posecast::Subscribe(in.address, in.stream);
  if (!stream.ok()) throw std::runtime_error(std::string(stream.status().message()));
  RunRenderLoop(*stream, window, in);
  return 0;
}

}  // namespace
}  // namespace viewer

int main(int argc, char** argv) {
  try {
    return viewer::Main(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return 1;
  }
}
