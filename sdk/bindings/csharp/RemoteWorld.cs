// A world that runs on a Posecast server.
using System;
using Posecast.Native;
using static Posecast.Native.Results;

namespace Posecast {

/// <summary>A server's world, which need not exist yet. Calls block for one round trip.</summary>
public sealed unsafe class RemoteWorld : Authority {
  /// <param name="retrySeconds">How long a call is tried again for while the server is unavailable. To carry on through
  /// a restart, make this longer than the restart takes.</param>
  public RemoteWorld(string address, string name, Axes axes = Axes.Posecast, Credentials credentials = null,
                     double retrySeconds = 2)
      : base(Open(address, name, new ControlOptions { Axes = axes, RetrySeconds = retrySeconds }, credentials),
             new ControlCalls()) {}

  /// <summary>Makes the world on its server.</summary>
  public void Create(bool stepped = false, double tickRate = 30, double historySeconds = 1, uint maxMomentTicks = 0) {
    var options = new WorldOptions { Size = sizeof(WorldOptions), Stepped = stepped ? 1 : 0, TickRate = tickRate,
                                     HistorySeconds = historySeconds, MaxMomentTicks = maxMomentTicks };
    CheckClient(C.posecast_control_create_world(Handle, &options));
  }

  public void Delete() => CheckClient(C.posecast_control_delete_world(Handle));

  public void SetToken(string token) {
    using (var texts = new Texts()) CheckClient(C.posecast_control_set_token(Handle, texts.Add(token)));
  }

  /// <summary>
  /// Takes the next report of a world that runs on its own clock, and runs the handlers. Every tick since the first of
  /// these calls is reported, in order. Returns false if no report comes in time.
  /// </summary>
  public bool NextReport(double waitSeconds = 0) {
    Report* report;
    CheckClient(C.posecast_control_next_report(Handle, waitSeconds, &report));
    if (report != null) TakeReport(report);
    return report != null;
  }

  static Handle Open(string address, string name, ControlOptions options, Credentials credentials) {
    using (var texts = new Texts()) {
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
