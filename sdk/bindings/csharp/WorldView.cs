// The calls that WorldStream and WorldPlayer share.
namespace Posecast {
using System;
using System.Collections.Generic;
using Posecast.Native;

/// <summary>
/// The base class of WorldStream and WorldPlayer, which gives a game client the interpolated characters to draw. Only
/// one thread at a time may use it. Loop over its lists by index, since foreach on an interface allocates.
/// </summary>
public abstract unsafe class WorldView : IDisposable {
  readonly ViewCalls calls;
  readonly CommandQueue input;         // Holds the commands between BeginInput() and EndInput().
  readonly Arena arena = new Arena();  // Holds the arguments of the latest call.
  readonly StringCache names = new StringCache();
  readonly List<SeenCharacter> characters = new List<SeenCharacter>();
  readonly List<ulong> entered = new List<ulong>();
  readonly List<ulong> left = new List<ulong>();
  readonly List<CharacterEvent> events = new List<CharacterEvent>();
  readonly List<CharacterEvent> retracted = new List<CharacterEvent>();
  readonly List<SeenWindow> windows = new List<SeenWindow>();

  internal WorldView(Handle handle, ViewCalls calls) {
    Handle = handle;
    this.calls = calls;
    input = new CommandQueue(handle);
  }

  public Handlers Handlers { get; } = new Handlers();
  /// <summary>The time that is being shown: two ticks, and how far the poses are interpolated between them.</summary>
  public Moment Moment { get; private set; }
  /// <summary>
  /// True if the last advance found the world replaced by another of the same name. All characters have then left, and
  /// ticks and ids start again.
  /// </summary>
  public bool IsNewWorld { get; private set; }
  /// <summary>True if the stream fell so far behind that the server no longer had some events.</summary>
  public bool HasMissedEvents { get; private set; }

  /// <summary>The characters in view, in order of id.</summary>
  public IReadOnlyList<SeenCharacter> Characters => characters;
  /// <summary>The ids of the characters that were spawned or came into view in the last advance.</summary>
  public IReadOnlyList<ulong> Entered => entered;
  /// <summary>The ids of the characters that were removed or went out of view in the last advance.</summary>
  public IReadOnlyList<ulong> Left => left;
  /// <summary>The events of the last advance, which the handlers are given too.</summary>
  public IReadOnlyList<CharacterEvent> Events => events;
  /// <summary>The events that were predicted earlier, and that the last advance found not to have happened.</summary>
  public IReadOnlyList<CharacterEvent> Retracted => retracted;
  /// <summary>The windows that are open.</summary>
  public IReadOnlyList<SeenWindow> Windows => windows;

  internal Handle Handle { get; }

  /// <summary>Advances playback by `seconds`, the time since the last call, and runs handlers. Never blocks.</summary>
  public void Advance(double seconds) {
    UpdateTime();
    Scene* scene;
    calls.Advance(Handle, seconds, &scene);
    TakeScene(scene);
  }

  /// <summary>If the stream has ended permanently, throws the reason.</summary>
  public void Check() => calls.Status(Handle);

  public StreamStatistics GetStatistics() {
    Statistics* native;
    calls.Statistics(Handle, &native);
    StreamStatistics statistics = Results.Read(native);
    GC.KeepAlive(this);
    return statistics;
  }

  /// <summary>Changes which characters the stream shows. Never blocks.</summary>
  public void SetInterest(Interest interest) {
    arena.Clear();
    calls.SetInterest(Handle, Arguments.Write(interest, arena));
    GC.KeepAlive(this);
    SendSoon();
  }

  /// <summary>Renews the access token. The stream ends if its token expires, or the server refuses it.</summary>
  public void SetToken(string token) {
    CheckToken(token);
    using (var own = new Arena()) calls.SetToken(Handle, own.Add(token));
    SendSoon();
  }

  /// <summary>Drops the connection and resumes on a new one, as when the device has changed networks.</summary>
  public void Reconnect() {
    calls.Reconnect(Handle);
    SendSoon();
  }

  public Rig GetRig(ulong character) {
    Native.Rig* native;
    calls.Rig(Handle, character, &native);
    Rig rig = Results.Read(native);
    GC.KeepAlive(this);
    return rig;
  }

  /// <summary>Fills `pose` with the character's pose at the current `Moment`.</summary>
  public void GetPose(ulong character, CharacterPose pose) {
    if (pose == null) throw new ArgumentNullException(nameof(pose));
    Pose* native;
    calls.Pose(Handle, character, &native);
    pose.Fill(native);
    GC.KeepAlive(this);
  }

  /// <summary>Fills `facts` with the character's states and exposed values.</summary>
  public void GetFacts(ulong character, CharacterFacts facts) {
    if (facts == null) throw new ArgumentNullException(nameof(facts));
    Facts* native;
    calls.Facts(Handle, character, &native);
    Results.Fill(facts, native, names);
    GC.KeepAlive(this);
  }

  /// <summary>Returns where the character's socket called `name` is in the world.</summary>
  public Placement GetSocket(ulong character, string name) {
    arena.Clear();
    Placement placement;
    calls.Socket(Handle, character, arena.Add(name), &placement);
    GC.KeepAlive(this);
    return placement;
  }

  /// <summary>
  /// Starts to download the mesh of the character's rig, and returns null until it has arrived. Ask again on later
  /// frames, and keep the result by the character's `RigId`.
  /// </summary>
  public RigMesh FetchMesh(ulong character) {
    Mesh* native;
    calls.Mesh(Handle, character, &native);
    RigMesh mesh = Results.Read(native);
    SendSoon();
    GC.KeepAlive(this);
    return mesh;
  }

  /// <summary>Fits an engine's skeleton to the character's rig. docs/skeletons.md explains binding.</summary>
  /// <param name="joints">The bones as the engine's importer made them, in any order.</param>
  /// <param name="rootParent">The transform, relative to the character, of whatever the root joints hang from.</param>
  public SkeletonBinding BindSkeleton(ulong character, RigJoint[] joints, JointTransform? rootParent = null) {
    if (joints == null) throw new ArgumentNullException(nameof(joints));
    arena.Clear();
    JointTransform parent = rootParent.GetValueOrDefault();
    var skeleton = new EngineSkeleton { Size = sizeof(EngineSkeleton), Joints = Arguments.Write(joints, arena) };
    if (rootParent.HasValue) skeleton.RootParent = &parent;
    Native.SkeletonBinding* native;
    calls.BindSkeleton(Handle, character, &skeleton, &native);
    return new SkeletonBinding(this, calls, native);
  }

  /// <summary>Starts to predict each character that this subscriber owns. See docs/prediction.md.</summary>
  /// <param name="smoothingSeconds">How long a correction takes to fade from view. Default: 0.2.</param>
  /// <param name="extraLatencySeconds">How much longer an input takes to reach the world than the stream's messages
  /// do.</param>
  public void Predict(double? smoothingSeconds = null, double extraLatencySeconds = 0) {
    var options =
        new PredictionOptions { Size = sizeof(PredictionOptions),
                                SmoothingSeconds = Arguments.Seconds(smoothingSeconds, nameof(smoothingSeconds)),
                                ExtraLatencySeconds =
                                    Arguments.Seconds(extraLatencySeconds, nameof(extraLatencySeconds)) };
    calls.Predict(Handle, &options);
  }

  /// <summary>
  /// Returns a handle that collects the commands of one input for EndInput. It drops any input that was not ended.
  /// </summary>
  public Character BeginInput(ulong character) {
    input.Clear();
    return new Character(null, input, character, 0);
  }

  /// <summary>
  /// Runs the input's commands at once, and returns the tick that they are for. The game server must give the same
  /// commands to Character.BeginInput with that tick.
  /// </summary>
  public ulong EndInput() {
    ulong tick;
    try {
      fixed(Command* first = input.Items) calls.PredictInput(Handle, first, (IntPtr)input.Count, &tick);
    } finally {
      input.Clear();
    }
    return tick;
  }

  /// <summary>Throws if the subscriber does not own the character, or if it cannot be predicted.</summary>
  public PredictionStatus GetPredictionStatus(ulong character) {
    Native.PredictionStatus* native;
    calls.PredictStatus(Handle, character, &native);
    PredictionStatus status = Results.Read(native);
    GC.KeepAlive(this);
    return status;
  }

  public void Dispose() {
    Disconnect();
    Handle.Dispose();
    input.Clear();
    arena.Clear();
  }

  // A stream that runs its own WebSocket overrides these: to give the player the time, to wake its thread when the
  // player may have something to send, to refuse a token that would go unencrypted, and to stop its thread.
  internal virtual void UpdateTime() {}
  internal virtual void SendSoon() {}
  internal virtual void CheckToken(string token) {}
  internal virtual void Disconnect() {}

  // Shows the newest frame of a player's handle, or returns false if no frame of `tick` or later has arrived.
  internal bool TrySkipToTick(ulong tick) {
    UpdateTime();
    Scene* scene;
    Results.CheckPlayer(C.posecast_player_skip_to_tick(Handle, tick, &scene));
    if (scene != null) TakeScene(scene);
    return scene != null;
  }

  // Copies a scene out of the library's memory, and runs the handlers of its events.
  internal void TakeScene(Scene* scene) {
    Moment = scene->Moment;
    IsNewWorld = scene->IsNewWorld != 0;
    HasMissedEvents = scene->HasMissedEvents != 0;
    Results.Fill(characters, scene->Characters, Results.SeenCharacters, names);
    Results.Fill(entered, scene->Entered, Results.Ids);
    Results.Fill(left, scene->Left, Results.Ids);
    Results.Fill(events, scene->Events, Results.Events, names);
    Results.Fill(retracted, scene->Retracted, Results.Events, names);
    Results.Fill(windows, scene->Windows, Results.SeenWindows, names);
    SendSoon();
    Handlers.Run(retracted, events);
  }
}

}
