// Tests what a game server tells a world. The probe marches at 2 m/s, and its world ticks 10 times a second.
using System;
using System.Linq;
using Posecast;
using static Checks;

static class CommandTests {
  public static void ParametersAndSlotsApplyOnTheNextTick(Authority world, Character hero) {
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

  public static void ACharacterCanBeInNoGroupAndTurnWhereItStands(Authority world, Character hero) {
    world.Spawn("probe", new Placement { Position = new Vector(5, 0, 0) }, groups: 0);
    hero.Place(new Placement { Position = new Vector(1, 0, 2) });
    hero.SetRotation(new Rotation { Y = 1 });
    world.Step();
    Near(world.Movements[0].Placement.Position.Z, 2);
    Near(world.Movements[0].Placement.Rotation.Y, 1);
    Same(world.Overlap(new Vector(), 9).Length, 1);
    Same(world.Overlap(new Vector(), 9, groups: 0).Length, 0);
  }

  public static void BadArgumentsAreExceptions(Authority world, Character hero) {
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

  public static void AWorldRefusesBadOptions() {
    Throws<PosecastException>(() => new World(null));
    Throws<PosecastException>(() => new World(TestServer.Assets, axes: (Axes)9));
    Refused(Code.InvalidArgument,
            () => new World(TestServer.Assets, tiers: new[] { new Tier { Error = 0.001 }, new Tier { Error = -1 } }));
    new World(TestServer.Assets, tiers: new[] {
      new Tier { Error = 0.001 }, new Tier { Error = 0.01, Every = 2 }
    }).Dispose();
  }

  public static void ACommandWaitsForItsTick(Authority world, Character hero) {
    hero.At(4).Teleport(At(5, 0, 0));
    Step(world, 2);
    Near(world.Movements[0].Placement.Position.X, 0);
    world.Step();
    Near(world.Movements[0].Placement.Position.X, 5);

    // A command for a tick that has passed is refused, but a late input applies on the next tick.
    hero.At(2).Teleport(At(6, 0, 0));
    Throws<PosecastException>(world.Flush);
    hero.BeginInput(2).Teleport(At(7, 0, 0));
    world.Step();
    Near(world.Movements[0].Placement.Position.X, 7);

    // A client gets tick 0 for an input that comes before its prediction has started.
    hero.BeginInput(0).Teleport(At(8, 0, 0));
    world.Step();
    Near(world.Movements[0].Placement.Position.X, 8);
  }

  public static void ASpawnHasItsParametersAndCanIgnoreRootMotion(Authority world, Character hero) {
    Parameter[] first = { Parameter.OfFloat("speed", 1.5),
                          Parameter.OfInt("count", 2),
                          Parameter.OfBool("on", true),
                          Parameter.OfId("mood", "calm"),
                          Parameter.OfVector("wind", new Vector(1, 2, 3)),
                          Parameter.OfTarget("aim", new Vector(4, 5, 6)) };
    Character other = world.Spawn("probe", gameId: 9, parameters: first, appliesRootMotion: false);
    other.Play("march");
    Step(world, 2);
    CharacterState state = world.GetCharacter(other.Id);
    foreach (Parameter each in first) Same(state.Parameters[each.Name], each);
    Same($"{state.Graph} {state.GameId} {state.Tick} {state.Rate}", "probe 9 3 1");
    Near(world.Movements[1].RootMotion.Position.Z, 0.2);
    Near(state.Placement.Position.Z, 0);
    Throws<ArgumentException>(() => world.Spawn("probe", parameters: new Parameter[1]));
  }

  public static void ABlackboardDrivesThoseThatAreBoundToIt(Authority world, Character hero) {
    world.WriteBlackboard("weather", Parameter.OfFloat("speed", 3), Parameter.OfId("mood", "wet"));
    Character other = world.Spawn("probe", blackboards: new[] { "weather" });
    hero.Bind("weather");
    world.Step();
    Same(string.Join(" ", world.ReadBlackboard("weather").Select(each => each.Name)), "mood speed");
    Same(world.GetCharacter(hero.Id).Parameters["mood"].Text, "wet");
    Same(world.GetCharacter(other.Id).Blackboards.Single(), "weather");

    hero.Unbind("weather");
    world.Step();
    world.WriteBlackboard("weather", Parameter.OfFloat("speed", 4));
    world.Step();
    Near(world.GetCharacter(hero.Id).Parameters["speed"].Number, 3);
    Near(world.GetCharacter(other.Id).Parameters["speed"].Number, 4);
    world.DeleteBlackboard("weather");
    world.Step();
    Refused(Code.NotFound, () => world.ReadBlackboard("weather"));
  }

  public static void ARagdollLandsOnAnObstacle(Authority world, Character hero) {
    var box = new Obstacle { Name = "box", Placement = At(0, 1, 0), HalfExtents = new Vector(4, 1, 4) };
    var shelf = new Obstacle { Name = "shelf", Placement = At(20, 1, 0), Indices = new[] { 0, 1, 2 },
                               Vertices = new float[] { -9, 0, -5, 0, 0, 9, 9, 0, -5 } };
    world.SetObstacles(box, shelf);
    hero.Teleport(At(0, 2.1, 0));
    Character other = world.Spawn("probe", At(20, 1.1, 0));
    world.Step();
    hero.Send(@"{""start_ragdoll"": {}}");
    other.Send(@"{""start_ragdoll"": {}}");
    Step(world, 25);
    Same(world.GetCharacter(hero.Id).IsLimp, true);
    Near(world.Movements[0].Placement.Position.Y, 2, 0.2);
    Near(world.Movements[1].Placement.Position.Y, 1, 0.2);

    world.RemoveObstacles("box");
    Step(world, 25);
    Near(world.Movements[0].Placement.Position.Y, 0, 0.2);
    Throws<ArgumentException>(() => world.SetObstacles(new Obstacle { Name = "torn", Vertices = new float[4] }));
  }

  public static void TheGroundCanBeLoweredOrLeftOut() {
    Func < double ?, double > fall = ground => {
      using (var world = new World(TestServer.Assets, 10, ground: ground)) {
        Character hero = world.Spawn("probe");
        world.Step();
        hero.Send(@"{""start_ragdoll"": {}}");
        Step(world, 25);
        return world.Movements[0].Placement.Position.Y;
      }
    };
    Near(fall(-1), -1, 0.2);
    Same(fall(null) < -10, true);
  }

  public static void AGraphCanBeAddedAndListed(Authority world, Character hero) {
    Same(world.AddGraph("added", @"{""rig"": ""probe.rig.json"", ""pose"": ""march""}").Length, 0);
    world.Spawn("added");
    Step(world, 2);
    Near(world.Movements[1].RootMotion.Position.Z, 0.2);
    GraphInfo probe = world.GetGraphs().Single(graph => graph.Name == "probe");
    Same($"{probe.Slots.Single()} {probe.Layers.Single()} {probe.Variations.Length}", "held top 0");
    Same(probe.Parameters.Single(each => each.Name == "go").Type, ParameterType.Trigger);
    Throws<PosecastException>(() => world.AddGraph("broken", "{"));
  }
}
