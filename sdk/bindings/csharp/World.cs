// A world that runs in the game's own process.
namespace Posecast {
using System;
using Posecast.Native;
using static Posecast.Native.Results;

/// <summary>A world in this process.</summary>
public sealed unsafe class World : Authority {
  /// <param name="assets">A folder, a pack, or one graph.</param>
  /// <param name="historySeconds">How far back hit queries can look.</param>
  /// <param name="maxMomentTicks">The most ticks between the ends of a query's Moment, or 0 for a default.</param>
  /// <param name="ground">The height of the plane that ragdolls land on, or null for none.</param>
  /// <param name="tiers">The streams' levels of detail, from the finest.</param>
  /// <param name="exposedParameters">The parameters whose values subscribers get.</param>
  /// <param name="exposedCurves">The curves whose values subscribers get.</param>
  public World(string assets, double tickRate = 30, Axes axes = Axes.Posecast, double historySeconds = 1,
               uint maxMomentTicks = 0, double? ground = 0, Tier[] tiers = null, string[] exposedParameters = null,
               string[] exposedCurves = null)
      : base(Open(assets, axes,
                  arena => Arguments.WriteWorld(tickRate, historySeconds, maxMomentTicks, ground, tiers,
                                                exposedParameters, exposedCurves, arena)),
             new WorldCalls()) {}

  public Rig GetRig(ulong character) {
    Native.Rig* native;
    CheckWorld(C.posecast_world_rig(Handle, character, &native));
    Rig rig = Read(native);
    GC.KeepAlive(this);
    return rig;
  }

  /// <summary>Returns the skinned mesh of the character's rig.</summary>
  public RigMesh GetMesh(ulong character) {
    Mesh* native;
    CheckWorld(C.posecast_world_mesh(Handle, character, &native));
    RigMesh mesh = Read(native);
    GC.KeepAlive(this);
    return mesh;
  }

  /// <summary>Fills `pose` with the character's pose as of the last tick.</summary>
  public void GetPose(ulong character, CharacterPose pose) {
    if (pose == null) throw new ArgumentNullException(nameof(pose));
    Pose* native;
    CheckWorld(C.posecast_world_pose(Handle, character, &native));
    pose.Fill(native);
    GC.KeepAlive(this);
  }

  static Handle Open(string assets, Axes axes, Func<Arena, WorldOptions> writeOptions) {
    using (var arena = new Arena()) {
      WorldOptions options = writeOptions(arena);
      IntPtr world;
      CheckWorld(C.posecast_world_open(arena.Add(assets), &options, axes, &world));
      return new Handle(world, C.posecast_world_close);
    }
  }
}

}
