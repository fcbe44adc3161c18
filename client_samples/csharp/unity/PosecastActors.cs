// A Unity component that shows a world: it gives each character an actor, and poses the actor's bones in each frame.
// docs/unity-unreal.md explains it. It has been run only against the tests' stand-ins for Unity's classes.
using System;
using System.Collections.Generic;
using System.Threading.Tasks;
using Posecast;
using UnityEngine;

public class PosecastActors : MonoBehaviour {
  [Serializable]
  public struct RigPrefab {
    public string Rig;         // The rig's name, such as "heroes/knight".
    public GameObject Prefab;  // The model that Unity imported from the rig's file.
  }

  public string Address = "ws://127.0.0.1:7422";
  public string World = "arena";
  public string PlayerName = "";
  public RigPrefab[] Prefabs = {};

  // The stream, which is null until it has connected.
  public WorldStream View { get; private set; }

  // What Unity has of one character. An actor whose rig has no prefab has no bones and no binding.
  sealed class Actor {
    public ulong RigId;
    public GameObject Root;
    public Transform[] Bones;
    public JointTransform[] Pose;
    public SkeletonBinding Binding;
  }

  // The payload of the cue "step".
  sealed class Step {
    public string Side = "";
  }

  readonly Dictionary<ulong, Actor> actors = new Dictionary<ulong, Actor>();
  readonly Dictionary<string, SkeletonBinding> bindings = new Dictionary<string, SkeletonBinding>();
  Task<WorldStream> connecting;

  void Start() {
    connecting = WorldStream.ConnectAsync(Address, World, new StreamOptions { Axes = Axes.Unity, Name = PlayerName });
  }

  void Update() {
    try {
      if (View == null && !FinishConnecting()) return;
      View.Check();
    } catch (PosecastException failure) {
      Debug.LogError("Posecast: " + failure.Message);
      enabled = false;
      return;
    }

    View.Advance(Time.unscaledDeltaTime);
    for (int i = 0; i < View.Left.Count; ++i) Remove(View.Left[i]);
    for (int i = 0; i < View.Characters.Count; ++i) {
      SeenCharacter character = View.Characters[i];
      Actor actor;
      if (!actors.TryGetValue(character.Id, out actor) || actor.RigId != character.RigId) actor = Spawn(character);
      Show(character, actor);
    }
  }

  // Disposes of the stream, even if it is still connecting.
  void OnDestroy() {
    View?.Dispose();
    if (View == null)
      connecting?.ContinueWith(task => task.Result.Dispose(), TaskContinuationOptions.OnlyOnRanToCompletion);
  }

  // Returns whether the stream has connected. Throws the reason if it cannot.
  bool FinishConnecting() {
    if (!connecting.IsCompleted) return false;
    View = connecting.GetAwaiter().GetResult();
    View.Handlers.OnCue<Step>("step", (cue, step) => {
      Actor actor;
      if (actors.TryGetValue(cue.Character, out actor))
        actor.Root.BroadcastMessage("OnFootstep", step.Side, SendMessageOptions.DontRequireReceiver);
    });
    return true;
  }

  // Makes the character's actor, in place of any that it has.
  Actor Spawn(SeenCharacter character) {
    Remove(character.Id);
    string rig = View.GetRig(character.Id).Name;
    var actor = new Actor { RigId = character.RigId, Root = new GameObject($"{rig} {character.Id}") };
    actor.Root.transform.SetParent(transform, false);
    actors[character.Id] = actor;

    GameObject prefab = Array.Find(Prefabs, each => each.Rig == rig).Prefab;
    if (prefab == null) {
      Debug.LogWarning($"Posecast: there is no prefab for the rig '{rig}'");
      return actor;
    }
    GameObject model = Instantiate(prefab, actor.Root.transform);
    model.name = prefab.name;  // The prefab's root may be a joint, and Unity adds "(Clone)" to its name.
    actor.Bones = model.GetComponentsInChildren<Transform>(true);
    actor.Pose = new JointTransform[actor.Bones.Length];
    if (!bindings.TryGetValue(rig, out actor.Binding)) bindings[rig] = actor.Binding = Bind(character.Id, actor.Bones);
    return actor;
  }

  void Remove(ulong character) {
    Actor actor;
    if (actors.TryGetValue(character, out actor)) Destroy(actor.Root);
    actors.Remove(character);
  }

  // Fits the bones, which must still be in their rest pose, to the character's rig.
  SkeletonBinding Bind(ulong character, Transform[] bones) {
    RigJoint[] joints = Array.ConvertAll(bones, bone => JointOf(bone, Array.IndexOf(bones, bone.parent)));
    SkeletonBinding binding = View.BindSkeleton(character, joints);
    if (binding.Missing.Length + binding.Misplaced.Length > 0) Debug.LogWarning("Posecast: " + binding.Mismatches);
    return binding;
  }

  static RigJoint JointOf(Transform bone, int parent) {
    Vector3 at = bone.localPosition, scale = bone.localScale;
    Quaternion turn = bone.localRotation;
    var rest = new JointTransform { X = at.x,           Y = at.y,           Z = at.z,           RotationX = turn.x,
                                    RotationY = turn.y, RotationZ = turn.z, RotationW = turn.w, ScaleX = scale.x,
                                    ScaleY = scale.y,   ScaleZ = scale.z };
    return new RigJoint { Name = bone.name, Parent = parent, Rest = rest };
  }

  static void Show(SeenCharacter character, Actor actor) {
    Vector at = character.Placement.Position;
    Rotation turn = character.Placement.Rotation;
    actor.Root.transform.localPosition = new Vector3((float)at.X, (float)at.Y, (float)at.Z);
    actor.Root.transform.localRotation = new Quaternion((float)turn.X, (float)turn.Y, (float)turn.Z, (float)turn.W);
    if (actor.Binding == null) return;

    actor.Binding.GetPose(character.Id, actor.Pose);
    for (int i = 0; i < actor.Bones.Length; ++i) {
      JointTransform local = actor.Pose[i];
      actor.Bones[i].localPosition = new Vector3(local.X, local.Y, local.Z);
      actor.Bones[i].localRotation = new Quaternion(local.RotationX, local.RotationY, local.RotationZ, local.RotationW);
      actor.Bones[i].localScale = new Vector3(local.ScaleX, local.ScaleY, local.ScaleZ);
    }
  }
}
