using System;
using Posecast.Native;
using static Posecast.Native.Results;

namespace Posecast {

/// <summary>A world in this process.</summary>
public sealed unsafe class World : Authority {
  /// <param name="assets">A folder, a pack, or one graph.</param>
  public World(string assets, double tickRate = 30, Axes axes = Axes.Posecast, double historySeconds = 1,
               uint maxMomentTicks = 0)
      : base(Open(
            assets,
            new WorldOptions { TickRate = tickRate, HistorySeconds = historySeconds, MaxMomentTicks = maxMomentTicks },
            axes)) {}

  public Rig GetRig(ulong character) {
    Native.Rig* native;
    CheckWorld(C.posecast_world_rig(Handle, character, out native));
    Rig rig = Read(native);
    GC.KeepAlive(this);
    return rig;
  }

  /// <summary>As of the last tick.</summary>
  public void GetPose(ulong character, Pose pose) {
    if (pose == null) throw new ArgumentNullException(nameof(pose));
    Native.Pose* native;
    CheckWorld(C.posecast_world_pose(Handle, character, out native));
    pose.Fill(native);
    GC.KeepAlive(this);
  }

  static Handle Open(string assets, WorldOptions options, Axes axes) {
    using (var texts = new Texts()) {
      options.Size = sizeof(WorldOptions);
      IntPtr world;
      CheckWorld(C.posecast_world_open(texts.Add(assets), &options, axes, out world));
      return new Handle(world, C.posecast_world_close);
    }
  }

  internal override void Despawn(ulong character) => CheckWorld(C.posecast_world_despawn(Handle, character));

  internal override ulong OnSpawn(NewCharacter* character) {
    ulong id;
    CheckWorld(C.posecast_world_spawn(Handle, character, out id));
    return id;
  }

  internal override void OnSend(Command* first,
                                IntPtr count) => CheckWorld(C.posecast_world_send(Handle, first, count, IntPtr.Zero));

  internal override Report* OnStep() {
    Report* report;
    CheckWorld(C.posecast_world_step(Handle, out report));
    return report;
  }

  internal override State* OnGet(ulong character) {
    State* state;
    CheckWorld(C.posecast_world_get(Handle, character, out state));
    return state;
  }

  internal override List OnFindHits(HitQuery* query) {
    List hits;
    CheckWorld(C.posecast_world_find_hits(Handle, query, out hits));
    return hits;
  }
}

}
