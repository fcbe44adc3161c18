// The calls that World and RemoteWorld share.
namespace Posecast {
using System;
using System.Collections.Generic;
using Posecast.Native;
using static Posecast.Native.Arguments;

/// <summary>
/// The base class of World and RemoteWorld, through which a game server spawns, commands and queries characters. Only
/// one thread at a time may use it.
/// </summary>
public abstract unsafe class Authority : IDisposable {
  readonly AuthorityCalls calls;
  readonly CommandQueue corrections;
  readonly Arena arena = new Arena();  // Holds the arguments of the latest call.
  readonly StringCache names = new StringCache();
  readonly List<CharacterEvent> events = new List<CharacterEvent>();
  readonly List<CharacterEvent> retracted = new List<CharacterEvent>();
  readonly List<Movement> movements = new List<Movement>();
  readonly List<StateChange> stateChanges = new List<StateChange>();
  readonly List<Hit> strikes = new List<Hit>();
  readonly List<Hit> retractedStrikes = new List<Hit>();
  readonly List<TickFailure> failures = new List<TickFailure>();
  bool isStepBegun;  // Whether a tick is waiting for EndStep().

  internal Authority(Handle handle, AuthorityCalls calls) {
    Handle = handle;
    this.calls = calls;
    Commands = new CommandQueue(handle);
    corrections = new CommandQueue(handle);
  }

  /// <summary>The callbacks for this world's animation events.</summary>
  public Handlers Handlers { get; } = new Handlers();

  /// <summary>The number of the last tick that was stepped, or that RemoteWorld.NextReport() read.</summary>
  public ulong Tick { get; private set; }
  /// <summary>The events of Tick, which the handlers are given too.</summary>
  public IReadOnlyList<CharacterEvent> Events => events;
  /// <summary>Each character's root motion during Tick, and its placement afterwards.</summary>
  public IReadOnlyList<Movement> Movements => movements;
  /// <summary>The machines that changed state during Tick.</summary>
  public IReadOnlyList<StateChange> StateChanges => stateChanges;
  /// <summary>The hits that weapons made during Tick.</summary>
  public IReadOnlyList<Hit> Strikes => strikes;
  /// <summary>What could not be done for characters during Tick, such as sweeping a weapon with no socket.</summary>
  public IReadOnlyList<TickFailure> Failures => failures;
  /// <summary>The events that were reported before a rollback, and did not happen when their ticks ran again.</summary>
  public IReadOnlyList<CharacterEvent> Retracted => retracted;
  /// <summary>The strikes that were reported before a rollback, and did not happen again.</summary>
  public IReadOnlyList<Hit> RetractedStrikes => retractedStrikes;

  internal Handle Handle { get; }
  // The commands that wait for Flush().
  internal CommandQueue Commands { get; }

  /// <summary>Returns all the graphs that characters can be spawned from.</summary>
  public GraphInfo[] GetGraphs() {
    List graphs;
    calls.Graphs(Handle, &graphs);
    return Copy(graphs, Results.ReadGraph);
  }

  /// <summary>Compiles `json` as if it were the file NAME.graph.json, and returns its warnings.</summary>
  public string[] AddGraph(string name, string json) {
    arena.Clear();
    List warnings;
    calls.AddGraph(Handle, arena.Add(name), arena.Add(json), &warnings);
    return Copy(warnings, Results.Texts);
  }

  /// <summary>Adds a character, which appears on the next tick.</summary>
  /// <param name="parameters">Values that are in force when the graph starts.</param>
  /// <param name="blackboards">The blackboards to bind to. Their values apply after `parameters`.</param>
  /// <param name="seed">Seeds the graph's random choices. Default: the character's id.</param>
  /// <param name="rig">A rig to use instead of a graph, which must then be null.</param>
  public Character Spawn(string graph, Placement placement = default(Placement), string variation = null,
                         ulong gameId = 0, uint groups = 1, Parameter[] parameters = null, string[] blackboards = null,
                         ulong? seed = null, bool appliesRootMotion = true, string rig = null, double scale = 1) {
    if (scale == 0) throw new ArgumentOutOfRangeException(nameof(scale), "A scale must not be 0.");
    arena.Clear();
    var character = new NewCharacter { Size = sizeof(NewCharacter),
                                       Graph = arena.Add(graph),
                                       Variation = arena.Add(variation),
                                       Rig = arena.Add(rig),
                                       Placement = placement,
                                       GameId = gameId,
                                       Groups = groups,
                                       HasGroups = 1,
                                       Parameters = Write(parameters, arena),
                                       ParameterCount = CountOf(parameters),
                                       Blackboards = arena.Add(blackboards),
                                       BlackboardCount = CountOf(blackboards),
                                       Seed = seed.GetValueOrDefault(),
                                       HasSeed = Flag(seed.HasValue),
                                       IgnoresRootMotion = Flag(!appliesRootMotion),
                                       Scale = scale };
    ulong id;
    calls.Spawn(Handle, &character, &id);
    GC.KeepAlive(this);
    return new Character(this, id);
  }

  /// <summary>
  /// Sends the queued commands in one call. Consecutive commands for the same character and tick apply atomically.
  /// Throws the first failure.
  /// </summary>
  public void Flush() {
    if (Commands.Count == 0) return;
    try {
      fixed(Command* first = Commands.Items) calls.Send(Handle, first, (IntPtr)Commands.Count, null);
    } finally {
      Commands.Clear();
    }
  }

  /// <summary>
  /// Sends the queued commands, and writes to a blackboard: a named set of values that drive the parameters of the
  /// characters that are bound to it. The blackboard is made if it is new.
  /// </summary>
  public void WriteBlackboard(string blackboard, params Parameter[] values) {
    Flush();
    arena.Clear();
    calls.WriteBlackboard(Handle, arena.Add(blackboard), Write(values, arena), CountOf(values));
    GC.KeepAlive(this);
  }

  /// <summary>Returns a blackboard's values, sorted by name.</summary>
  public Parameter[] ReadBlackboard(string blackboard) {
    arena.Clear();
    List values;
    calls.ReadBlackboard(Handle, arena.Add(blackboard), &values);
    return Copy(values, Results.Parameters);
  }

  /// <summary>Sends the queued commands, and deletes a blackboard. Its characters keep their values.</summary>
  public void DeleteBlackboard(string blackboard) {
    Flush();
    arena.Clear();
    calls.DeleteBlackboard(Handle, arena.Add(blackboard));
    GC.KeepAlive(this);
  }

  /// <summary>Adds shapes that stop ragdolls and hits. Each replaces any obstacle of the same name.</summary>
  public void SetObstacles(params Obstacle[] obstacles) {
    if (obstacles == null) throw new ArgumentNullException(nameof(obstacles));
    arena.Clear();
    var native = (Native.Obstacle*)arena.Allocate(obstacles.Length, sizeof(Native.Obstacle));
    for (int i = 0; i < obstacles.Length; ++i) native[i] = Write(obstacles[i], arena);
    calls.SetObstacles(Handle, native, CountOf(obstacles), null, IntPtr.Zero);
    arena.Clear();  // A level's meshes can be large.
  }

  public void RemoveObstacles(params string[] removed) {
    arena.Clear();
    calls.SetObstacles(Handle, null, IntPtr.Zero, arena.Add(removed), CountOf(removed));
    GC.KeepAlive(this);
  }

  /// <summary>Sends the queued commands, runs one tick, and calls the handlers of its events.</summary>
  public void Step() {
    Flush();
    Report* report;
    calls.Step(Handle, &report);
    isStepBegun = false;
    TakeReport(report);
  }

  /// <summary>
  /// Works as Step does, but stops before history, weapons and clients see the tick. The game can then test
  /// `Movements` against its own collision, call Correct, and call EndStep.
  /// </summary>
  public void BeginStep() {
    Flush();
    Report* report;
    calls.BeginStep(Handle, &report);
    corrections.Clear();
    isStepBegun = true;
    TakeReport(report);
  }

  /// <summary>
  /// Between BeginStep and EndStep, moves a character to where the game's collision put it. With a rotation of all
  /// zeros, it keeps its own rotation. Clients slide to the new place, unless it `teleports`.
  /// </summary>
  public void Correct(ulong character, Placement placement, bool teleports = false) {
    if (!isStepBegun) throw new InvalidOperationException("A correction must come between BeginStep and EndStep.");
    int kind = teleports ? C.POSECAST_TELEPORT : C.POSECAST_PLACE;
    corrections.Add(new Command { Kind = kind, Character = character, Placement = placement });
  }

  /// <summary>
  /// Applies the corrections, and runs the rest of the tick. That sets `Strikes` and `RetractedStrikes`, and adds any
  /// correction that was refused to `Failures`.
  /// </summary>
  public void EndStep() {
    Report* report;
    try {
      fixed(Command* first = corrections.Items) calls.EndStep(Handle, first, (IntPtr)corrections.Count, &report);
    } finally {
      corrections.Clear();
    }
    isStepBegun = false;
    TakeSecondHalf(report);
  }

  /// <summary>Makes the ticks up to `tick` final: a rollback delivers or retracts none of their events.</summary>
  public void Confirm(ulong tick) => calls.Confirm(Handle, tick);

  /// <summary>Returns a character's whole state as of the last tick, with its open windows.</summary>
  public CharacterState GetCharacter(ulong character) {
    State* native;
    calls.Get(Handle, character, &native);
    CharacterState state = Results.Read(native, names);
    GC.KeepAlive(this);
    return state;
  }

  /// <summary>
  /// Returns what a ray hits, with the nearest first. It tests characters as they were `secondsAgo`, or at a client's
  /// `moment`.
  /// </summary>
  public Hit[] Raycast(Vector origin, Vector direction, double secondsAgo = 0, Moment moment = default(Moment),
                       ulong ignore = 0, bool pierces = false, uint groups = uint.MaxValue) {
    return FindHits(new HitQuery { Shape = pierces ? HitShape.PiercingRay : HitShape.Ray, Origin = origin,
                                   Direction = direction, SecondsAgo = secondsAgo, Moment = moment, Ignore = ignore,
                                   Groups = groups });
  }

  /// <summary>Returns every hitbox that touches the sphere.</summary>
  public Hit[] Overlap(Vector centre, double radius, double secondsAgo = 0, ulong ignore = 0,
                       uint groups = uint.MaxValue) {
    return FindHits(new HitQuery { Shape = HitShape.Sphere, Origin = centre, Radius = radius, SecondsAgo = secondsAgo,
                                   Ignore = ignore, Groups = groups });
  }

  /// <summary>Returns what a query of any shape and filter hits, with the nearest first.</summary>
  public Hit[] FindHits(HitQuery query) {
    arena.Clear();
    Native.HitQuery native = Write(query, arena);
    List hits;
    calls.FindHits(Handle, &native, &hits);
    return Copy(hits, Results.Hits);
  }

  /// <summary>Answers many queries in one call. One that fails has its own code, and throws nothing.</summary>
  public HitAnswer[] FindHits(IReadOnlyList<HitQuery> queries) {
    if (queries == null) throw new ArgumentNullException(nameof(queries));
    arena.Clear();
    int count = queries.Count;
    var native = (Native.HitQuery*)arena.Allocate(count, sizeof(Native.HitQuery));
    for (int i = 0; i < count; ++i) native[i] = Write(queries[i], arena);
    List answers;
    calls.FindHitsBatch(Handle, native, (IntPtr)count, &answers);
    return Copy(answers, Results.ReadHitAnswer);
  }

  /// <summary>Answers a hit query, and says why it hit or missed. That takes several times as long.</summary>
  public HitExplanation ExplainHits(HitQuery query) {
    arena.Clear();
    Native.HitQuery native = Write(query, arena);
    Native.HitExplanation* explanation;
    calls.ExplainHits(Handle, &native, &explanation);
    HitExplanation copy = Results.Read(explanation, names);
    GC.KeepAlive(this);
    return copy;
  }

  /// <summary>Returns where a character and its parts are or were. Throws if the query fails.</summary>
  public LocateAnswer Locate(LocateQuery query) {
    LocateAnswer answer = Locate(new[] { query })[0];
    if (answer.Code != Code.Ok) throw new PosecastException(answer.Code, answer.Message);
    return answer;
  }

  /// <summary>Answers many queries in one call. One that fails has its own code, and throws nothing.</summary>
  public LocateAnswer[] Locate(IReadOnlyList<LocateQuery> queries) {
    if (queries == null) throw new ArgumentNullException(nameof(queries));
    arena.Clear();
    int count = queries.Count;
    var native = (Native.LocateQuery*)arena.Allocate(count, sizeof(Native.LocateQuery));
    for (int i = 0; i < count; ++i) native[i] = Write(queries[i], arena);
    List answers;
    calls.Locate(Handle, native, (IntPtr)count, &answers);
    return Copy(answers, Results.ReadLocation);
  }

  /// <summary>
  /// Answers any query of control.proto, such as "Explain". The request and the response are JSON, in the world's axes.
  /// </summary>
  public string Query(string name, string json = "{}") {
    arena.Clear();
    IntPtr response;
    calls.Query(Handle, arena.Add(name), arena.Add(json), &response);
    string text = Results.Text(response);
    GC.KeepAlive(this);
    return text;
  }

  /// <summary>Sends the queued commands, and returns a snapshot file of one character, or of the world.</summary>
  public byte[] SaveSnapshot(ulong character = 0) {
    Flush();
    Bytes native;
    calls.SaveSnapshot(Handle, character, &native);
    byte[] snapshot = Results.Read(native);
    GC.KeepAlive(this);
    return snapshot;
  }

  /// <summary>Sends the queued commands, and restores one character, or the world, from a snapshot file.</summary>
  public void LoadSnapshot(byte[] snapshot, ulong character = 0) {
    if (snapshot == null) throw new ArgumentNullException(nameof(snapshot));
    Flush();
    fixed(byte* bytes = snapshot) calls.LoadSnapshot(Handle, character, (IntPtr)bytes, (IntPtr)snapshot.Length);
  }

  /// <summary>Returns a hash of one character's state, or of the world's, at the end of the last tick.</summary>
  public ulong Hash(ulong character = 0) {
    ulong tick;
    return Hash(character, out tick);
  }

  /// <summary>Also gives the tick that the hash is of, which a world on its own clock needs.</summary>
  public ulong Hash(ulong character, out ulong tick) {
    ulong at, hash;
    calls.Hash(Handle, character, &at, &hash);
    tick = at;
    return hash;
  }

  /// <summary>
  /// Sets the rule for what the present and future subscribers called `subscriber` see. The empty name stands for all
  /// that have no rule of their own. A null `rule` removes the rule.
  /// </summary>
  public void SetView(string subscriber, ViewRule rule) {
    arena.Clear();
    calls.SetView(Handle, arena.Add(subscriber), Write(rule, arena));
    GC.KeepAlive(this);
  }

  /// <summary>Ends the streams of the subscribers called `subscriber`, whose tokens then open no others.</summary>
  public void Eject(string subscriber, string reason = null) {
    arena.Clear();
    calls.Eject(Handle, arena.Add(subscriber), arena.Add(reason));
    GC.KeepAlive(this);
  }

  /// <summary>
  /// Starts to serve one WorldPlayer through the game's netcode. View rules call it `subscriber`. With `datagrams`,
  /// which the player must be given too, that netcode may lose, repeat and reorder messages.
  /// </summary>
  public StreamRelay OpenRelay(string subscriber, bool datagrams = false) {
    arena.Clear();
    ulong id;
    if (datagrams) {
      calls.OpenDatagramRelay(Handle, arena.Add(subscriber), &id);
    } else {
      calls.OpenRelay(Handle, arena.Add(subscriber), &id);
    }
    return new StreamRelay(this, calls, id);
  }

  public void Dispose() {
    Handle.Dispose();
    Commands.Clear();
    corrections.Clear();
    arena.Clear();
  }

  internal void Despawn(ulong character) => calls.Despawn(Handle, character);

  // Returns the active state of the state machine `name`, or null if the machine is not running.
  internal string GetState(ulong character, string name) {
    State* native;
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
    Results.Fill(events, report->Events, Results.Events, names);
    Results.Fill(retracted, report->Retracted, Results.Events, names);
    Results.Fill(movements, report->Movements, Results.Movements);
    Results.Fill(stateChanges, report->StateChanges, Results.StateChanges, names);
    failures.Clear();
    TakeSecondHalf(report);
    Handlers.Run(retracted, events);
  }

  // Copies the parts of a report that the second half of a split step gives.
  void TakeSecondHalf(Report* report) {
    Results.Fill(strikes, report->Strikes, Results.Hits, names);
    Results.Fill(retractedStrikes, report->RetractedStrikes, Results.Hits, names);
    for (int i = 0; i < report->Failures.Count; ++i) failures.Add(Results.ReadFailure(report->Failures[i]));
    GC.KeepAlive(this);
  }

  // Copies a list out of the library's memory.
  T[] Copy<T>(List list, Results.Reader<T> read) {
    T[] items = Results.ToArray(list, read, names);
    GC.KeepAlive(this);
    return items;
  }
}

}
