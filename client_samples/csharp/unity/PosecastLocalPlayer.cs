// A Unity component that predicts the player's own character, and reports the player's shots.
// docs/unity-unreal.md explains it. It has been run only against the tests' stand-ins for Unity's classes.
using System;
using Posecast;
using UnityEngine;

// What the player is pressing. The client and the game server must turn it into the same commands.
public struct Buttons {
  public float Forward;
  public bool Roll;

  public void ApplyTo(Character input) {
    input.SetFloat("forward", Forward);
    if (Roll) input.SetTrigger("roll");
  }
}

// It runs before PosecastActors, so that a press shows in the same frame.
[DefaultExecutionOrder(-1)]
public class PosecastLocalPlayer : MonoBehaviour {
  public PosecastActors Actors;
  public Transform Aim;  // Shots start here, and go forwards.

  // Your netcode sets these: the player's character, and the functions that send to your game server.
  [NonSerialized]
  public ulong CharacterId;
  public Action<ulong, Buttons> SendInput;
  public Action<Vector3, Vector3, Moment> SendShot;

  bool hasStartedPredicting;

  void Update() {
    WorldStream view = Actors.View;
    if (view == null) return;
    if (!hasStartedPredicting) view.Predict();
    hasStartedPredicting = true;
    if (!IsPredicted(view)) return;

    var buttons = new Buttons { Forward = Input.GetAxis("Vertical"), Roll = Input.GetButtonDown("Jump") };
    buttons.ApplyTo(view.BeginInput(CharacterId));
    SendInput(view.EndInput(), buttons);

    if (Input.GetButtonDown("Fire1")) SendShot(Aim.position, Aim.forward, view.Moment);
  }

  bool IsPredicted(WorldStream view) {
    for (int i = 0; i < view.Characters.Count; ++i) {
      if (view.Characters[i].Id == CharacterId) return view.Characters[i].IsPredicted;
    }
    return false;
  }
}
