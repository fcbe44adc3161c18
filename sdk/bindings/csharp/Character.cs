// The commands for one character.
using System;
using Posecast.Native;

namespace Posecast {

/// <summary>
/// A handle to a character. Its commands are queued until the world's Flush or Step, and then apply on the next tick.
/// </summary>
public struct Character {
  readonly Authority world;

  public Character(Authority world, ulong id) {
    this.world = world;
    Id = id;
  }

  public ulong Id { get; }

  public void SetFloat(string name, double value) => Queue(C.POSECAST_SET_FLOAT, name, number: value);
  public void SetInt(string name, int value) => Queue(C.POSECAST_SET_INT, name, number: value);
  public void SetBool(string name, bool value) => Queue(C.POSECAST_SET_BOOL, name, number: value? 1: 0);
  /// <summary>Sets a parameter of type id, whose value is a name such as "crouch".</summary>
  public void SetId(string name, string value) => Queue(C.POSECAST_SET_ID, name, value);
  public void SetVector(string name, Vector value) => Queue(C.POSECAST_SET_VECTOR, name, placement: At(value));
  /// <summary>Sets a target parameter, a point to look at or reach for, in world space.</summary>
  public void SetTarget(string name, Vector inWorld) => Queue(C.POSECAST_SET_TARGET, name, placement: At(inWorld));
  /// <summary>Sets a trigger, a flag that is cleared once a transition has used it.</summary>
  public void SetTrigger(string name) => Queue(C.POSECAST_SET_TRIGGER, name);
  public void ResetTrigger(string name) => Queue(C.POSECAST_RESET_TRIGGER, name);

  /// <summary>Moves the character. With a rotation of all zeros, it keeps its own rotation.</summary>
  public void Place(Placement placement) => Queue(C.POSECAST_PLACE, placement: placement);
  /// <summary>Moves the character as Place does, but clients do not interpolate the move.</summary>
  public void Teleport(Placement placement) => Queue(C.POSECAST_TELEPORT, placement: placement);
  /// <summary>Turns the character where it stands.</summary>
  public void SetRotation(Rotation rotation) => Queue(C.POSECAST_SET_ROTATION,
                                                      placement: new Placement { Rotation = rotation });
  /// <summary>Sets the playback rate, from 0 to 100. 1 is normal speed.</summary>
  public void SetRate(double rate) => Queue(C.POSECAST_SET_RATE, number: rate);
  /// <summary>Makes `machine` enter `state`, with a cross-fade of `fade` seconds.</summary>
  public void Play(string state, double fade = 0, string machine = "main") => Queue(C.POSECAST_PLAY, machine, state,
                                                                                    fade);
  /// <summary>Overrides the weight that the graph gives to a layer.</summary>
  public void SetLayerWeight(string layer, double weight) => Queue(C.POSECAST_SET_LAYER_WEIGHT, layer, number: weight);
  /// <summary>Switches the character to another graph, with a cross-fade of `fade` seconds.</summary>
  public void ChangeGraph(string graph, double fade = 0) => Queue(C.POSECAST_CHANGE_GRAPH, null, graph, fade);
  /// <summary>Sets whether root motion moves the character. It is reported either way.</summary>
  public void ApplyRootMotion(bool applies) => Queue(C.POSECAST_APPLY_ROOT_MOTION, number: applies? 1: 0);

  /// <summary>Plays `graph` in a slot of the character's graph, replacing any graph that is there.</summary>
  public void Attach(string slot, string graph, double fade = 0) => Queue(C.POSECAST_ATTACH, slot, graph, fade);
  /// <summary>Empties a slot, with a cross-fade of `fade` seconds.</summary>
  public void Detach(string slot, double fade = 0) => Queue(C.POSECAST_DETACH, slot, number: fade);

  /// <summary>Sends any Command of command.proto, as JSON.</summary>
  public void Send(string json) => Queue(C.POSECAST_JSON, null, json);

  /// <summary>Returns the machine's state as of the last tick, or null if the machine is not running.</summary>
  public string GetState(string machine = "main") => World.GetState(Id, machine);

  /// <summary>Sends the world's queued commands, and then removes the character on the next tick.</summary>
  public void Despawn() {
    World.Flush();
    World.Despawn(Id);
  }

  Authority World {
    get {
      if (world == null) throw new InvalidOperationException("This character is of no world.");
      return world;
    }
  }

  static Placement At(Vector position) => new Placement { Position = position };

  void Queue(int kind, string name = null, string text = null, double number = 0,
             Placement placement = default(Placement)) {
    World.Queue(new Command { Kind = kind, Character = Id, Number = number, Placement = placement }, name, text);
  }
}

}
