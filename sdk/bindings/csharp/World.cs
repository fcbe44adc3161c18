// A world that runs in the game's own process.
using System;
using Posecast.Native;
using static Posecast.Native.Results;

namespace Posecast {

/// <summary>A world in this process.</summary>
public sealed unsafe class World : Authority {
  /// <param name="assets">A folder, a pack, or one graph.</param>
  public World(string assets, double tickRate = 30, Axes axes = Axes.Posecast, double historySeconds = 1,
               uint maxMomentTicks = 0)
      : base(Open(assets,
                  new WorldOptions { TickRate = tickRate, HistorySeconds = historySeconds,
                                     MaxMomentTicks = maxMomentTicks },
                  axes),
             new WorldCalls()) {}

  public Rig GetRig(ulong character) {
    Native.Rig* native;
    CheckWorld(C.posecast_world_rig(Handle, character, &native));
    Rig rig = Read(native);
    GC.KeepAlive(this);
    return rig;
  }

  /// <summary>Fills `pose` with the character's pose as of the last tick.</summary>
  public void GetPose(ulong character, Pose pose) {
    if (pose == null) throw new ArgumentNullException(nameof(pose));
    Native.Pose* native;
    CheckWorld(C.posecast_world_pose(Handle, character, &native));
    pose.Fill(native);
    GC.KeepAlive(this);
  }

  static Handle Open(string assets, WorldOptions options, Axes axes) {
    using (var texts = new Utf8Strings()) {
      options.Size = sizeof(WorldOptions);
      IntPtr world;
      CheckWorld(C.posecast_world_open(texts.Add(assets), &options, axes, &world));
      return new Handle(world, C.posecast_world_close);
    }
  }
}

}
