using System;
using Posecast.Native;
using static Posecast.Native.Results;

namespace Posecast {

/// <summary>A server's world, which need not be there yet. Calls block for one round trip.</summary>
public sealed unsafe class RemoteWorld : Authority {
  /// <param name="retrySeconds">To carry on through a server's restart, longer than that takes.</param>
  public RemoteWorld(string address, string name, Axes axes = Axes.Posecast, Credentials credentials = null,
                     double retrySeconds = 2)
      : base(Open(address, name, new ControlOptions { Axes = axes, RetrySeconds = retrySeconds }, credentials)) {}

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
  /// For a world on its own clock: takes the report of the next tick since the first of these calls, and runs the
  /// handlers. False if none comes in time.
  /// </summary>
  public bool NextReport(double waitSeconds = 0) {
    Report* report;
    CheckClient(C.posecast_control_next_report(Handle, waitSeconds, out report));
    if (report != null) Take(report);
    return report != null;
  }

  static Handle Open(string address, string name, ControlOptions options, Credentials credentials) {
    using (var texts = new Texts()) {
      Native.Credentials native = texts.Add(credentials);
      options.Size = sizeof(ControlOptions);
      options.Credentials = &native;
      IntPtr control;
      CheckClient(C.posecast_control_open(texts.Add(address), texts.Add(name), &options, out control));
      return new Handle(control, C.posecast_control_close);
    }
  }

  internal override void Despawn(ulong character) => CheckClient(C.posecast_control_despawn(Handle, character));

  internal override ulong OnSpawn(NewCharacter* character) {
    ulong id;
    CheckClient(C.posecast_control_spawn(Handle, character, out id));
    return id;
  }

  internal override void OnSend(Command* first,
                                IntPtr count) => CheckClient(C.posecast_control_send(Handle, first, count,
                                                                                     IntPtr.Zero));

  internal override Report* OnStep() {
    Report* report;
    CheckClient(C.posecast_control_step(Handle, out report));
    return report;
  }

  internal override State* OnGet(ulong character) {
    State* state;
    CheckClient(C.posecast_control_get(Handle, character, out state));
    return state;
  }

  internal override List OnFindHits(HitQuery* query) {
    List hits;
    CheckClient(C.posecast_control_find_hits(Handle, query, out hits));
    return hits;
  }
}

}
