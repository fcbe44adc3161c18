// A world and a client that watches it, over any of the ways that C# has.
using System;
using Posecast;

enum Transport { Grpc, WebSocket, RemoteRelay, LocalRelay, DatagramRelay }

// The world is stepped, at 10 ticks a second. It has one character, and has run one tick. The client is called "ann".
sealed class Watcher : IDisposable {
  readonly StreamRelay relay;

  public Watcher(Transport transport, StreamOptions options = null, string graph = "probe") {
    string name = "local";
    if (transport == Transport.LocalRelay) {
      World = new World(TestServer.Assets, 10, exposedParameters: new[] { "speed", "mood" },
                        exposedCurves: new[] { "glow" });
    } else {
      World = Runner.NewRemoteWorld(out name);
    }
    Hero = World.Spawn(graph, gameId: 77);
    World.Step();

    options = options ?? new StreamOptions();
    options.Name = "ann";
    if (transport == Transport.Grpc || transport == Transport.WebSocket) {
      View = new WorldStream(transport == Transport.Grpc ? Runner.Server.Address : Runner.Server.Url, name, options);
    } else {
      relay = World.OpenRelay("ann", datagrams: transport == Transport.DatagramRelay);
      View = new WorldPlayer(name, options, datagrams: transport == Transport.DatagramRelay);
      Checks.Same(((WorldPlayer)View).Poll(), ConnectionAction.Connect);
    }
    CatchUp();
  }

  public Authority World { get; }
  public Character Hero { get; }
  public WorldView View { get; }

  // Steps the world, and shows each tick in the view.
  public void Step(int ticks = 1) {
    for (int tick = 0; tick < ticks; ++tick) {
      World.Step();
      CatchUp();
    }
  }

  // Passes the messages of a relay both ways until `isDone`.
  public void Until(Func<bool> isDone) {
    Checks.Until(() => {
      var player = View as WorldPlayer;
      ArraySegment<byte> message;
      player?.Poll();
      while (player != null && player.TryTakeMessage(out message)) relay.Receive(Padded(message));
      while (player != null && relay.TryTakeMessage(out message)) player.Receive(Padded(message));
      return isDone();
    });
  }

  public void Dispose() {
    View.Dispose();
    relay?.Dispose();
    World.Dispose();
  }

  void CatchUp() {
    if (relay == null) {
      ((WorldStream)View).WaitForTick(World.Tick);
    } else {
      Until(() => ((WorldPlayer)View).SkipToTick(World.Tick));
    }
  }

  // Returns a copy in the middle of a larger array, as a message is within a game's own packet.
  public static ArraySegment<byte> Padded(ArraySegment<byte> message) {
    var packet = new byte[message.Count + 6];
    Array.Copy(message.Array, message.Offset, packet, 3, message.Count);
    return new ArraySegment<byte>(packet, 3, message.Count);
  }
}
