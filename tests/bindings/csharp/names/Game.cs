// Ordinary game code, which must compile in one assembly with the binding's sources.
using System;
using System.Text;
using Posecast;
using UnityEngine;

public class State {}
public class Player {}

public class Puppet : MonoBehaviour {
  public Pose grip;
  public Joint hinge;
  public Mesh mesh;
  public State state;
  public Player player;
  public event Action<AnimationEvent> Animated;
  readonly CharacterPose pose = new CharacterPose();

  public byte[] Greet(WorldView view) {
    view.Handlers.OnAny(happened => Animated(new AnimationEvent()));
    view.GetPose(view.Characters[0].Id, pose);
    RigJoint root = view.GetRig(view.Characters[0].Id).Joints[0];
    return Encoding.UTF8.GetBytes(root.Name);
  }
}
