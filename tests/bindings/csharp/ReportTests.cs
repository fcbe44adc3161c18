// Tests ticks and their reports. The probe's march has a cue at 0.25 s, and a window from 0.35 to 0.55 s.
using System;
using System.Collections.Generic;
using System.Linq;
using Posecast;
using static Checks;

static class ReportTests {
  public static void CuesWindowsAndRootMotionAreReported(Authority world, Character hero) {
    List<string> heard = Listen(world.Handlers);
    hero.Play("march");
    Step(world, 6);
    Same(string.Join(" ", heard), "4:3.5é 5:[ 7:]");
    Near(world.Movements[0].RootMotion.Position.Z, 0.2);
    Near(world.Movements[0].Placement.Position.Z, 1.2);
  }

  public static void AWindowEndsAfterADespawnThoughAHandlerThrows(Authority world, Character hero) {
    world.Handlers.OnWindow("guard", null, end => { throw new FormatException(); });
    List<string> heard = Listen(world.Handlers);
    hero.Play("march");
    Step(world, 4);
    hero.SetFloat("speed", 1);
    hero.Despawn();
    Throws<FormatException>(world.Step);
    Same(string.Join(" ", heard), "4:3.5é 5:[ 6:]");
  }

  public static void AHitNamesAParentAndALostPropIsAFailure(Authority world, Character hero) {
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

  public static void StateChangesAndOpenWindowsAreReported(Authority world, Character hero) {
    hero.Play("march");
    world.Step();
    Same(world.StateChanges.Single(),
         new StateChange { Character = hero.Id, Machine = "main", From = "stand", To = "march" });
    Step(world, 2);
    CharacterEvent beat = world.Events.Single();
    Same($"{beat.Name} {beat.Kind} {beat.Phase} {beat.Source}", "beat Cue Point march");
    Near(beat.Fraction, 0.5);
    world.Step();
    CharacterState state = world.GetCharacter(hero.Id);
    Same($"{state.Windows.Single().Name} {state.Machines["main"].State} {state.Clip}", "guard march march");
    Near(state.Windows[0].Progress, 0.25);
    Near(state.Machines["main"].Seconds, 0.4);
  }

  public static void ASplitStepTakesCorrections(Authority world, Character hero) {
    Throws<InvalidOperationException>(() => world.Correct(hero.Id, At(4, 0, 0)));
    hero.Play("march");
    world.BeginStep();
    Near(world.Movements[0].Placement.Position.Z, 0.2);
    Refused(Code.FailedPrecondition, world.Step);
    world.Correct(hero.Id, At(4, 0, 0));
    world.Correct(99, At(4, 0, 0));
    world.EndStep();
    Same($"{world.Tick} {world.Failures.Single().Character} {world.Failures[0].Code}", "2 99 NotFound");
    Same(world.StateChanges.Count, 1);
    world.Step();
    Near(world.Movements[0].Placement.Position, 4, 0, 0.2);
    Throws<InvalidOperationException>(() => world.Correct(hero.Id, At(4, 0, 0)));
  }

  public static void ARollbackRetractsEventsAndStrikes(Authority world, Character hero) {
    // The badge is at (1, 2, 3.7) when the window opens, which is inside the victim's ball.
    Character victim = world.Spawn("probe", At(1, 1, 3.9));
    string sockets = @"""from_socket"": ""badge"", ""to_socket"": ""badge""";
    hero.Send(@"{""wield"": {""name"": ""pin"", ""window"": ""guard"", " + sockets + "}}");
    world.Step();
    byte[] snapshot = world.SaveSnapshot();
    ulong hash = world.Hash(), tick;
    List<string> heard = Listen(world.Handlers);
    hero.Play("march");
    Step(world, 3);
    world.BeginStep();
    Same(world.Strikes.Count, 0);
    world.EndStep();
    Same($"{world.Strikes.Single().Character} {world.Strikes[0].Weapon}", $"{victim.Id} pin");
    Near(world.Strikes[0].Fraction, 0.5);
    Same(world.Hash() == hash, false);

    world.LoadSnapshot(snapshot);
    Same(world.Hash(0, out tick), hash);
    Same(tick, 2UL);
    Step(world, 3);
    Same(world.Retracted.Single().Name, "beat");
    world.Step();
    Same(world.RetractedStrikes.Single().Character, victim.Id);
    Same(string.Join(" ", heard), "5:3.5é 6:[ 5:undone 6:]");
  }

  public static void AConfirmedEventIsNotRetracted(Authority world, Character hero) {
    byte[] snapshot = world.SaveSnapshot();
    List<string> heard = Listen(world.Handlers);
    hero.Play("march");
    Step(world, 3);
    world.Confirm(4);
    world.LoadSnapshot(snapshot);
    Step(world, 3);
    Same(string.Join(" ", heard), "4:3.5é");
    Throws<PosecastException>(() => world.LoadSnapshot(new byte[] { 1, 2, 3 }));
  }
}
