// The extension's entry point, which posecast.gdextension names.

#include "classes.h"
#include "engine/interface.h"

#ifdef _WIN32
#define POSECAST_EXPORT __declspec(dllexport)
#else
#define POSECAST_EXPORT __attribute__((visibility("default")))
#endif

namespace posecast::godot {
namespace {

void Initialize(void* /*data*/, int32_t level) {
  if (level != kSceneLevel) return;
  engine.FindMethods();
  RegisterPlayer();
  RegisterWorld();
}

void Deinitialize(void* /*data*/, int32_t level) {
  if (level != kSceneLevel) return;
  UnregisterWorld();
  UnregisterPlayer();
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): this is a C function.
extern "C" POSECAST_EXPORT bool posecast_godot_start(FindFunction find, void* library, Initialization* initialization) {
  engine.library = library;
  *initialization = {.initialize = Initialize, .deinitialize = Deinitialize};
  return engine.FindFunctions(find);
}

}  // namespace posecast::godot
