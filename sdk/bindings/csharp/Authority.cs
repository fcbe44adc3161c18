// The calls that World and RemoteWorld share.
using System;
using System.Collections.Generic;
using Posecast.Native;

namespace Posecast {

/// <summary>
/// The base class of World and RemoteWorld, through which a game server spawns, commands and queries characters. Only
/// one thread at a time may use it.
/// </summary>
public abstract unsafe class Authority : IDisposable {
  readonly AuthorityCalls calls;
  readonly Utf8Strings texts = new Utf8Strings();  // Holds the strings of the queued commands.
  readonly StringCache names = new StringCache();
  readonly List<Movement> movements = new List<Movement>();
  readonly List<Hit> strikes = new List<Hit>();
  readonly List<TickFailure> failures = new List<TickFailure>();
  Command[] commands = new Command[16];  // The first `commandCount` are queued for Flush().
  int commandCount;

  internal Authority(Handle handle, AuthorityCalls calls) {
    Handle = handle;
    this.calls = calls;
  }

  /// <summary>The callbacks for this world's animation events.</summary>
  public Handlers Handlers { get; } = new Handlers();

  /// <summary>The number of the last tick that Step() ran, or that RemoteWorld.NextReport() read.</summary>
  public ulong Tick { get; private set; }
  /// <summary>Each character's root motion during Tick, and its placement afterwards.</summary>
  public IReadOnlyList<Movement> Movements => movements;
  /// <summary>The hits that weapons made during Tick.</summary>
  public IReadOnlyList<Hit> Strikes => strikes;
  /// <summary>What could not be done for characters during Tick, such as sweeping a weapon with no socket.</summary>
  public IReadOnlyList<TickFailure> Failures => failures;

  internal Handle Handle { get; }

  /// <summary>Adds a character, which appears on the next tick.</summary>
  public Character Spawn(string graph, Placement placement = default(Placement), string variation = null,
                         ulong gameId = 0, uint groups = 1) {
    using (var own = new Utf8Strings()) {
      var character = new NewCharacter { Size = sizeof(NewCharacter),
                                         Graph = own.Add(graph),
                                         Variation = own.Add(variation),
                                         Placement = placement,
                                         GameId = gameId,
                                         Groups = groups,
                                         HasGroups = 1 };
      ulong id;
      calls.Spawn(Handle, &character, &id);
      return new Character(this, id);
    }
  }

  /// <summary>
  /// Sends the queued commands in one call. Consecutive commands for the same character apply atomically. Throws the
  /// first failure.
  /// </summary>
  public void Flush() {
    if (commandCount == 0) return;
    try {
      fixed(Command* first = commands) calls.Send(Handle, first, (IntPtr)commandCount, null);
    } finally {
      commandCount = 0;
      texts.Clear();
    }
  }

  /// <summary>Sends the queued commands, runs one tick, and calls the handlers of its events.</summary>
  public void Step() {
    Flush();
    Report* report;
    calls.Step(Handle, &report);
    TakeReport(report);
  }

  /// <summary>
  /// Returns what a ray hits, with the nearest first. It tests characters as they were `secondsAgo`, or at a client's
  /// `moment`.
  /// </summary>
  public Hit[] Raycast(Vector origin, Vector direction, double secondsAgo = 0, Moment moment = default(Moment),
                       ulong ignore = 0, bool pierces = false, uint groups = uint.MaxValue) {
    return FindHits(new HitQuery { Shape = pierces ? C.POSECAST_PIERCING_RAY : C.POSECAST_RAY, Origin = origin,
                                   Direction = direction, SecondsAgo = secondsAgo, Moment = moment, Ignore = ignore,
                                   Groups = groups });
  }

  /// <summary>Returns every hitbox that touches the sphere.</summary>
  public Hit[] Overlap(Vector centre, double radius, double secondsAgo = 0, ulong ignore = 0,
                       uint groups = uint.MaxValue) {
    return FindHits(new HitQuery { Shape = C.POSECAST_OVERLAP, Origin = centre, Radius = radius,
                                   SecondsAgo = secondsAgo, Ignore = ignore, Groups = groups });
  }

  /// <summary>
  /// Answers any query of control.proto, such as "Explain" or "Locate". The request and the response are JSON, in the
  /// world's axes.
  /// </summary>
  public string Query(string name, string json = "{}") {
    using (var own = new Utf8Strings()) {
      IntPtr response;
      calls.Query(Handle, own.Add(name), own.Add(json), &response);
      string text = Utf8Strings.Read(response);
      GC.KeepAlive(this);
      return text;
    }
  }

  public void Dispose() {
    Handle.Dispose();
    commandCount = 0;
    texts.Clear();
  }

  internal void Despawn(ulong character) => calls.Despawn(Handle, character);

  // Queues a command for the next Flush(). `name` and `text` become its string fields.
  internal void Queue(Command command, string name, string text) {
    if (Handle.IsClosed) throw new ObjectDisposedException(GetType().Name);
    command.Size = sizeof(Command);
    command.Name = texts.Add(name);
    command.Text = texts.Add(text);
    if (commandCount == commands.Length) Array.Resize(ref commands, 2 * commandCount);
    commands[commandCount++] = command;
  }

  // Returns the active state of the state machine `name`, or null if the machine is not running.
  internal string GetState(ulong character, string name) {
    Native.State* native;
    calls.Get(Handle, character, &native);
    List machines = native->Machines;
    string state = null;
    for (int i = 0; i < machines.Count; ++i) {
      var machine = (Machine*)machines[i];
      if (names.Read(machine->Name) == name) state = names.Read(machine->State);
    }
    GC.KeepAlive(this);
    return state;
  }

  // Copies a report out of the library's memory, and runs the handlers of its events.
  internal void TakeReport(Report* report) {
    Tick = report->Tick;
    movements.Clear();
    for (int i = 0; i < report->Movements.Count; ++i) movements.Add(*(Movement*)report->Movements[i]);
    strikes.Clear();
    for (int i = 0; i < report->Strikes.Count; ++i) strikes.Add(Results.Read((Native.Hit*)report->Strikes[i], names));
    failures.Clear();
    for (int i = 0; i < report->Failures.Count; ++i) {
      var failure = (Failure*)report->Failures[i];
      failures.Add(new TickFailure { Character = failure->Character, Code = failure->Code,
                                     Message = Utf8Strings.Read(failure->Message) });
    }
    Handlers.Queue(report->Events, names);
    Handlers.Run();
  }

  Hit[] FindHits(HitQuery query) {
    query.Size = sizeof(HitQuery);
    query.HasGroups = 1;
    List found;
    calls.FindHits(Handle, &query, &found);
    var hits = new Hit[found.Count];
    for (int i = 0; i < hits.Length; ++i) hits[i] = Results.Read((Native.Hit*)found[i], names);
    GC.KeepAlive(this);
    return hits;
  }
}

}
