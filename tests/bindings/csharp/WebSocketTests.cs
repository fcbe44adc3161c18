// Tests the connection that a WorldStream makes with .NET's own WebSocket.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Net;
using System.Net.Sockets;
using System.Threading;
using System.Threading.Tasks;
using Posecast;
using static Checks;

static class WebSocketTests {
  // The body of a child process, which follows a world and then prints the files that it has mapped.
  internal static int ListLibrariesOfAClient(string url, string world) {
    using (var view = new WorldStream(url, world)) {
      Until(() => {
        view.WaitForTick(1);
        return view.Characters.Count > 0;
      });
      view.GetPose(view.Characters[0].Id, new CharacterPose());
      view.Predict();
      Console.Write(File.ReadAllText("/proc/self/maps"));
    }
    return 0;
  }

  // Runs that child on this process's runtime.
  internal static string LibrariesOfAClient(string world) {
    string runtime = Process.GetCurrentProcess().MainModule.FileName;
    return TestServer.Output(runtime, $"\"{typeof(Runner).Assembly.Location}\" --watch {Runner.Server.Url} {world}");
  }

  public static void AClientLoadsOnlyThePlayer() {
    string name;
    using (RemoteWorld world = Runner.NewRemoteWorld(out name)) {
      world.Spawn("probe");
      world.Step();
      string maps = LibrariesOfAClient(name);
      Has(maps, "libposecast_player");
      foreach (string other in new[] { "libgrpc", "libposecast_client", "libposecast_world" })
        Same(maps.Contains(other), false);
    }
  }

  public static void AStreamResumesWithEachEventOnce() {
    using (var game = new Watcher(Transport.WebSocket)) {
      List<string> heard = Listen(game.View.Handlers);
      game.Hero.Play("march");
      game.Step(3);
      game.View.Reconnect();
      Step(game.World, 2);
      Until(() => game.View.GetStatistics().Reconnections == 1);
      game.Step();
      Same(string.Join(" ", heard), "4:3.5é 5:[ 7:]");
    }
  }

  public static void AStreamOutlivesItsServerOrGivesUpAsItIsTold() {
    using (var first = new TestServer()) using (RemoteWorld world = Start(first)) {
      using (var patient = new WorldStream(first.Url, "arena")) using (
          var hasty = new WorldStream(first.Url, "arena", new StreamOptions { ReconnectSeconds = 0 })) {
        patient.WaitForTick(1);
        first.Dispose();
        Until(() => HasEnded(hasty) && !patient.GetStatistics().IsConnected);
        Refused(Code.Unavailable, () => hasty.WaitForTick(2));
        patient.Advance(0.01);
        Same(patient.Characters.Count, 1);

        using (var second = new TestServer(webSocketPort: first.WebSocketPort)) using (Start(second)) {
          Until(() => {
            patient.Advance(0.01);
            return patient.IsNewWorld;
          });
          Same(patient.GetStatistics().IsConnected, true);
        }
      }
    }
  }

  public static void AStreamThatIsDisposedOfOrForgottenEndsItsSubscription() {
    using (var server = new TestServer()) using (Start(server)) {
      Func<bool> isWatched = () => TestServer.Run($"status {server.Address} --json").Contains("\"ann\"");
      var options = new StreamOptions { Name = "ann" };
      var view = new WorldStream(server.Url, "arena", options);
      Until(isWatched);
      view.Dispose();
      Until(() => !isWatched());

      // Mono scans stacks conservatively, so the stream is made on a thread that then ends.
      var forgetful = new Thread(() => new WorldStream(server.Url, "arena", options));
      forgetful.Start();
      forgetful.Join();
      Until(() => {
        GC.Collect();
        return !isWatched();
      });
    }
  }

  public static void AMessageCanBeLargerThanTheFirstBuffer() {
    using (var game = new Watcher(Transport.WebSocket, new StreamOptions { Encoding = StreamEncoding.Plain })) {
      for (int i = 0; i < 200; ++i) game.World.Spawn("probe");
      game.Step();
      Same(game.View.Characters.Count, 201);
      Same(game.View.GetStatistics().Bytes > 65536, true);
    }
  }

  public static void ConnectingAsynchronouslyReturnsAtOnceAndCanBeCancelled() {
    // This listener takes the connection, and never answers.
    var silent = new TcpListener(IPAddress.Loopback, 0);
    silent.Start();
    var cancellation = new CancellationTokenSource();
    Task<WorldStream> hanging =
        WorldStream.ConnectAsync($"ws://{silent.LocalEndpoint}", "arena", null, cancellation.Token);
    using (Socket accepted = silent.AcceptSocket()) {
      var request = new StreamReader(new NetworkStream(accepted) { ReadTimeout = 30000 });
      Same(request.ReadLine(), "GET /worlds/arena HTTP/1.1");
      Same(hanging.IsCompleted, false);
      cancellation.Cancel();
      Until(() => hanging.IsCanceled);
    }
    silent.Stop();

    string name;
    using (RemoteWorld world = Runner.NewRemoteWorld(out name)) {
      world.Spawn("probe");
      world.Step();
      foreach (string address in new[] { Runner.Server.Address, Runner.Server.Url,
                                         $"{Runner.Server.Url}/worlds/{name}" }) {
        using (WorldStream view = WorldStream.ConnectAsync(address, name).Result) {
          view.Advance(0);
          Same(string.Concat(view.Entered), "1");
        }
      }
    }
  }

  public static void AFailureToSubscribeSaysWhy() {
    string url = Runner.Server.Url;
    Has(Refused(Code.NotFound, () => new WorldStream(url, "nowhere")), "nowhere");
    Has(Refused(Code.Unavailable, () => new WorldStream("ws://" + Runner.Server.Address, "arena")),
        Runner.Server.Address);
    Refused(Code.Unavailable, () => new WorldStream(url.Replace("ws:", "wss:"), "arena"));
    Same(Refused(Code.InvalidArgument, () => new WorldStream(url + "/?token=secret", "arena")).Contains("secret"),
         false);
    Refused(Code.InvalidArgument, () => new WorldStream("ws://", "arena"));
    Refused(Code.InvalidArgument, () => new WorldStream(url, null));
    Has(Refused(Code.InvalidArgument, () => new WorldStream(url, "arena", With(new Credentials { Tls = true }))),
        "wss://");
    Has(Refused(Code.InvalidArgument, () => new WorldStream(url, "arena", With(new Credentials { CaFile = "ca.crt" }))),
        "ConfigureWebSocket");
  }

  public static void ATokenGoesUnencryptedOnlyToLoopbackUnlessItMay() {
    // No socket is opened, since the hook stops each attempt that the check has let through.
    Action<Code, string, Credentials> attempt = (code, start, credentials) => {
      StreamOptions options = With(credentials);
      options.ConfigureWebSocket = socket => { throw new IOException("stopped by the test"); };
      string message = Refused(code, () => new WorldStream($"{start}:{Runner.Server.WebSocketPort}", "arena", options));
      Has(message, code == Code.Unavailable ? "stopped by the test" : "unencrypted");
    };
    attempt(Code.FailedPrecondition, "ws://0.0.0.0", new Credentials { Token = "a.b.c" });
    attempt(Code.Unavailable, "ws://0.0.0.0", new Credentials { Token = "a.b.c", Insecure = true });
    attempt(Code.Unavailable, "ws://0.0.0.0", new Credentials());
    attempt(Code.Unavailable, "wss://0.0.0.0", new Credentials { Token = "a.b.c" });
    attempt(Code.Unavailable, "ws://localhost", new Credentials { Token = "a.b.c" });
  }

  public static void AServerTakesAGoodTokenAndEndsOnABadRenewal() {
    string key = Path.Combine(TestServer.Assets, "token.secret");
    File.WriteAllText(key, Guid.NewGuid().ToString());
    string mint = $"token --key \"{key}\" --world arena --subject ann --role ";
    using (var server = new TestServer($"--token-key \"{key}\"")) using (
        Start(server, new Credentials { Token = TestServer.Run(mint + "controller") })) {
      Refused(Code.Unauthenticated, () => new WorldStream(server.Url, "arena"));
      using (var view = new WorldStream(server.Url, "arena",
                                        With(new Credentials { Token = TestServer.Run(mint + "viewer") }))) {
        view.WaitForTick(1);
        view.SetToken("a.b.c");
        Refused(Code.Unauthenticated, () => view.WaitForTick(2));
      }
    }
  }

  static StreamOptions With(Credentials credentials) => new StreamOptions { Credentials = credentials };

  // Creates the world "arena", with one character.
  internal static RemoteWorld Start(TestServer server, Credentials credentials = null) {
    var world = new RemoteWorld(server.Address, "arena", credentials: credentials);
    world.Create(stepped: true);
    world.Spawn("probe");
    world.Step();
    return world;
  }
}
