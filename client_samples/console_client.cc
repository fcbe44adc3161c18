// A game client without a renderer: it follows a world, and prints what it would draw and play.
//
//   console_client [ADDRESS [WORLD]]

#include <chrono>
#include <cstdio>
#include <iostream>
#include <thread>

#include "posecast/client/stream.h"
#include "usage.h"

namespace {

// Prints where the character is. A renderer would upload character.skinning_matrices() and character.transform()
// instead.
void Draw(const posecast::Character& character) {
  const glm::dvec3& at = character.placement().position;
  std::printf("character %llu at (%.2f, %.2f, %.2f)", static_cast<unsigned long long>(character.id()), at.x, at.y,
              at.z);
  if (const auto head = character.FindJoint("head")) std::printf(", head %.2f m up", (*head)[3].y);
  if (!character.facts().states.empty()) std::printf(", in state %s", character.facts().states.front().state.c_str());
  std::printf("\n");
}

// Prints the event. A game would play a sound or an effect instead.
void Play(const posecast::Event& event) {
  std::cout << "  tick " << event.tick << ", character " << event.character << ": " << event.name << ' '
            << NameOf(event.phase) << ' ' << event.payload << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  ExitWithUsageOnFlag(argc, argv, "console_client [ADDRESS [WORLD]]");
  auto stream = posecast::Subscribe(argc > 1 ? argv[1] : "127.0.0.1:7420",
                                    {.world = argc > 2 ? argv[2] : "arena", .reconnect_seconds = 2});
  if (!stream.ok()) {
    std::cerr << stream.status() << '\n';
    return 1;
  }

  constexpr std::chrono::duration<double> kFrameTime(1.0 / 60);
  const auto start = std::chrono::steady_clock::now();
  for (int frame = 0; stream->status().ok(); ++frame) {
    std::this_thread::sleep_until(start + frame * kFrameTime);
    const posecast::Scene& scene = stream->Advance(kFrameTime.count());
    for (const posecast::Event& event : scene.events()) Play(event);
    if (frame % 60 != 0) continue;
    for (const posecast::Character& character : scene.characters()) Draw(character);
    std::cout << std::flush;
  }
  std::cout << "The stream ended: " << stream->status().message() << '\n';
}
