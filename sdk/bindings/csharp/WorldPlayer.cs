// Watching a world through the game's own netcode.
namespace Posecast {
using System;
using Posecast.Native;
using static Posecast.Native.Results;

/// <summary>What a player needs done with its connection. After `Close`, pass on nothing more from it.</summary>
public enum ConnectionAction { None, Connect, Close }

/// <summary>
/// The whole client of a stream, with no thread, socket or clock of its own. No call blocks. Its connection carries
/// whole messages to a server's WebSocket, or messages or datagrams to a StreamRelay. One thread at a time may call
/// Poll, Receive, TryTakeMessage and Disconnected, and it need not be the thread that calls the rest.
/// </summary>
public sealed unsafe class WorldPlayer : WorldView {
  readonly MessageBuffer outgoing = new MessageBuffer();

  /// <summary>
  /// Makes a player that will subscribe to `world`. With `datagrams`, its connection may lose, repeat and reorder
  /// messages, and none has more than 1,200 bytes.
  /// </summary>
  public WorldPlayer(string world, StreamOptions options = null, bool datagrams = false)
      : this(Open(world, options ?? new StreamOptions(), datagrams)) {}

  internal WorldPlayer(Handle handle) : base(handle, new PlayerCalls()) {}

  /// <summary>
  /// Runs the timers, and says what to do with the connection. Call it on every frame. The first call asks to connect.
  /// On a channel that the game keeps open by itself, the answer can be ignored.
  /// </summary>
  public ConnectionAction Poll() {
    int action;
    CheckPlayer(C.posecast_player_poll(Handle, &action));
    return (ConnectionAction)action;
  }

  /// <summary>Takes one whole message from the server. One that cannot be read ends the stream.</summary>
  public void Receive(ArraySegment<byte> message) {
    if (message.Array == null) throw new ArgumentNullException(nameof(message));
    fixed(byte* bytes = message.Array) {
      CheckPlayer(C.posecast_player_receive(Handle, (IntPtr)(bytes + message.Offset), (IntPtr)message.Count));
    }
  }

  /// <summary>
  /// Gives the next message to send, which is good until the next call, or returns false if there is none. Call it only
  /// while the connection is open.
  /// </summary>
  public bool TryTakeMessage(out ArraySegment<byte> message) {
    Bytes native;
    CheckPlayer(C.posecast_player_take_message(Handle, &native));
    bool hasMessage = outgoing.TryCopy(native, out message);
    GC.KeepAlive(this);
    return hasMessage;
  }

  /// <summary>
  /// Says that the connection has closed, or could not be opened. The player will ask for another and resume, unless no
  /// frame has ever arrived.
  /// </summary>
  public void Disconnected(string reason = null) {
    using (var arena = new Arena()) CheckPlayer(C.posecast_player_disconnected(Handle, arena.Add(reason)));
  }

  /// <summary>
  /// Gives the time in seconds on any steady clock. Without this, the player's time is the sum of its advances. If
  /// messages are received between frames, call it before each Poll, Receive and Advance, on any thread.
  /// </summary>
  public void SetTime(double seconds) => CheckPlayer(C.posecast_player_set_time(Handle, seconds));

  /// <summary>
  /// Shows the newest frame without interpolating, or returns false if no frame of `tick` or later has arrived. Tools
  /// and clients of stepped worlds call this instead of `Advance`.
  /// </summary>
  public bool SkipToTick(ulong tick) => TrySkipToTick(tick);

  internal static Handle Open(string world, StreamOptions options, bool datagrams = false) {
    using (var arena = new Arena()) {
      var native = new PlayerOptions { Size = sizeof(PlayerOptions),
                                       Axes = options.Axes,
                                       Encoding = (int)options.Encoding,
                                       SendRate = options.SendRate,
                                       Name = arena.Add(options.Name),
                                       Interest = Arguments.Write(options.Interest, arena),
                                       Token = arena.Add(options.Credentials?.Token),
                                       Playback = Arguments.WritePlayback(options, arena),
                                       Delivery = datagrams ? 1 : 0 };
      IntPtr player;
      CheckPlayer(C.posecast_player_open(arena.Add(world), &native, &player));
      return new Handle(player, C.posecast_player_close);
    }
  }
}

}
