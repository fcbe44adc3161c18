#include "engine/interface.h"

namespace posecast::godot {
namespace {

const void* FindMethod(const char* class_name, const char* method_name, int64_t hash) {
  const StringName owner(class_name);
  const StringName method(method_name);
  return engine.classdb_get_method_bind(&owner, &method, hash);
}

void* FindTag(const char* class_name) {
  const StringName name(class_name);
  return engine.classdb_get_class_tag(&name);
}

}  // namespace

bool Engine::FindFunctions(FindFunction find) {
  bool has_all = true;
#define POSECAST_FIND_FUNCTION(Result, name, ...)       \
  name = reinterpret_cast<decltype(name)>(find(#name)); \
  has_all &= name != nullptr;
  POSECAST_GODOT_FUNCTIONS(POSECAST_FIND_FUNCTION)
  return has_all;
}

void Engine::FindMethods() {
#define POSECAST_FIND_METHOD(Class, name, hash) name = FindMethod(#Class, #name, hash);
  POSECAST_GODOT_METHODS(POSECAST_FIND_METHOD)
  node_3d_tag = FindTag("Node3D");
  mesh_instance_3d_tag = FindTag("MeshInstance3D");
  skeleton_3d_tag = FindTag("Skeleton3D");
}

}  // namespace posecast::godot
