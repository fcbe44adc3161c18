// The game server's end of a stream that goes through the game's own netcode.
namespace Posecast {
using System;
using Posecast.Native;

/// <summary>
/// Serves one WorldPlayer over a channel that carries whole messages, reliably and in order. The player is not trusted,
/// and needs no token. No call waits. Only the thread that is using the relay's world may use it.
/// </summary>
public sealed unsafe class StreamRelay : IDisposable {
  readonly Authority world;
  readonly AuthorityCalls calls;
  readonly ulong id;
  readonly MessageBuffer outgoing = new MessageBuffer();
  bool isDisposed;

  internal StreamRelay(Authority world, AuthorityCalls calls, ulong id) {
    this.world = world;
    this.calls = calls;
    this.id = id;
  }

  /// <summary>Takes one whole message from the player. A bad one ends the stream, and the player is told why.</summary>
  public void Receive(ArraySegment<byte> message) {
    if (message.Array == null) throw new ArgumentNullException(nameof(message));
    fixed(byte* bytes = message.Array) {
      calls.RelayReceive(Handle, id, (IntPtr)(bytes + message.Offset), (IntPtr)message.Count);
    }
  }

  /// <summary>
  /// Gives the next message for the player, which is good until the next call, or returns false if there is none. Take
  /// messages on every frame, but only as fast as the connection sends them.
  /// </summary>
  public bool TryTakeMessage(out ArraySegment<byte> message) {
    Bytes native;
    calls.RelayTakeMessage(Handle, id, &native);
    bool hasMessage = outgoing.TryCopy(native, out message);
    GC.KeepAlive(world);
    return hasMessage;
  }

  /// <summary>Unsubscribes the player. Disposing of the world does that too.</summary>
  public void Dispose() {
    if (!isDisposed && !world.Handle.IsClosed) calls.CloseRelay(world.Handle, id);
    isDisposed = true;
  }

  Handle Handle {
    get {
      if (isDisposed) throw new ObjectDisposedException(nameof(StreamRelay));
      return world.Handle;
    }
  }
}

}
