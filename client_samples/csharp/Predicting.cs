// A game server and a client in one program. The client watches over a WebSocket, and predicts its own character.
//
//   build/bin/posecast serve build/share/posecast/demo --websocket 127.0.0.1:7422
//   mcs -unsafe -r:System.Runtime.Serialization -out:build/Predicting.exe \
//     client_samples/csharp/Predicting.cs sdk/bindings/csharp/*.cs
//   LD_LIBRARY_PATH=build/lib mono build/Predicting.exe [ADDRESS [URL]]
using System;
using System.Diagnostics;
using System.Threading;
using Posecast;

static class Predicting {
  static int Main(string[] arguments) {
    string flag = Array.Find(arguments, argument => argument.StartsWith("-", StringComparison.Ordinal));
    if (flag != null) {
      bool wantsHelp = flag == "--help" || flag == "-h";
      (wantsHelp ? Console.Out : Console.Error).WriteLine("usage: Predicting.exe [ADDRESS [URL]]");
      return wantsHelp ? 0 : 2;
    }
    Run(arguments.Length > 0 ? arguments[0] : "127.0.0.1:7420",
        arguments.Length > 1 ? arguments[1] : "ws://127.0.0.1:7422");
    return 0;
  }

  // The client and the game server must turn the player's buttons into the same commands.
  static void Apply(Character input, bool rolls) {
    input.SetFloat("forward", 2);
    if (rolls) input.SetTrigger("roll");
  }

  static void Run(string address, string url) {
    using (var world = new RemoteWorld(address, "predicting")) {
      world.Create();
      Character hero = world.Spawn("mannequin");
      world.SetView("ann", new ViewRule { Owned = new[] { hero.Id } });

      using (var view = new WorldStream(url, "predicting", new StreamOptions { Name = "ann" })) {
        view.Handlers.OnCue("invulnerable", cue => {
          Console.WriteLine($"it is invulnerable from tick {cue.Tick}, while others are at {view.Moment.FromTick}");
        });
        view.Predict();
        Stopwatch clock = Stopwatch.StartNew();
        for (int predictedFrames = 0; predictedFrames < 90; Thread.Sleep(16)) {
          if (view.Characters.Count > 0 && view.Characters[0].IsPredicted) {
            bool rolls = ++predictedFrames == 20;
            Apply(view.BeginInput(hero.Id), rolls);
            ulong tick = view.EndInput();

            // A real game sends the tick and the buttons to its server, which does this.
            Apply(hero.BeginInput(tick), rolls);
            world.Flush();
          }
          double seconds = clock.Elapsed.TotalSeconds;
          clock.Restart();
          view.Advance(seconds);
          view.Check();
        }
        Console.WriteLine($"it took {view.GetPredictionStatus(hero.Id).Corrections} corrections");
      }
      world.Delete();
    }
  }
}
