// Tests the calls that every kind of client shares, over each transport.
using System;
using System.Collections.Generic;
using System.Linq;
using Posecast;
using static Checks;

static class ViewTests {
  public static void AClientGetsTheWorldsPoseAndEvents(Transport transport) {
    foreach (StreamEncoding encoding in Enum.GetValues(typeof(StreamEncoding))) {
      using (var game = new Watcher(transport, new StreamOptions { Axes = Axes.Unity, Encoding = encoding })) {
        List<string> heard = Listen(game.View.Handlers);
        game.Hero.Play("march");
        game.Step(4);
        Same(game.View.Events.Single().Phase, Phase.Begin);
        game.Step();
        Same(game.View.Windows.Single().Begin.Name, "guard");
        game.Step();
        Same(string.Join(" ", heard), "4:3.5é 5:[ 7:]");
        Same(game.View.Windows.Count, 0);
        SeenCharacter seen = game.View.Characters.Single();
        Same($"{seen.State} {seen.GameId} {seen.Moment.ToTick} {seen.IsPredicted}", "march 77 7 False");
        Near(game.View.GetSocket(seen.Id, "badge").Position.X, -1, 0.002);
        Near(game.View.GetSocket(seen.Id, "badge").Position.Z, 4.2, 0.002);

        // Unity's axes mirror X.
        var pose = new CharacterPose();
        game.View.GetPose(seen.Id, pose);
        int hand = 16 * game.View.GetRig(seen.Id).FindJoint("hand_r") + 12;
        Vector own =
            game.World.Locate(new LocateQuery { Character = seen.Id, Joints = new[] { "hand_r" } }).Joints[0].Position;
        Same(pose.JointMatrices[hand] > 0.1, true);
        Near(pose.JointMatrices[hand], -own.X, 0.001);
        Near(pose.JointMatrices[hand + 1], own.Y, 0.001);
        Near(pose.JointMatrices[hand + 2], own.Z - 1.2, 0.001);

        StreamStatistics statistics = game.View.GetStatistics();
        Same($"{statistics.Frames} {statistics.Events} {statistics.IsConnected}", "7 3 True");
        Same(statistics.ClipBytes > 0, encoding == StreamEncoding.Recipes);
      }
    }
  }

  public static void AClientSeesScalePartsAndMorphWeights(Transport transport) {
    using (var game = new Watcher(transport, graph: "probe_wink")) {
      game.Hero.SetFloat("blink", 0.5);
      game.Hero.SetScale(3);
      game.Hero.ShowPart("mannequin", false);
      game.Step();
      var facts = new CharacterFacts();
      game.View.GetFacts(game.Hero.Id, facts);
      Near(facts.Morphs["blink"], 0.5, 0.004);
      Same(facts.HiddenParts.Single(), "mannequin");
      Same(game.View.Characters.Single().Scale, 3.0);
      Same(game.View.GetRig(game.Hero.Id).Morphs.Single(), "blink");
      CharacterState state = game.World.GetCharacter(game.Hero.Id);
      Same($"{state.Rig} {state.Scale} {state.Morphs["blink"]}", "dwarf 3 0.5");

      RigMesh mesh = null;
      game.Until(() => (mesh = game.View.FetchMesh(game.Hero.Id)) != null);
      MorphShape blink = mesh.Parts.SelectMany(part => part.Shapes).First();
      Same(blink.Offsets.All(offset => Math.Abs(offset.Y) > 0 && Math.Abs(offset.Y) < 0.03), true);
      Same(blink.InfluenceAt(0.5f), 0.5f);
    }
  }

  public static void FactsHaveStatesAndExposedValues(Transport transport) {
    using (var game = new Watcher(transport, graph: "cues")) {
      game.Hero.SetFloat("speed", 2.5);
      game.Hero.SetId("mood", "calm");
      game.Step(2);
      var facts = new CharacterFacts();
      game.View.GetFacts(game.Hero.Id, facts);
      Same($"{facts.States["main"]} {facts.Parameters.Count} {facts.Parameters["mood"].Text}", "cast 2 calm");
      Near(facts.Parameters["speed"].Number, 2.5);
      Near(facts.Curves["glow"], 0.75, 0.01);
      Same(facts.BodyGroups["hat"], 2);
    }
  }

  public static void AMeshArrivesWithoutBlocking(Transport transport) {
    using (var game = new Watcher(transport)) {
      RigMesh mesh = game.View.FetchMesh(game.Hero.Id);
      Same(mesh, null);
      game.Until(() => (mesh = game.View.FetchMesh(game.Hero.Id)) != null);
      Near(mesh.Parts.SelectMany(part => part.Vertices).Max(vertex => vertex.Y), 1.8, 0.1);
    }
  }

  public static void ASkeletonOfAnotherOrderAndUnitIsPosed(Transport transport) {
    using (var game = new Watcher(transport)) {
      // The engine lists the joints backwards, in centimetres under a scaled armature, and has one of its own.
      Rig rig = game.View.GetRig(game.Hero.Id);
      Same(rig.Name, "probe");
      int last = rig.Joints.Length - 1;
      var joints = new RigJoint[last + 2];
      for (int i = 0; i <= last; ++i) {
        RigJoint joint = rig.Joints[i];
        joint.Name = "engine:" + joint.Name;
        if (joint.Parent >= 0) joint.Parent = last - joint.Parent;
        joint.Rest.X *= 100;
        joint.Rest.Y *= 100;
        joint.Rest.Z *= 100;
        joints[last - i] = joint;
      }
      var unit = new JointTransform { RotationW = 1, ScaleX = 1, ScaleY = 1, ScaleZ = 1 };
      joints[last + 1] = new RigJoint { Name = "engine:tassel", Parent = 0, Rest = unit };
      var armature = new JointTransform { RotationW = 1, ScaleX = 0.01f, ScaleY = 0.01f, ScaleZ = 0.01f };
      SkeletonBinding binding = game.View.BindSkeleton(game.Hero.Id, joints, armature);
      Same($"{binding.RigJoints[0]} {binding.Unmatched.Single()} {binding.Misplaced.Length} {binding.Missing.Length}",
           $"{last} {last + 1} 0 0");
      Has(binding.Mismatches, "tassel");

      game.Hero.Attach("held", "probe_held");
      game.Step(3);
      var pose = new CharacterPose();
      var local = new JointTransform[joints.Length];
      game.View.GetPose(game.Hero.Id, pose);
      binding.GetPose(game.Hero.Id, local);
      Same(local.Any(joint => Math.Abs(joint.RotationX) > 0.1), true);
      for (int i = 0; i <= last; ++i) {
        Near(local[last - i].Y, 100 * pose.Local[i].Y, 0.05);
        Near(local[last - i].ScaleY, pose.Local[i].ScaleY);
        Near(local[last - i].RotationX * local[last - i].RotationW, pose.Local[i].RotationX * pose.Local[i].RotationW);
      }
      Refused(Code.InvalidArgument, () => binding.GetPose(game.Hero.Id, new JointTransform[2]));
      binding.Dispose();
      Throws<ObjectDisposedException>(() => binding.GetPose(game.Hero.Id, local));
    }
  }

  public static void InterestsAndViewRulesChooseWhoIsSeen(Transport transport) {
    using (var game = new Watcher(transport)) {
      game.World.Spawn("probe", At(10, 0, 0));
      game.World.Spawn("probe", At(20, 0, 0));
      game.Step();
      Same(string.Concat(game.View.Entered), "23");
      Action<string> sees = ids => Until(() => {
        game.Step();
        game.View.Advance(0.1);
        return string.Concat(game.View.Characters.Select(each => each.Id)) == ids;
      });
      game.View.SetInterest(new Interest { Characters = new ulong[] { 1, 3 }, FinestTier = 1 });
      sees("13");
      Same(game.View.Characters[0].Tier, 1U);
      game.View.SetInterest(new Interest());
      game.World.SetView("ann", new ViewRule { Hidden = new ulong[] { 1 } });
      sees("23");
      game.World.SetView("ann", new ViewRule { Only = new ulong[0] });
      sees("");
      game.World.SetView("ann", new ViewRule { Interest = new Interest { Centre = new Vector(10, 0, 0), Radius = 3 } });
      sees("2");
      game.World.SetView("ann", null);
      sees("123");

      game.World.Eject("ann", "for cheating");
      game.Until(() => HasEnded(game.View));
      Has(Refused(Code.PermissionDenied, game.View.Check), "for cheating");
    }
  }

  public static void AFrameMakesNoGarbage(Transport transport) {
    using (var game = new Watcher(transport)) using (var world = new World(TestServer.Assets, 10)) {
      game.Hero.Play("march");
      game.Step(4);
      Character own = world.Spawn("probe");
      own.Play("march");
      WorldView view = game.View;
      var player = view as WorldPlayer;
      var pose = new CharacterPose();
      var facts = new CharacterFacts();
      SkeletonBinding binding = view.BindSkeleton(1, view.GetRig(1).Joints);
      var local = new JointTransform[binding.RigJoints.Length];
      Action frame = () => {
        ArraySegment<byte> message;
        player?.Poll();
        player?.TryTakeMessage(out message);
        view.Advance(0.001);
        view.GetPose(view.Characters[0].Id, pose);
        view.GetFacts(1, facts);
        view.GetSocket(1, "badge");
        view.GetStatistics();
        view.SetInterest(new Interest { Around = 1, Radius = 9 });
        binding.GetPose(1, local);
        own.SetFloat("speed", 1);
        world.Step();
        world.GetPose(own.Id, pose);
      };
      for (int i = 0; i < 100; ++i) frame();
      long before = GC.GetAllocatedBytesForCurrentThread();
      for (int i = 0; i < 100; ++i) frame();
      Same(GC.GetAllocatedBytesForCurrentThread() - before, 0);
    }
  }

  public static void BadArgumentsOfAViewAreExceptions(Transport transport) {
    using (var game = new Watcher(transport)) {
      WorldView view = game.View;
      Throws<ArgumentNullException>(() => view.GetPose(1, null));
      Refused(Code.NotFound, () => view.GetPose(99, new CharacterPose()));
      Has(Refused(Code.NotFound, () => view.GetSocket(1, "pocket")), "pocket");
      Refused(Code.InvalidArgument, () => view.Advance(double.NaN));
      Refused(Code.InvalidArgument, () => view.SetInterest(new Interest { TierDistances = new double[] { 2, 1 } }));
      Refused(Code.FailedPrecondition, () => view.EndInput());
      Throws<ArgumentOutOfRangeException>(() => view.Predict(-1));
      if (view is WorldStream) {
        Refused(Code.DeadlineExceeded, () => ((WorldStream)view).WaitForTick(9, 0.05));
        Refused(Code.InvalidArgument, () => ((WorldStream)view).WaitForTick(9, -1));
      }
      view.Dispose();
      Throws<ObjectDisposedException>(() => view.Advance(0));
    }
  }

  public static void APlayerAsksForAnotherConnectionAndRefusesRubbish() {
    using (var game = new Watcher(Transport.LocalRelay)) {
      var player = (WorldPlayer)game.View;
      player.SetTime(100);
      player.Disconnected("the cable is out");
      Same(player.Poll(), ConnectionAction.Close);
      Same(player.Poll(), ConnectionAction.None);
      player.SetTime(101);
      Same(player.Poll(), ConnectionAction.Connect);
      player.Receive(new ArraySegment<byte>(new byte[] { 255, 255, 255 }));
      Refused(Code.DataLoss, player.Check);
    }
  }
}
