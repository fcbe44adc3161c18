using System;
using Posecast.Native;

namespace Posecast {

/// <summary>Its commands wait for its world's Flush or Step, and then apply on the next tick.</summary>
public struct Character {
  readonly Authority world;

  public Character(Authority world, ulong id) {
    this.world = world;
    Id = id;
  }

  public ulong Id { get; }

  public void SetFloat(string name, double value) => Queue(Kind.Float, name, number: value);
  public void SetInt(string name, int value) => Queue(Kind.Int, name, number: value);
  public void SetBool(string name, bool value) => Queue(Kind.Bool, name, number: value? 1: 0);
  public void SetId(string name, string value) => Queue(Kind.Id, name, value);
  public void SetVector(string name, Vector value) => Queue(Kind.Vector, name, placement: At(value));
  public void SetTarget(string name, Vector inWorld) => Queue(Kind.Target, name, placement: At(inWorld));
  public void SetTrigger(string name) => Queue(Kind.Trigger, name);
  public void ResetTrigger(string name) => Queue(Kind.ResetTrigger, name);

  /// <summary>With a rotation of all zeros, the character keeps its own.</summary>
  public void Place(Placement placement) => Queue(Kind.Place, placement: placement);
  public void Teleport(Placement placement) => Queue(Kind.Teleport, placement: placement);
  /// <summary>Turns the character where it stands.</summary>
  public void SetRotation(Rotation rotation) => Queue(Kind.Rotation, placement: new Placement { Rotation = rotation });
  public void SetRate(double rate) => Queue(Kind.Rate, number: rate);
  public void Play(string state, double fade = 0, string machine = "main") => Queue(Kind.Play, machine, state, fade);
  public void SetLayerWeight(string layer, double weight) => Queue(Kind.LayerWeight, layer, number: weight);
  public void ChangeGraph(string graph, double fade = 0) => Queue(Kind.ChangeGraph, null, graph, fade);
  public void ApplyRootMotion(bool applies) => Queue(Kind.RootMotion, number: applies? 1: 0);

  /// <summary>Fills a slot, in place of any graph that it has.</summary>
  public void Attach(string slot, string graph, double fade = 0) => Queue(Kind.Attach, slot, graph, fade);
  public void Detach(string slot, double fade = 0) => Queue(Kind.Detach, slot, number: fade);

  /// <summary>Any Command of command.proto, as JSON.</summary>
  public void Send(string json) => Queue(Kind.Json, null, json);

  /// <summary>As of the last tick, or null if that machine is not running.</summary>
  public string GetState(string machine = "main") => World.GetState(Id, machine);

  /// <summary>Flushes first.</summary>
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

  void Queue(Kind kind, string name = null, string text = null, double number = 0,
             Placement placement = default(Placement)) {
    World.Queue(new Command { Kind = kind, Character = Id, Number = number, Placement = placement }, name, text);
  }
}

}
