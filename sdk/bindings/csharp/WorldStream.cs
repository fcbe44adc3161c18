using System;
using System.Collections.Generic;
using Posecast.Native;
using static Posecast.Native.Results;

namespace Posecast {

public enum Encoding { Poses, Plain, Recipes }

/// <summary>The `Nearest` few within `Radius` of the character `Around`, or else of `Centre`. By default,
/// everyone.</summary>
public struct Interest {
  public uint Nearest;
  public ulong Around;
  public Vector? Centre;
  public double Radius, BytesPerSecond;
}

public sealed class StreamOptions {
  public Axes Axes;
  public Encoding Encoding;
  public Interest Interest;
  /// <summary>Frames a second. Default: the tick rate.</summary>
  public double SendRate;
  /// <summary>What the game server calls this subscriber.</summary>
  public string Name;
  public Credentials Credentials;
}

public struct SeenCharacter {
  public ulong Id, GameId, RigId;
  public Placement Placement;
  /// <summary>Of its first machine.</summary>
  public string State;
  /// <summary>For a rig without joints.</summary>
  public string Clip;
  public double ClipTime;
}

/// <summary>A server's world as it is to be drawn. One thread at a time may use it.</summary>
public sealed unsafe class WorldStream : IDisposable {
  readonly Handle handle;
  readonly Names names = new Names();
  readonly List<SeenCharacter> characters = new List<SeenCharacter>();
  readonly List<ulong> entered = new List<ulong>();
  readonly List<ulong> left = new List<ulong>();

  /// <summary>Returns once the first frame has arrived.</summary>
  public WorldStream(string address, string world, StreamOptions options = null) {
    options = options ?? new StreamOptions();
    using (var texts = new Texts()) {
      Native.Interest interest = NativeOf(options.Interest);
      Native.Credentials credentials = texts.Add(options.Credentials);
      var native = new Native.StreamOptions { Size = sizeof(Native.StreamOptions), Axes = options.Axes,
                                              Encoding = options.Encoding,         SendRate = options.SendRate,
                                              Name = texts.Add(options.Name),      Interest = &interest,
                                              Credentials = &credentials };
      IntPtr stream;
      CheckClient(C.posecast_stream_open(texts.Add(address), texts.Add(world), &native, out stream));
      handle = new Handle(stream, C.posecast_stream_close);
    }
  }

  public Handlers Handlers { get; } = new Handlers();
  public Moment Moment { get; private set; }
  /// <summary>Everyone has left, and ticks and ids start again.</summary>
  public bool IsNewWorld { get; private set; }
  /// <summary>It was so far behind that the server no longer had some.</summary>
  public bool HasMissedEvents { get; private set; }

  /// <summary>By id. Go through these three by index, since foreach on an interface makes garbage.</summary>
  public IReadOnlyList<SeenCharacter> Characters => characters;
  public IReadOnlyList<ulong> Entered => entered;
  public IReadOnlyList<ulong> Left => left;

  /// <summary>Moves on by the time since the last call, and runs the handlers. It never blocks.</summary>
  public void Advance(double seconds) {
    Scene* scene;
    CheckClient(C.posecast_stream_advance(handle, seconds, out scene));
    Take(scene);
  }

  /// <summary>Shows the newest frame, once it is of that tick or a later one: for tools, and stepped
  /// worlds.</summary>
  public void WaitForTick(ulong tick, double timeoutSeconds = 30) {
    Scene* scene;
    CheckClient(C.posecast_stream_wait(handle, tick, timeoutSeconds, out scene));
    Take(scene);
  }

  /// <summary>Throws why it has ended for good, if it has.</summary>
  public void Check() => CheckClient(C.posecast_stream_status(handle));

  public Rig GetRig(ulong character) {
    Native.Rig* native;
    CheckClient(C.posecast_stream_rig(handle, character, out native));
    Rig rig = Read(native);
    GC.KeepAlive(this);
    return rig;
  }

  public void GetPose(ulong character, Pose pose) {
    if (pose == null) throw new ArgumentNullException(nameof(pose));
    Native.Pose* native;
    CheckClient(C.posecast_stream_pose(handle, character, out native));
    pose.Fill(native);
    GC.KeepAlive(this);
  }

  public void SetInterest(Interest interest) {
    Native.Interest native = NativeOf(interest);
    CheckClient(C.posecast_stream_set_interest(handle, &native));
  }

  public void SetToken(string token) {
    using (var texts = new Texts()) CheckClient(C.posecast_stream_set_token(handle, texts.Add(token)));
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

  void Take(Scene* scene) {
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
    Handlers.Take(scene->Events, names);
    Handlers.Run();
  }
}

}
