// The part of Godot's extension interface that the addon uses. It is declared here so that the extension builds without
// Godot. The release check compares these layouts and numbers with those that Godot itself reports.
#pragma once

#include <array>
#include <cstdint>

namespace posecast::godot {

// The types of Variant that the extension reads or writes.
enum class Type : int32_t {  // NOLINT(performance-enum-size): Godot's interface sets the size.
  kNil = 0,
  kBool = 1,
  kInt = 2,
  kFloat = 3,
  kString = 4,
  kVector3 = 9,
  kQuaternion = 15,
  kTransform3d = 18,
  kStringName = 21,
  kObject = 24,
  kDictionary = 27,
  kArray = 28,
  kPackedByteArray = 29,
  kPackedVector4Array = 38,  // This is the last of the types of array, which are numbered in one run.
};

constexpr int32_t kSceneLevel = 2;  // The stage of Godot's start at which its scene classes exist.
constexpr uint32_t kVarargMethod = 16;
constexpr uint32_t kNilIsVariant = 1 << 17;

struct CallError {
  int32_t error = 0;
  int32_t argument = 0;
  int32_t expected = 0;
};

struct PropertyInfo {
  Type type = Type::kNil;
  const void* name = nullptr;
  const void* class_name = nullptr;
  uint32_t hint = 0;
  const void* hint_string = nullptr;
  uint32_t usage = 0;
};

struct ClassInfo {
  bool is_virtual = false;
  bool is_abstract = false;
  bool is_exposed = true;
  bool is_runtime = false;
  const void* icon_path = nullptr;
  std::array<void*, 11> object_callbacks{};  // These are for properties and notifications, which no class here has.
  void* (*create_instance)(void* data, bool notifies) = nullptr;
  void (*free_instance)(void* data, void* instance) = nullptr;
  std::array<void*, 4> virtual_callbacks{};  // These are for reloading and virtual methods, which no class here has.
  void* data = nullptr;
};

struct MethodInfo {
  const void* name = nullptr;
  void* data = nullptr;
  void (*call)(void* data, void* instance, const void* const* arguments, int64_t count, void* result,
               CallError* error) = nullptr;
  void* typed_call = nullptr;
  uint32_t flags = kVarargMethod;
  bool has_result = true;
  const PropertyInfo* result = nullptr;
  int32_t result_metadata = 0;
  uint32_t argument_count = 0;
  const PropertyInfo* arguments = nullptr;
  const int32_t* argument_metadata = nullptr;
  uint32_t default_count = 0;
  void* defaults = nullptr;
};

struct Initialization {
  int32_t minimum_level = kSceneLevel;
  void* data = nullptr;
  void (*initialize)(void* data, int32_t level) = nullptr;
  void (*deinitialize)(void* data, int32_t level) = nullptr;
};

using Converter = void (*)(void* to, const void* from);
using Destructor = void (*)(void* value);
using Function = void (*)();
using FindFunction = Function (*)(const char* name);

// An X macro that lists Godot's functions, each with its result and its parameters. Godot looks them up by these names.
#define POSECAST_GODOT_FUNCTIONS(X)                                                                                   \
  X(void, classdb_register_extension_class5, void* library, const void* name, const void* parent, const ClassInfo*)   \
  X(void, classdb_register_extension_class_method, void* library, const void* name, const MethodInfo*)                \
  X(void, classdb_unregister_extension_class, void* library, const void* name)                                        \
  X(void*, classdb_construct_object2, const void* name)                                                               \
  X(void*, classdb_get_class_tag, const void* name)                                                                   \
  X(const void*, classdb_get_method_bind, const void* name, const void* method, int64_t hash)                         \
  X(void, object_method_bind_ptrcall, const void* method, void* object, const void* const* arguments, void* result)   \
  X(void, object_set_instance, void* object, const void* name, void* instance)                                        \
  X(void*, object_cast_to, const void* object, void* tag)                                                             \
  X(void*, object_get_instance_from_id, uint64_t id)                                                                  \
  X(Converter, get_variant_from_type_constructor, Type)                                                               \
  X(Converter, get_variant_to_type_constructor, Type)                                                                 \
  X(Destructor, variant_get_ptr_destructor, Type)                                                                     \
  X(void, variant_new_nil, void* variant)                                                                             \
  X(void, variant_new_copy, void* to, const void* from)                                                               \
  X(void, variant_construct, Type, void* variant, const void* const* arguments, int32_t count, CallError*)            \
  X(void, variant_destroy, void* variant)                                                                             \
  X(Type, variant_get_type, const void* variant)                                                                      \
  X(void, variant_get_type_name, Type, void* string)                                                                  \
  X(uint64_t, variant_get_object_instance_id, const void* variant)                                                    \
  X(void, variant_call, void* variant, const void* method, const void* const* arguments, int64_t count, void* result, \
    CallError*)                                                                                                       \
  X(void, variant_get_keyed, const void* variant, const void* key, void* result, bool* is_valid)                      \
  X(void, variant_set_keyed, void* variant, const void* key, const void* value, bool* is_valid)                       \
  X(void, variant_get_indexed, const void* variant, int64_t index, void* result, bool* is_valid, bool* is_outside)    \
  X(int64_t, string_new_with_utf8_chars_and_len2, void* string, const char* text, int64_t size)                       \
  X(int64_t, string_to_utf8_chars, const void* string, char* text, int64_t size)                                      \
  X(void, string_name_new_with_utf8_chars, void* name, const char* text)                                              \
  X(uint8_t*, packed_byte_array_operator_index, void* array, int64_t index)                                           \
  X(const uint8_t*, packed_byte_array_operator_index_const, const void* array, int64_t index)

// An X macro that lists the methods of Godot's classes that the extension calls. A hash names one version of a method's
// signature, and later releases of Godot go on answering to it.
#define POSECAST_GODOT_METHODS(X)                      \
  X(Object, notification, 4023243586)                  \
  X(Node3D, set_transform, 2952846383)                 \
  X(Node3D, set_visible, 2586408642)                   \
  X(MeshInstance3D, set_blend_shape_value, 1602489585) \
  X(Skeleton3D, set_bone_pose_position, 1530502735)    \
  X(Skeleton3D, set_bone_pose_rotation, 2823819782)    \
  X(Skeleton3D, set_bone_pose_scale, 1530502735)

// The running engine.
struct Engine {
  // Finds the functions, and returns false if one is missing.
  bool FindFunctions(FindFunction find);
  // Finds the methods and the classes' tags, which exist from kSceneLevel on.
  void FindMethods();

  // Calls one of the methods, which must return nothing. Integers must be passed as int64_t.
  template <typename... Arguments>
  void Call(const void* method, void* object, const Arguments&... arguments) const {
    const std::array<const void*, sizeof...(Arguments)> pointers = {&arguments...};
    object_method_bind_ptrcall(method, object, pointers.data(), nullptr);
  }

  void* library = nullptr;  // Godot's handle for this extension.
  void* node_3d_tag = nullptr;
  void* mesh_instance_3d_tag = nullptr;
  void* skeleton_3d_tag = nullptr;
#define POSECAST_DECLARE_FUNCTION(Result, name, ...) Result (*name)(__VA_ARGS__) = nullptr;
  POSECAST_GODOT_FUNCTIONS(POSECAST_DECLARE_FUNCTION)
#define POSECAST_DECLARE_METHOD(Class, name, hash) const void* name = nullptr;
  POSECAST_GODOT_METHODS(POSECAST_DECLARE_METHOD)
};

inline Engine engine;

// Storage for a Godot value of a type that has a destructor. Whoever makes one has Godot construct the value in it.
template <Type kType>
class Owned {
 public:
  Owned() = default;
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() { engine.variant_get_ptr_destructor(kType)(this); }

 private:
  [[maybe_unused]] std::array<void*, 2> bytes_{};
};

// A name that Godot has interned.
struct StringName : Owned<Type::kStringName> {
  explicit StringName(const char* text) { engine.string_name_new_with_utf8_chars(this, text); }
};

}  // namespace posecast::godot
