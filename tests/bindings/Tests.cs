// `run` gives these a server and its assets.
using System;
using System.Collections.Generic;
using System.Globalization;
using Posecast;

[Serializable]
class Beat {
  public int Loudness = 0;
  public float absent = 0;
  public Vector at = new Vector();
  public string word { get; set; }
}

static class Tests {
  static readonly string Address = Environment.GetEnvironmentVariable("ADDRESS");
  static readonly string Assets = Environment.GetEnvironmentVariable("ASSETS");

  static void Same<T>(T got, T wanted) {
    if (!Equals(got, wanted)) throw new Exception($"got {got}, not {wanted}");
  }

  static void Near(double got, double wanted) => Same(Math.Round(got, 3) + 0.0, wanted);

  static T Throws<T>(Action call)
      where T : Exception {
    try {
      call();
    } catch (T thrown) {
      return thrown;
    }
    throw new Exception($"no {typeof(T).Name} was thrown");
  }

  static void Step(Authority world, int ticks) {
    for (int tick = 0; tick < ticks; ++tick) world.Step();
  }

  static List<string> Listen(Handlers handlers) {
    var heard = new List<string>();
    handlers.OnCue<Beat>("beat",
                         (cue, beat) => heard.Add($"{cue.Tick}:{beat.Loudness + beat.absent + beat.at.Z}{beat.word}"));
    handlers.OnWindow("guard", begin => heard.Add($"{begin.Tick}:["), end => heard.Add($"{end.Tick}:]"));
    return heard;
  }

  static void CuesWindowsAndRootMotionAreReported(Authority world, Character hero) {
    List<string> heard = Listen(world.Handlers);
    hero.Play("march");
    Step(world, 6);
    Same(string.Join(" ", heard), "4:3.5é 5:[ 7:]");
    Near(world.Movements[0].RootMotion.Position.Z, 0.2);
    Near(world.Movements[0].Placement.Position.Z, 1.2);
  }

  static void ACharacterCanBeInNoGroupAndTurnWhereItStands(Authority world, Character hero) {
    world.Spawn("probe", new Placement { Position = new Vector(5, 0, 0) }, groups: 0);
    hero.Place(new Placement { Position = new Vector(1, 0, 2) });
    hero.SetRotation(new Rotation { Y = 1 });
    world.Step();
    Near(world.Movements[0].Placement.Position.Z, 2);
    Near(world.Movements[0].Placement.Rotation.Y, 1);
    Same(world.Overlap(new Vector(), 9).Length, 1);
    Same(world.Overlap(new Vector(), 9, groups: 0).Length, 0);
  }

  static void AHitNamesAParentAndALostPropIsAFailure(Authority world, Character hero) {
    Character rider = world.Spawn("probe");
    rider.Send($@"{{""follow"": {{""parent"": {hero.Id}, ""socket"": ""badge""}}}}");
    hero.Send(
        $@"{{""wield"": {{""name"": ""pin"", ""window"": ""guard"", ""from_socket"": ""badge"",
                                ""to_socket"": ""badge"", ""prop"": {rider.Id}}}}}");
    world.Step();
    Same(world.Overlap(new Vector(1, 3, 3), 0.1)[0].Parent, hero.Id);
    rider.Despawn();
    world.Step();
    Same(world.Failures[0].Code, Code.NotFound);
    Same(world.Failures[0].Message.Contains("'pin'"), true);
  }

  static void ParametersAndSlotsApplyOnTheNextTick(Authority world, Character hero) {
    hero.SetFloat("speed", 1);
    hero.SetInt("count", 2);
    hero.SetBool("on", true);
    hero.SetId("mood", "calm");
    hero.SetTrigger("go");
    hero.ResetTrigger("go");
    hero.Attach("held", "probe_held");
    world.Step();
    Same(hero.GetState(), "stand");
    Same(hero.GetState("held/main"), "holding");
    hero.SetTrigger("go");
    hero.Detach("held");
    world.Step();
    Same(hero.GetState(), "march");
    Same(hero.GetState("held/main"), null);
  }

  static void AWindowEndsAfterADespawnThoughAHandlerThrows(Authority world, Character hero) {
    world.Handlers.OnWindow("guard", null, end => { throw new FormatException(); });
    List<string> heard = Listen(world.Handlers);
    hero.Play("march");
    Step(world, 4);
    hero.SetFloat("speed", 1);
    hero.Despawn();
    Throws<FormatException>(world.Step);
    Same(string.Join(" ", heard), "4:3.5é 5:[ 6:]");
  }

  static void RaysFindWhereItWas(Authority world, Character hero) {
    hero.Teleport(new Placement { Position = new Vector(9, 0, 0) });
    Step(world, 2);
    Hit hit = world.Raycast(new Vector(0, 1, -3), new Vector(0, 0, 1), secondsAgo: 0.2)[0];
    Same(hit.Hitbox, "ball");
    Near(hit.Distance, 2.5);
    Same(world.Overlap(new Vector(9, 2, 0), 0.6).Length, 1);
  }

  static void BadArgumentsAreExceptions(Authority world, Character hero) {
    Same(Throws<PosecastException>(() => world.Spawn("nothing")).Code, Code.NotFound);
    Throws<PosecastException>(() => world.Spawn(null));
    hero.SetFloat("speed", double.NaN);
    Same(Throws<PosecastException>(world.Flush).Code, Code.InvalidArgument);
    world.Step();
    Throws<ArgumentException>(() => hero.SetTrigger("go\0ne"));
    Throws<InvalidOperationException>(() => new Character().SetTrigger("go"));
    world.Dispose();
    Throws<ObjectDisposedException>(world.Step);
    Throws<ObjectDisposedException>(() => hero.SetTrigger("go"));
  }

  static void AClientGetsTheWorldsPoseAndEventsWithNoGarbage() {
    using (var remote = new RemoteWorld(Address, "watched")) using (var twin = new World(Assets, 10, Axes.Unity)) {
      remote.Create(stepped: true, tickRate: 10);
      Character[] heroes = { remote.Spawn("probe"), twin.Spawn("probe") };
      remote.Step();
      twin.Step();
      var view = new WorldStream(Address, "watched", new StreamOptions { Axes = Axes.Unity });
      List<string> heard = Listen(view.Handlers);
      foreach (Character hero in heroes) hero.Play("march");
      Step(remote, 6);
      Step(twin, 6);
      view.WaitForTick(7);
      Same(string.Join(" ", heard), "4:3.5é 5:[ 7:]");
      Same(view.Characters[0].State, "march");

      Pose seen = new Pose(), own = new Pose();
      view.GetPose(heroes[0].Id, seen);
      twin.GetPose(heroes[1].Id, own);
      int hand = 16 * view.GetRig(heroes[0].Id).FindJoint("hand_r") + 12;
      Same(seen.JointMatrices[hand] > 0.1, true);
      for (int axis = 0; axis < 3; ++axis)
        Same(Math.Abs(seen.JointMatrices[hand + axis] - own.JointMatrices[hand + axis]) < 0.001, true);

      Action frame = () => {
        view.Advance(0.001);
        view.GetPose(view.Characters[0].Id, seen);
        heroes[1].SetFloat("speed", 1);
        twin.Step();
        twin.GetPose(heroes[1].Id, own);
      };
      for (int i = 0; i < 100; ++i) frame();
      long before = GC.GetAllocatedBytesForCurrentThread();
      for (int i = 0; i < 100; ++i) frame();
      Same(GC.GetAllocatedBytesForCurrentThread() - before, 0);

      Throws<ArgumentNullException>(() => view.GetPose(1, null));
      Same(Throws<PosecastException>(() => view.GetPose(99, seen)).Code, Code.NotFound);
      view.Dispose();
      Throws<ObjectDisposedException>(() => view.Advance(0));
    }
  }

  static void AnyQueryCanBeAskedByName(Authority world, Character hero) {
    hero.Send("{\"place\": {\"position\": [1, 2, 3]}}");
    world.Step();
    Same(world.Query("GetCharacter", "{\"character\": 1}").Contains("\"position\":[1.0,2.0,3.0]"), true);
    Same(Throws<PosecastException>(() => world.Query("Dance")).Code, Code.NotFound);
  }

  static void Main() {
    CultureInfo.CurrentCulture = CultureInfo.InvariantCulture;
    Action<Authority, Character>[] tests = { CuesWindowsAndRootMotionAreReported,
                                             ParametersAndSlotsApplyOnTheNextTick,
                                             AWindowEndsAfterADespawnThoughAHandlerThrows,
                                             RaysFindWhereItWas,
                                             BadArgumentsAreExceptions,
                                             ACharacterCanBeInNoGroupAndTurnWhereItStands,
                                             AHitNamesAParentAndALostPropIsAFailure,
                                             AnyQueryCanBeAskedByName };
    foreach (var test in tests) {
      var remote = new RemoteWorld(Address, test.Method.Name);
      remote.Create(stepped: true, tickRate: 10);
      foreach (Authority world in new Authority[] { new World(Assets, 10), remote }) {
        using (world) {
          Character hero = world.Spawn("probe");
          world.Step();
          test(world, hero);
        }
      }
    }
    AClientGetsTheWorldsPoseAndEventsWithNoGarbage();
    Throws<PosecastException>(() => new World(null));
    Throws<PosecastException>(() => new World(Assets, axes: (Axes)9));
  }
}
