// The commands for one character.
namespace Posecast {
using System;
using Posecast.Native;

/// <summary>
/// A handle to a character. Its commands are queued until the world's Flush or Step, and then apply on the next tick.
/// A client gets one from WorldView.BeginInput, so the same code can write an input on the client and on the server.
/// </summary>
public struct Character {
  readonly Authority world;  // This is null for a client's input.
  readonly CommandQueue commands;
  readonly ulong tick;  // The tick that the commands are for, or 0 for the next.

  public Character(Authority world, ulong id) : this(world, world?.Commands, id, 0) {}

  internal Character(Authority world, CommandQueue commands, ulong id, ulong tick) {
    this.world = world;
    this.commands = commands;
    this.tick = tick;
    Id = id;
  }

  public ulong Id { get; }

  /// <summary>Returns a handle whose commands wait for `tick`. A tick that has passed is refused.</summary>
  public Character At(ulong tick) => new Character(World, commands, Id, tick);

  /// <summary>
  /// Returns a handle for the commands of an input that the player's client has predicted for `tick`. Give it all of
  /// them before any other command is queued. If that tick has passed, they apply on the next.
  /// </summary>
  public Character BeginInput(ulong tick) {
    Character input = At(tick);
    input.Queue(C.POSECAST_MARK_INPUT);
    return input;
  }

  public void SetFloat(string name, double value) => Queue(C.POSECAST_SET_FLOAT, name, number: value);
  public void SetInt(string name, int value) => Queue(C.POSECAST_SET_INT, name, number: value);
  public void SetBool(string name, bool value) => Queue(C.POSECAST_SET_BOOL, name, number: value? 1: 0);
  /// <summary>Sets a parameter of type id, whose value is a name such as "crouch".</summary>
  public void SetId(string name, string value) => Queue(C.POSECAST_SET_ID, name, value);
  public void SetVector(string name, Vector value) => Queue(C.POSECAST_SET_VECTOR, name, placement: PlacedAt(value));
  /// <summary>Sets a target parameter, a point to look at or reach for, in world space.</summary>
  public void SetTarget(string name, Vector inWorld) => Queue(C.POSECAST_SET_TARGET, name,
                                                              placement: PlacedAt(inWorld));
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
  /// <summary>Sets the character's size, from 0.01 to 100, where 1 is that of its rig.</summary>
  public void SetScale(double scale) => Queue(C.POSECAST_SET_SCALE, number: scale);
  /// <summary>Shows or hides a named part of the character's mesh.</summary>
  public void ShowPart(string part, bool visible = true) => Queue(C.POSECAST_SHOW_PART, part, number: visible? 1: 0);
  /// <summary>Makes `machine` enter `state`, over `fade` seconds. It is a cross-fade, unless `inertial`.</summary>
  public void Play(string state, double fade = 0, string machine = "main", bool inertial = false) {
    Queue(C.POSECAST_PLAY, machine, state, fade, inertial: inertial);
  }
  /// <summary>Overrides the weight that the graph gives to a layer.</summary>
  public void SetLayerWeight(string layer, double weight) => Queue(C.POSECAST_SET_LAYER_WEIGHT, layer, number: weight);
  /// <summary>Switches the character to another graph, with a fade of `fade` seconds.</summary>
  public void ChangeGraph(string graph, double fade = 0, bool inertial = false) {
    Queue(C.POSECAST_CHANGE_GRAPH, null, graph, fade, inertial: inertial);
  }
  /// <summary>Sets whether root motion moves the character. It is reported either way.</summary>
  public void ApplyRootMotion(bool applies) => Queue(C.POSECAST_APPLY_ROOT_MOTION, number: applies? 1: 0);

  /// <summary>Plays `graph` in a slot of the character's graph, replacing any graph that is there.</summary>
  public void Attach(string slot, string graph, double fade = 0, bool inertial = false) {
    Queue(C.POSECAST_ATTACH, slot, graph, fade, inertial: inertial);
  }
  /// <summary>Empties a slot, with a fade of `fade` seconds.</summary>
  public void Detach(string slot, double fade = 0, bool inertial = false) {
    Queue(C.POSECAST_DETACH, slot, number: fade, inertial: inertial);
  }

  /// <summary>Lets a blackboard's values drive the character's parameters of the same names.</summary>
  public void Bind(string blackboard) => Queue(C.POSECAST_BIND, blackboard);
  public void Unbind(string blackboard) => Queue(C.POSECAST_UNBIND, blackboard);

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

  static Placement PlacedAt(Vector position) => new Placement { Position = position };

  void Queue(int kind, string name = null, string text = null, double number = 0,
             Placement placement = default(Placement), bool inertial = false) {
    var command = new Command { Kind = kind,           Character = Id, Number = number,
                                Placement = placement, Tick = tick,    Inertial = Arguments.Flag(inertial) };
    (commands ?? World.Commands).Add(command, name, text);
  }
}

}
