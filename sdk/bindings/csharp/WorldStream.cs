// Watching a server's world over WebSocket or gRPC.
namespace Posecast {
using System;
using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Threading;
using System.Threading.Tasks;
using Posecast.Native;
using static Posecast.Native.Results;

/// <summary>
/// A subscription to a server's world. Frames arrive and are decoded in the background, and a broken connection is
/// resumed. With a ws:// or wss:// address it needs only the player's library. With HOST:PORT it uses gRPC, through
/// posecast_client_c.
/// </summary>
public sealed class WorldStream : WorldView {
  const double LongestWaitSeconds = 86400;
  const int WaitStepMilliseconds = 20;  // A wait checks for its timeout and its cancellation this often.

  readonly WebSocketAddress url;  // These two are null over gRPC.
  readonly WebSocketLink link;

  /// <summary>Subscribes to a world, and returns once the first frame has arrived.</summary>
  public WorldStream(string address, string world, StreamOptions options = null)
      : this(address, world, options ?? new StreamOptions(), CancellationToken.None) {}

  WorldStream(string address, string world, StreamOptions options, CancellationToken cancellation)
      : this(address, WebSocketAddress.Parse(address, world, options.Credentials), world, options, cancellation) {}

  WorldStream(string address, WebSocketAddress url, string world, StreamOptions options, CancellationToken cancellation)
      : base(url != null ? WorldPlayer.Open(world, options) : OpenGrpc(address, world, options),
             url != null ? (ViewCalls) new PlayerCalls() : new StreamCalls()) {
    try {
      if (url != null) {
        this.url = url;
        link = new WebSocketLink(new WorldPlayer(Handle), url, options.ConfigureWebSocket);
        WaitUntil(() => GetStatistics().Frames > 0, double.PositiveInfinity, cancellation);
      }
      cancellation.ThrowIfCancellationRequested();
    } catch {
      Dispose();
      throw;
    }
  }

  // The link's thread would otherwise keep a stream open that nobody has disposed of.
  ~WorldStream() { link?.Stop(); }

  /// <summary>
  /// Subscribes as the constructor does, but on another thread. Do not change `options` until the task has finished.
  /// Over gRPC, a cancellation takes effect only once the attempt has ended.
  /// </summary>
  public static Task<WorldStream> ConnectAsync(string address, string world, StreamOptions options = null,
                                               CancellationToken cancellation = default(CancellationToken)) {
    Func<WorldStream> connect = () => new WorldStream(address, world, options ?? new StreamOptions(), cancellation);
    return Task.Factory.StartNew(connect, cancellation, TaskCreationOptions.LongRunning, TaskScheduler.Default);
  }

  /// <summary>
  /// Blocks until the frame of `tick` or a later one has arrived, and shows the newest frame without interpolating.
  /// Tools and clients of stepped worlds call this instead of `Advance`.
  /// </summary>
  public void WaitForTick(ulong tick, double timeoutSeconds = 30) {
    if (!(timeoutSeconds >= 0 && timeoutSeconds <= LongestWaitSeconds))
      throw new PosecastException(Code.InvalidArgument, "a time must be from 0 to 86,400 seconds");
    if (link != null) {
      WaitUntil(() => TrySkipToTick(tick), timeoutSeconds, CancellationToken.None);
    } else {
      WaitOverGrpc(tick, timeoutSeconds);
    }
  }

  internal override void UpdateTime() => link?.UpdateTime();
  internal override void SendSoon() => link?.Wake();
  internal override void CheckToken(string token) => url?.CheckToken(token);

  internal override void Disconnect() {
    link?.Stop();
    link?.Join();
    GC.SuppressFinalize(this);
  }

  // Blocks until `isDone` returns true. Throws if the WebSocket's stream ends first, or `seconds` pass.
  void WaitUntil(Func<bool> isDone, double seconds, CancellationToken cancellation) {
    for (Stopwatch clock = Stopwatch.StartNew();; link.WaitForProgress(WaitStepMilliseconds)) {
      // The status is read first, since a last frame may come just before the stream ends.
      bool hasEnded = C.posecast_player_status(Handle) != Code.Ok;
      if (isDone()) return;
      if (hasEnded) Check();
      cancellation.ThrowIfCancellationRequested();
      if (clock.Elapsed.TotalSeconds >= seconds)
        throw new PosecastException(Code.DeadlineExceeded, $"no frame came from {url.Uri} in time");
    }
  }

  // These two are never inlined, because Mono loads a library as soon as it compiles a method that calls it.
  [MethodImpl(MethodImplOptions.NoInlining)]
  unsafe void WaitOverGrpc(ulong tick, double timeoutSeconds) {
    Scene* scene;
    CheckClient(C.posecast_stream_wait(Handle, tick, timeoutSeconds, &scene));
    TakeScene(scene);
  }

  [MethodImpl(MethodImplOptions.NoInlining)]
  static unsafe Handle OpenGrpc(string address, string world, StreamOptions options) {
    using (var arena = new Arena()) {
      var native = new Native.StreamOptions { Size = sizeof(Native.StreamOptions),
                                              Axes = options.Axes,
                                              Encoding = (int)options.Encoding,
                                              SendRate = options.SendRate,
                                              Name = arena.Add(options.Name),
                                              Interest = Arguments.Write(options.Interest, arena),
                                              Credentials = Arguments.Write(options.Credentials, arena),
                                              Playback = Arguments.WritePlayback(options, arena),
                                              ClipCache = arena.Add(options.ClipCache) };
      IntPtr stream;
      try {
        CheckClient(C.posecast_stream_open(arena.Add(address), arena.Add(world), &native, &stream));
      } catch (DllNotFoundException missing) {
        string advice = $"'{address}' is an address for gRPC, which needs posecast_client_c. Is ws://HOST:PORT meant?";
        throw new DllNotFoundException(advice, missing);
      }
      return new Handle(stream, C.posecast_stream_close);
    }
  }
}

}
