// Compiles only if the addon's declarations of Godot's structs and numbers agree with the header that Godot writes.
#include <cstddef>

#include "engine/interface.h"
#include "gdextension_interface.h"

namespace posecast::godot {

#define SAME_PLACE(Ours, our_field, Theirs, their_field) \
  static_assert(sizeof(Ours) == sizeof(Theirs) && offsetof(Ours, our_field) == offsetof(Theirs, their_field))
#define SAME_TYPE(ours, THEIRS) static_assert(static_cast<int>(Type::ours) == GDEXTENSION_VARIANT_TYPE_##THEIRS)

SAME_PLACE(CallError, error, GDExtensionCallError, error);
SAME_PLACE(PropertyInfo, name, GDExtensionPropertyInfo, name);
SAME_PLACE(PropertyInfo, class_name, GDExtensionPropertyInfo, class_name);
SAME_PLACE(PropertyInfo, hint_string, GDExtensionPropertyInfo, hint_string);
SAME_PLACE(PropertyInfo, usage, GDExtensionPropertyInfo, usage);
SAME_PLACE(ClassInfo, is_exposed, GDExtensionClassCreationInfo5, is_exposed);
SAME_PLACE(ClassInfo, create_instance, GDExtensionClassCreationInfo5, create_instance_func);
SAME_PLACE(ClassInfo, free_instance, GDExtensionClassCreationInfo5, free_instance_func);
SAME_PLACE(MethodInfo, call, GDExtensionClassMethodInfo, call_func);
SAME_PLACE(MethodInfo, flags, GDExtensionClassMethodInfo, method_flags);
SAME_PLACE(MethodInfo, has_result, GDExtensionClassMethodInfo, has_return_value);
SAME_PLACE(MethodInfo, result, GDExtensionClassMethodInfo, return_value_info);
SAME_PLACE(Initialization, initialize, GDExtensionInitialization, initialize);
SAME_PLACE(Initialization, deinitialize, GDExtensionInitialization, deinitialize);

static_assert(kSceneLevel == GDEXTENSION_INITIALIZATION_SCENE && kVarargMethod == GDEXTENSION_METHOD_FLAG_VARARG);
SAME_TYPE(kBool, BOOL);
SAME_TYPE(kInt, INT);
SAME_TYPE(kFloat, FLOAT);
SAME_TYPE(kString, STRING);
SAME_TYPE(kVector3, VECTOR3);
SAME_TYPE(kQuaternion, QUATERNION);
SAME_TYPE(kTransform3d, TRANSFORM3D);
SAME_TYPE(kStringName, STRING_NAME);
SAME_TYPE(kObject, OBJECT);
SAME_TYPE(kDictionary, DICTIONARY);
SAME_TYPE(kArray, ARRAY);
SAME_TYPE(kPackedByteArray, PACKED_BYTE_ARRAY);
SAME_TYPE(kPackedVector4Array, PACKED_VECTOR4_ARRAY);

}  // namespace posecast::godot
