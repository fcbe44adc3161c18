// Watching a server's world, for a game client.
using System;
using System.Collections.Generic;
using Posecast.Native;
using static Posecast.Native.Results;

namespace Posecast {

/// <summary>
/// How a stream sends poses: compressed (`Poses`), as uncompressed floats (`Plain`), or as the clips and blends that
/// make them (`Recipes`). Recipes are the smallest, but the client downloads the clips and computes the poses itself.
/// </summary>
public enum Encoding { Poses, Plain, Recipes }

/// <summary>
/// Says which characters a subscriber sees: the `Nearest` few within `Radius` of the character `Around`, or else of
/// `Centre`. By default it sees everyone.
/// </summary>
public struct Interest {
  public uint Nearest;
  public ulong Around;
  public Vector? Centre;
  public double Radius;
  /// <summary>A bandwidth budget, which the server meets by lowering far characters' detail. 0 is no limit.</summary>
  public double BytesPerSecond;
}

public sealed class StreamOptions {
  public Axes Axes;
  public Encoding Encoding;
  public Interest Interest;
  /// <summary>The frames to send in a second. Default: the tick rate.</summary>
  public double SendRate;
  /// <summary>What the game server calls this subscriber.</summary>
  public string Name;
  public Credentials Credentials;
}

/// <summary>A character as it is to be drawn.</summary>
public struct SeenCharacter {
  public ulong Id, GameId, RigId;
  public Placement Placement;
  /// <summary>The active state of the character's first state machine, or empty if it has none.</summary>
  public string State;
  /// <summary>The clip to show for a rig without joints, such as a sprite's. Empty for other rigs.</summary>
  public string Clip;
  public double ClipTime;
}

/// <summary>
/// A subscription to a server's world, which gives a game client the interpolated characters to draw. Only one thread
/// at a time may use it.
/// </summary>
public sealed unsafe class WorldStream : IDisposable {
  readonly Handle handle;
  readonly StringCache names = new StringCache();
  readonly List<SeenCharacter> characters = new List<SeenCharacter>();
  readonly List<ulong> entered = new List<ulong>();
  readonly List<ulong> left = new List<ulong>();

  /// <summary>Subscribes to a world, and returns once the first frame has arrived.</summary>
  public WorldStream(string address, string world, StreamOptions options = null) {
    options = options ?? new StreamOptions();
    using (var texts = new Utf8Strings()) {
      Native.Interest interest = NativeOf(options.Interest);
      Native.Credentials credentials = texts.Add(options.Credentials);
      var native = new Native.StreamOptions { Size = sizeof(Native.StreamOptions), Axes = options.Axes,
                                              Encoding = (int)options.Encoding,    SendRate = options.SendRate,
                                              Name = texts.Add(options.Name),      Interest = &interest,
                                              Credentials = &credentials };
      IntPtr stream;
      CheckClient(C.posecast_stream_open(texts.Add(address), texts.Add(world), &native, &stream));
      handle = new Handle(stream, C.posecast_stream_close);
    }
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

  /// <summary>
  /// The characters in view, in order of id. Loop over this list, `Entered` and `Left` by index, since foreach on an
  /// interface allocates.
  /// </summary>
  public IReadOnlyList<SeenCharacter> Characters => characters;
  /// <summary>The ids of the characters that were spawned or came into view in the last advance.</summary>
  public IReadOnlyList<ulong> Entered => entered;
  /// <summary>The ids of the characters that were removed or went out of view in the last advance.</summary>
  public IReadOnlyList<ulong> Left => left;

  /// <summary>Advances playback by `seconds`, the time since the last call, and runs handlers. Never blocks.</summary>
  public void Advance(double seconds) {
    Scene* scene;
    CheckClient(C.posecast_stream_advance(handle, seconds, &scene));
    TakeScene(scene);
  }

  /// <summary>
  /// Blocks until the frame of `tick` or a later one has arrived, and shows the newest frame without interpolating.
  /// Tools and clients of stepped worlds call this instead of `Advance`.
  /// </summary>
  public void WaitForTick(ulong tick, double timeoutSeconds = 30) {
    Scene* scene;
    CheckClient(C.posecast_stream_wait(handle, tick, timeoutSeconds, &scene));
    TakeScene(scene);
  }

  /// <summary>If the stream has ended permanently, throws the reason.</summary>
  public void Check() => CheckClient(C.posecast_stream_status(handle));

  public Rig GetRig(ulong character) {
    Native.Rig* native;
    CheckClient(C.posecast_stream_rig(handle, character, &native));
    Rig rig = Read(native);
    GC.KeepAlive(this);
    return rig;
  }

  /// <summary>Fills `pose` with the character's pose at the current `Moment`.</summary>
  public void GetPose(ulong character, Pose pose) {
    if (pose == null) throw new ArgumentNullException(nameof(pose));
    Native.Pose* native;
    CheckClient(C.posecast_stream_pose(handle, character, &native));
    pose.Fill(native);
    GC.KeepAlive(this);
  }

  /// <summary>Changes which characters the stream shows. Never blocks.</summary>
  public void SetInterest(Interest interest) {
    Native.Interest native = NativeOf(interest);
    CheckClient(C.posecast_stream_set_interest(handle, &native));
  }

  /// <summary>Renews the access token. The stream ends if its token expires, or the server refuses it.</summary>
  public void SetToken(string token) {
    using (var texts = new Utf8Strings()) CheckClient(C.posecast_stream_set_token(handle, texts.Add(token)));
  }

  public void Dispose() => handle.Dispose();

  static Native.Interest NativeOf(Interest interest) {
    return new Native.Interest { Size = sizeof(Native.Interest),
                                 Nearest = interest.Nearest,
                                 Around = interest.Around,
                                 HasCentre = interest.Centre.HasValue ? 1 : 0,
                                 Centre = interest.Centre.GetValueOrDefault(),
                                 Radius = interest.Radius,
                                 BytesPerSecond = interest.BytesPerSecond };
  }

  static void CopyIds(List from, List<ulong> to) {
    to.Clear();
    for (int i = 0; i < from.Count; ++i) to.Add(*(ulong*)from[i]);
  }

  // Copies a scene out of the library's memory, and runs the handlers of its events.
  void TakeScene(Scene* scene) {
    Moment = scene->Moment;
    IsNewWorld = scene->IsNewWorld != 0;
    HasMissedEvents = scene->HasMissedEvents != 0;
    characters.Clear();
    for (int i = 0; i < scene->Characters.Count; ++i) {
      var each = (Native.Character*)scene->Characters[i];
      characters.Add(new SeenCharacter { Id = each->Id, GameId = each->GameId, RigId = each->Rig,
                                         Placement = each->Placement, State = names.Read(each->State),
                                         Clip = names.Read(each->Clip), ClipTime = each->ClipTime });
    }
    CopyIds(scene->Entered, entered);
    CopyIds(scene->Left, left);
    Handlers.Queue(scene->Events, names);
    Handlers.Run();
  }
}

}
