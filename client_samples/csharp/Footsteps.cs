// Gives a character a pistol, and then reads its events and its pose as a Unity client would.
//
//   mcs -unsafe -r:System.Runtime.Serialization -out:build/Footsteps.exe \
//     client_samples/csharp/Footsteps.cs sdk/bindings/csharp/*.cs
//   LD_LIBRARY_PATH=build/lib mono build/Footsteps.exe [ADDRESS]
using System;
using Posecast;

// The payload of the mannequin's "step" cue.
class Footstep {
  public string Side { get; set; }
}

static class Footsteps {
  static int Main(string[] arguments) {
    string flag = Array.Find(arguments, argument => argument.StartsWith("-", StringComparison.Ordinal));
    if (flag != null) {
      bool wantsHelp = flag == "--help" || flag == "-h";
      (wantsHelp ? Console.Out : Console.Error).WriteLine("usage: Footsteps.exe [ADDRESS]");
      return wantsHelp ? 0 : 2;
    }
    Run(arguments.Length > 0 ? arguments[0] : "127.0.0.1:7420");
    return 0;
  }

  static void Run(string address) {
    using (var world = new RemoteWorld(address, "csharp", Axes.Unity)) {
      world.Create(stepped: true);
      Character hero = world.Spawn("mannequin");
      hero.SetFloat("forward", 2.5);
      hero.Attach("held", "pistol");
      world.Step();

      using (var view = new WorldStream(address, "csharp", new StreamOptions { Axes = Axes.Unity })) {
        view.Handlers.OnCue<Footstep>("step", (cue, step) => Console.WriteLine($"a step on the {step.Side}"));
        view.Handlers.OnWindow("reloading",
                               _ => Console.WriteLine("it reloads"),
                               _ => Console.WriteLine("it is done"));

        var pose = new CharacterPose();
        hero.SetTrigger("reload");
        while (world.Tick < 90) {
          world.Step();
          view.WaitForTick(world.Tick);  // A renderer would call Advance with its frame time.
          view.GetPose(hero.Id, pose);
        }
        int head = view.GetRig(hero.Id).FindJoint("head");
        Console.WriteLine($"its head is {(int)(100 * pose.JointMatrices[16 * head + 13])} cm up");
      }
      world.Delete();
    }
  }
}
