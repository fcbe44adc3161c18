// Tests prediction against a real server on its own clock, and through a relay with a simulated clock and latency.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using Posecast;
using static Checks;

static class PredictionTests {
  public static void AnInputShowsAtOnceAndReachesARealServer() {
    foreach (string address in new[] { Runner.Server.Url, Runner.Server.Address }) {
      string name;
      using (RemoteWorld world = Runner.NewRemoteWorld(out name, stepped: false)) {
        Character hero = world.Spawn("probe");
        world.SetView("ann", new ViewRule { Owned = new[] { hero.Id } });
        using (var view = new WorldStream(address, name, new StreamOptions { Name = "ann" })) {
          // The extra lead keeps the input in time on a busy machine.
          view.Predict(extraLatencySeconds: 1);
          Stopwatch clock = Stopwatch.StartNew();
          Action<Func<bool>> playUntil = isDone => Until(() => {
            double seconds = clock.Elapsed.TotalSeconds;
            clock.Restart();
            view.Advance(seconds);
            return isDone();
          });
          playUntil(() => view.Characters.Any(each => each.IsPredicted) &&
                          view.GetPredictionStatus(hero.Id).LeadSeconds > 0.9);

          List<string> heard = Listen(view.Handlers);
          view.BeginInput(hero.Id).Play("march");
          ulong tick = view.EndInput();
          view.Advance(0.001);
          Same(view.Characters[0].Placement.Position.Z > 0, true);
          Same(hero.GetState(), "stand");
          hero.BeginInput(tick).Play("march");
          world.Flush();

          playUntil(() => view.Moment.FromTick > tick + 6);
          Same(hero.GetState(), "march");
          Same(string.Join(" ", heard.Take(4)), $"{tick + 2}:3.5é {tick + 3}:[ {tick + 5}:] {tick + 12}:3.5é");
          Same(view.GetPredictionStatus(hero.Id).Corrections, 0UL);
        }
      }
    }
  }

  public static void APredictionHasTheServersHashes() {
    using (var game = new SlowGame()) {
      game.Player.BeginInput(game.Hero.Id).Play("march");
      game.Hero.BeginInput(game.Player.EndInput()).Play("march");
      game.Run(4);
      PredictionStatus status = game.Player.GetPredictionStatus(game.Hero.Id);
      Same(status.IsActive && status.Tick > game.World.Tick, true);
      while (game.World.Tick < status.Tick) game.Run(1);
      Same(game.World.Hash(game.Hero.Id), status.Hash);
      game.Run(20);
      Same(game.Player.GetPredictionStatus(game.Hero.Id).Corrections, 0UL);
    }
  }

  public static void AnEventOfARefusedInputIsRetracted() {
    using (var game = new SlowGame()) {
      List<string> heard = Listen(game.Player.Handlers);
      game.Player.BeginInput(game.Hero.Id).Play("march");
      ulong tick = game.Player.EndInput();
      game.Hero.BeginInput(tick);
      Until(() => {
        game.Run(1);
        return game.Player.Retracted.Any(each => each.Name == "beat");
      });
      game.Run(20);
      Same(string.Join(" ", heard.Where(word => word.Length > 5)), $"{tick + 2}:3.5é {tick + 2}:undone");
      Same(game.Player.Characters[0].State, "stand");
      Same(game.Player.GetPredictionStatus(game.Hero.Id).Corrections > 0, true);
    }
  }

  public static void ABadInputRunsNothingAndAGoodOneMakesNoGarbage() {
    using (var game = new SlowGame()) {
      Character input = game.Player.BeginInput(game.Hero.Id);
      input.Play("march");
      input.SetFloat("sped", 1);
      Has(Throws<PosecastException>(() => game.Player.EndInput()).Message, "sped");
      Throws<InvalidOperationException>(input.Despawn);
      game.Player.BeginInput(game.Hero.Id).Play("march");  // This one is never ended.
      Refused(Code.NotFound, () => game.Player.GetPredictionStatus(99));

      long before = 0;
      for (int frame = 0; frame < 20; ++frame) {
        if (frame == 10) before = GC.GetAllocatedBytesForCurrentThread();
        game.Player.BeginInput(game.Hero.Id).SetFloat("speed", frame);
        game.Player.EndInput();
        game.Player.Advance(0.001);
        game.Player.GetPredictionStatus(game.Hero.Id);
      }
      Same(GC.GetAllocatedBytesForCurrentThread() - before, 0);
      game.Run(2);
      Same(game.Player.Characters[0].State, "stand");
    }
  }

  // A world in this process, and a player who predicts its one character. The server's messages take 0.6 s to arrive.
  sealed class SlowGame : IDisposable {
    public readonly World World = new World(TestServer.Assets, 10);
    public readonly WorldPlayer Player = new WorldPlayer("local");
    public readonly Character Hero;
    readonly StreamRelay relay;
    readonly Queue<List<ArraySegment<byte>>> inFlight = new Queue<List<ArraySegment<byte>>>();

    public SlowGame() {
      Hero = World.Spawn("probe");
      World.SetView("ann", new ViewRule { Owned = new[] { Hero.Id } });
      relay = World.OpenRelay("ann");
      Player.Predict();
      Until(() => {
        Run(1);
        return Player.Characters.Any(each => each.IsPredicted);
      });
      Run(50);
    }

    // Runs the world and the player for so many ticks.
    public void Run(int ticks) {
      for (int tick = 0; tick < ticks; ++tick) {
        ArraySegment<byte> message;
        Player.Poll();
        while (Player.TryTakeMessage(out message)) relay.Receive(message);
        World.Step();
        var sent = new List<ArraySegment<byte>>();
        while (relay.TryTakeMessage(out message)) sent.Add(Watcher.Padded(message));
        inFlight.Enqueue(sent);
        if (inFlight.Count > 6) inFlight.Dequeue().ForEach(Player.Receive);
        Player.Advance(0.1);
      }
    }

    public void Dispose() {
      Player.Dispose();
      World.Dispose();
      relay.Dispose();
    }
  }
}
