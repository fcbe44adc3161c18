// The types that a game client's calls take and return.
namespace Posecast {
using System;
using System.Collections.Generic;
using System.Net.WebSockets;

/// <summary>
/// How a stream sends poses: compressed (`Poses`), as uncompressed floats (`Plain`), or as the clips and blends that
/// make them (`Recipes`). Recipes are the smallest, but the client downloads the clips and computes the poses itself.
/// </summary>
public enum StreamEncoding { Poses, Plain, Recipes }

/// <summary>Says how to watch a world. A time that is null has its default.</summary>
public sealed class StreamOptions {
  public Axes Axes;
  public StreamEncoding Encoding;
  public Interest Interest;
  /// <summary>The frames to send in a second. Default: the tick rate.</summary>
  public double SendRate;
  /// <summary>What the game server calls this subscriber.</summary>
  public string Name;
  /// <summary>A WorldPlayer reads only the token, and needs a private connection if it has one.</summary>
  public Credentials Credentials;

  /// <summary>How long to keep trying to reconnect. Default: 60.</summary>
  public double? ReconnectSeconds;
  /// <summary>The limits on how far the scene is shown behind the newest frame. Default: 0 and 0.5.</summary>
  public double? MinDelaySeconds, MaxDelaySeconds;
  /// <summary>How long motion carries on when frames stop. Default: 0.05.</summary>
  public double? MaxExtrapolationSeconds;

  /// <summary>Over gRPC, a folder that keeps downloaded clips between runs.</summary>
  public string ClipCache;
  /// <summary>Sets a WebSocket's proxy or certificates. It is called on another thread, for each connection.</summary>
  public Action<ClientWebSocketOptions> ConfigureWebSocket;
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
  /// <summary>The two ticks that its pose is mixed from.</summary>
  public Moment Moment;
  /// <summary>The character that it follows, or 0.</summary>
  public ulong Parent;
  /// <summary>The level of detail that it is sent in. 0 is the finest.</summary>
  public uint Tier;
  /// <summary>Whether it is shown ahead of the rest of the scene.</summary>
  public bool IsPredicted;
  /// <summary>Its size, where 1 is that of its rig. Its pose already includes this.</summary>
  public double Scale;
}

/// <summary>A window of the scene that has begun and not yet ended.</summary>
public struct SeenWindow {
  public CharacterEvent Begin;
  /// <summary>The time since it began.</summary>
  public double Seconds;
}

/// <summary>
/// All that a subscriber knows of a character besides its placement and its joints. Its dictionaries are by name.
/// Reuse one for each GetFacts call, since it allocates only when it must grow.
/// </summary>
public sealed class CharacterFacts {
  /// <summary>The active state of each machine.</summary>
  public readonly Dictionary<string, string> States = new Dictionary<string, string>();
  /// <summary>The parameters that the world exposes.</summary>
  public readonly Dictionary<string, Parameter> Parameters = new Dictionary<string, Parameter>();
  /// <summary>The curves that the world exposes.</summary>
  public readonly Dictionary<string, double> Curves = new Dictionary<string, double>();
  /// <summary>The variant to show of each switchable part.</summary>
  public readonly Dictionary<string, int> BodyGroups = new Dictionary<string, int>();
  /// <summary>The socket of its parent that the character follows, or empty.</summary>
  public string ParentSocket = "";
  /// <summary>The weight of each morph target.</summary>
  public readonly Dictionary<string, double> Morphs = new Dictionary<string, double>();
  /// <summary>The parts of the mesh that are not to be drawn.</summary>
  public readonly List<string> HiddenParts = new List<string>();
}

/// <summary>Counts of what has been received since subscribing, and the state of playback.</summary>
public struct StreamStatistics {
  public ulong Frames, Events, Reconnections;
  /// <summary>The total size of the frames, and of the clips that were downloaded.</summary>
  public ulong Bytes, ClipBytes;
  /// <summary>The frames that the server left out because this client was behind, or over its budget.</summary>
  public ulong DroppedFrames;
  /// <summary>The delay that playback aims for, on top of the network's.</summary>
  public double DelaySeconds;
  /// <summary>How much the arrival times of recent frames have varied.</summary>
  public double JitterSeconds;
  /// <summary>The time from what is shown to the newest frame.</summary>
  public double BufferedSeconds;
  public bool IsConnected;
}

/// <summary>How the prediction of one character is going.</summary>
public struct PredictionStatus {
  /// <summary>Whether the character is being shown ahead.</summary>
  public bool IsActive;
  /// <summary>The last whole tick that has been shown, and the hash of the predicted state at that tick.</summary>
  public ulong Tick, Hash;
  /// <summary>How many frames have disagreed with the prediction.</summary>
  public ulong Corrections;
  /// <summary>How far the character is shown ahead of the newest frame.</summary>
  public double LeadSeconds;
}

}
