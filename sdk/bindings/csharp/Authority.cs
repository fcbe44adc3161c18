using System;
using System.Collections.Generic;
using Posecast.Native;

namespace Posecast {

/// <summary>A world in this process, or on a server. One thread at a time may use it.</summary>
public abstract unsafe class Authority : IDisposable {
  readonly Texts texts = new Texts();
  readonly Names names = new Names();
  readonly List<Movement> movements = new List<Movement>();
  readonly List<Hit> strikes = new List<Hit>();
  readonly List<TickFailure> failures = new List<TickFailure>();
  Command[] commands = new Command[16];
  int commandCount;

  internal Authority(Handle handle) { Handle = handle; }

  public Handlers Handlers { get; } = new Handlers();

  /// <summary>Of the last report.</summary>
  public ulong Tick { get; private set; }
  public IReadOnlyList<Movement> Movements => movements;
  public IReadOnlyList<Hit> Strikes => strikes;
  public IReadOnlyList<TickFailure> Failures => failures;

  internal Handle Handle { get; }

  /// <summary>It appears on the next tick.</summary>
  public Character Spawn(string graph, Placement placement = default(Placement), string variation = null,
                         ulong gameId = 0, uint groups = 1) {
    using (var own = new Texts()) {
      var character = new NewCharacter { Size = sizeof(NewCharacter),
                                         Graph = own.Add(graph),
                                         Variation = own.Add(variation),
                                         Placement = placement,
                                         GameId = gameId,
                                         Groups = groups,
                                         HasGroups = 1 };
      return new Character(this, OnSpawn(&character));
    }
  }

  /// <summary>
  /// Sends the commands that wait, in one call. Each run of them for one character applies whole or not at all, and
  /// the first failure is thrown.
  /// </summary>
  public void Flush() {
    if (commandCount == 0) return;
    try {
      fixed(Command* first = commands) OnSend(first, (IntPtr)commandCount);
    } finally {
      commandCount = 0;
      texts.Clear();
    }
  }

  /// <summary>Flushes, runs one tick, and runs the handlers.</summary>
  public void Step() {
    Flush();
    Take(OnStep());
  }

  /// <summary>The nearest first: as things were `secondsAgo`, or at a client's `moment`.</summary>
  public Hit[] Raycast(Vector origin, Vector direction, double secondsAgo = 0, Moment moment = default(Moment),
                       ulong ignore = 0, bool pierces = false, uint groups = uint.MaxValue) {
    return FindHits(new HitQuery { Shape = pierces ? 1 : 0, Origin = origin, Direction = direction,
                                   SecondsAgo = secondsAgo, Moment = moment, Ignore = ignore, Groups = groups });
  }

  /// <summary>Every hitbox that touches the sphere.</summary>
  public Hit[] Overlap(Vector centre, double radius, double secondsAgo = 0, ulong ignore = 0,
                       uint groups = uint.MaxValue) {
    return FindHits(new HitQuery { Shape = 2, Origin = centre, Radius = radius, SecondsAgo = secondsAgo,
                                   Ignore = ignore, Groups = groups });
  }

  public void Dispose() {
    Handle.Dispose();
    commandCount = 0;
    texts.Clear();
  }

  internal void Queue(Command command, string name, string text) {
    if (Handle.IsClosed) throw new ObjectDisposedException(GetType().Name);
    command.Size = sizeof(Command);
    command.Name = texts.Add(name);
    command.Text = texts.Add(text);
    if (commandCount == commands.Length) Array.Resize(ref commands, 2 * commandCount);
    commands[commandCount++] = command;
  }

  internal string GetState(ulong character, string name) {
    List machines = OnGet(character)->Machines;
    string state = null;
    for (int i = 0; i < machines.Count; ++i) {
      var machine = (Machine*)machines[i];
      if (names.Read(machine->Name) == name) state = names.Read(machine->State);
    }
    GC.KeepAlive(this);
    return state;
  }

  internal void Take(Report* report) {
    Tick = report->Tick;
    movements.Clear();
    for (int i = 0; i < report->Movements.Count; ++i) movements.Add(*(Movement*)report->Movements[i]);
    strikes.Clear();
    for (int i = 0; i < report->Strikes.Count; ++i) strikes.Add(Results.Read((Native.Hit*)report->Strikes[i], names));
    failures.Clear();
    for (int i = 0; i < report->Failures.Count; ++i) {
      var failure = (Failure*)report->Failures[i];
      failures.Add(new TickFailure { Character = failure->Character, Code = failure->Code,
                                     Message = Texts.Read(failure->Message) });
    }
    Handlers.Take(report->Events, names);
    Handlers.Run();
  }

  Hit[] FindHits(HitQuery query) {
    query.Size = sizeof(HitQuery);
    query.HasGroups = 1;
    List found = OnFindHits(&query);
    var hits = new Hit[found.Count];
    for (int i = 0; i < hits.Length; ++i) hits[i] = Results.Read((Native.Hit*)found[i], names);
    GC.KeepAlive(this);
    return hits;
  }

  internal abstract void Despawn(ulong character);
  internal abstract ulong OnSpawn(NewCharacter* character);
  internal abstract void OnSend(Command* first, IntPtr count);
  internal abstract Report* OnStep();
  internal abstract State* OnGet(ulong character);
  internal abstract List OnFindHits(HitQuery* query);
}

}
