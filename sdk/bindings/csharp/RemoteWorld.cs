// A world that runs on a Posecast server.
namespace Posecast {
using System;
using Posecast.Native;
using static Posecast.Native.Results;

/// <summary>A server's world, which need not exist yet. Calls block for one round trip.</summary>
public sealed unsafe class RemoteWorld : Authority {
  /// <param name="retrySeconds">How long to keep retrying a call while the server is unavailable. To survive
  /// a server's restart, make this longer than the restart takes.</param>
  public RemoteWorld(string address, string name, Axes axes = Axes.Posecast, Credentials credentials = null,
                     double retrySeconds = 2)
      : base(Open(address, name, new ControlOptions { Axes = axes, RetrySeconds = retrySeconds }, credentials),
             new ControlCalls()) {}

  /// <summary>
  /// Creates the world on its server. A `stepped` world ticks only when it is told to. The other options are World's.
  /// </summary>
  public void Create(bool stepped = false, double tickRate = 30, double historySeconds = 1, uint maxMomentTicks = 0,
                     double? ground = 0, Tier[] tiers = null, string[] exposedParameters = null,
                     string[] exposedCurves = null) {
    using (var arena = new Arena()) {
      WorldOptions options = Arguments.WriteWorld(tickRate, historySeconds, maxMomentTicks, ground, tiers,
                                                  exposedParameters, exposedCurves, arena);
      options.Stepped = Arguments.Flag(stepped);
      CheckClient(C.posecast_control_create_world(Handle, &options));
    }
  }

  /// <summary>Deletes the world from its server. Dispose alone leaves the world running.</summary>
  public void Delete() => CheckClient(C.posecast_control_delete_world(Handle));

  /// <summary>Sets the access token that later calls send.</summary>
  public void SetToken(string token) {
    using (var arena = new Arena()) CheckClient(C.posecast_control_set_token(Handle, arena.Add(token)));
  }

  /// <summary>
  /// Reads the next tick's report of a world that runs on its own clock, and calls the handlers of its events. Returns
  /// false if none arrives within `waitSeconds`. Every tick since the first NextReport call is reported, in order.
  /// </summary>
  public bool NextReport(double waitSeconds = 0) {
    Report* report;
    CheckClient(C.posecast_control_next_report(Handle, waitSeconds, &report));
    if (report != null) TakeReport(report);
    return report != null;
  }

  static Handle Open(string address, string name, ControlOptions options, Credentials credentials) {
    using (var arena = new Arena()) {
      options.Size = sizeof(ControlOptions);
      options.Credentials = Arguments.Write(credentials, arena);
      IntPtr control;
      CheckClient(C.posecast_control_open(arena.Add(address), arena.Add(name), &options, &control));
      return new Handle(control, C.posecast_control_close);
    }
  }
}

}
