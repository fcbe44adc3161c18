// Stand-ins for the types of Unity and of Godot 4 whose names an animation library is most likely to take.
namespace UnityEngine {
public struct Vector3 {
  public float x, y, z;
}
public struct Color {
  public float r, g, b, a;
}
public class Animation {}
public class AnimationClip {}
public class AnimationCurve {}
public class AnimationEvent {}
public class AnimationState {}
public class Animator {}
public class Avatar {}
public class BoneWeight {}
public class Bounds {}
public class Camera {}
public class CharacterController {}
public class CharacterInfo {}
public class CharacterJoint {}
public class Collider {}
public class Collision {}
public class Component {}
public class Event {}
public class EventType {}
public class GameObject {}
public class HumanBone {}
public class HumanPose {}
public class Input {}
public class Joint {}
public class Material {}
public class Mesh {}
public class MonoBehaviour {}
public class Motion {}
public class Object {}
public class Pose {}
public class Quaternion {}
public class Ray {}
public class RaycastHit {}
public class Rigidbody {}
public class SkeletonBone {}
public class Space {}
public class Texture {}
public class Time {}
public class Transform {}
}

namespace Godot {
public class Animation {}
public class AnimationPlayer {}
public class Basis {}
public class Control {}
public class Error {}
public class Image {}
public class Input {}
public class Joint3D {}
public class Key {}
public class Mesh {}
public class Node {}
public class Node3D {}
public class Projection {}
public class Resource {}
public class Shape3D {}
public class Side {}
public class Signal {}
public class Skeleton3D {}
public class Skin {}
public class StreamPeer {}
public class Transform3D {}
public class Variant {}
public class Viewport {}
public class Window {}
public class World3D {}
}
