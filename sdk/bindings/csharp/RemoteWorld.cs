// A world that runs on a Posecast server.
using System;
using Posecast.Native;
using static Posecast.Native.Results;

namespace Posecast {

/// <summary>A server's world, which need not exist yet. Calls block for one round trip.</summary>
public sealed unsafe class RemoteWorld : Authority {
  /// <param name="retrySeconds">How long to keep retrying a call while the server is unavailable. To survive
  /// a server's restart, make this longer than the restart takes.</param>
  public RemoteWorld(string address, string name, Axes axes = Axes.Posecast, Credentials credentials = null,
                     double retrySeconds = 2)
      : base(Open(address, name, new ControlOptions { Axes = axes, RetrySeconds = retrySeconds }, credentials),
             new ControlCalls()) {}

  /// <summary>
  /// Creates the world on its server. `historySeconds` is how far back hit queries can look. `maxMomentTicks` limits
  /// the ticks between the two ends of a query's Moment, and 0 chooses a default.
  /// </summary>
  public void Create(bool stepped = false, double tickRate = 30, double historySeconds = 1, uint maxMomentTicks = 0) {
    var options = new WorldOptions { Size = sizeof(WorldOptions), Stepped = stepped ? 1 : 0, TickRate = tickRate,
                                     HistorySeconds = historySeconds, MaxMomentTicks = maxMomentTicks };
    CheckClient(C.posecast_control_create_world(Handle, &options));
  }

  /// <summary>Deletes the world from its server. Dispose alone leaves the world running.</summary>
  public void Delete() => CheckClient(C.posecast_control_delete_world(Handle));

  /// <summary>Sets the access token that later calls send.</summary>
  public void SetToken(string token) {
    using (var texts = new Utf8Strings()) CheckClient(C.posecast_control_set_token(Handle, texts.Add(token)));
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
    using (var texts = new Utf8Strings()) {
      Native.Credentials native = texts.Add(credentials);
      options.Size = sizeof(ControlOptions);
      options.Credentials = &native;
      IntPtr control;
      CheckClient(C.posecast_control_open(texts.Add(address), texts.Add(name), &options, &control));
      return new Handle(control, C.posecast_control_close);
    }
  }
}

}
