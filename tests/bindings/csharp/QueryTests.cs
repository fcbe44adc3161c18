// Tests what a game server asks a world. The probe has a ball of radius 0.5 at (0, 1, 0), and a socket at (1, 2, 3).
using System.Linq;
using Posecast;
using static Checks;

static class QueryTests {
  public static void RaysFindWhereItWas(Authority world, Character hero) {
    hero.Teleport(new Placement { Position = new Vector(9, 0, 0) });
    Step(world, 2);
    Hit hit = world.Raycast(new Vector(0, 1, -3), new Vector(0, 0, 1), secondsAgo: 0.2)[0];
    Same(hit.Hitbox, "ball");
    Near(hit.Distance, 2.5);
    Same(world.Overlap(new Vector(9, 2, 0), 0.6).Length, 1);
  }

  public static void AMissIsExplained(Authority world, Character hero) {
    hero.Play("march");
    Step(world, 4);
    var ray = new HitQuery { Origin = new Vector(0, 1, 9), Direction = new Vector(0, 0, -1) };
    Hit hit = world.FindHits(ray)[0];
    Same(hit.Windows.Single() + hit.States["main"], "guardmarch");
    ray.SkipWindows = new[] { "guard" };
    HitExplanation why = world.ExplainHits(ray);
    Same(why.Reason, HitReason.Window);
    Same(why.Name + why.Hits.Length + why.Hit.Value.Hitbox, "guard0ball");

    // An inertial fade goes nearly the whole 0.2 m in its first tick, where a cross-fade would go 0.18 m.
    hero.Play("stand", 1, inertial: true);
    world.Step();
    Same(world.FindHits(ray)[0].Point.Z > 0.8 + 0.19 + 0.5, true);
    Same(world.ExplainHits(ray).Reason, HitReason.Hit);
    ray.BlockedByObstacles = true;
    world.SetObstacles(new[] { new Obstacle { Name = "wall", Placement = At(0, 1, 5), Radius = 1 } });
    Has(world.ExplainHits(ray).Text, "obstacle 'wall'");
  }

  public static void AnyQueryCanBeAskedByName(Authority world, Character hero) {
    hero.Send("{\"place\": {\"position\": [1, 2, 3]}}");
    world.Step();
    Same(world.Query("GetCharacter", "{\"character\": 1}").Contains("\"position\":[1.0,2.0,3.0]"), true);
    Same(Throws<PosecastException>(() => world.Query("Dance")).Code, Code.NotFound);
  }

  public static void ABatchOfQueriesHasEveryFilter(Authority world, Character hero) {
    world.Spawn("probe", At(0, 0, 2), groups: 2);
    world.Spawn("probe", At(0, 0, 4));
    world.Step();
    var ray =
        new HitQuery { Shape = HitShape.PiercingRay, Origin = new Vector(0, 1, -3), Direction = new Vector(0, 0, 1) };
    HitQuery[] queries = Enumerable.Repeat(ray, 10).ToArray();
    queries[1].Shape = HitShape.Ray;
    queries[2].Length = 5;
    queries[3].Ignore = 1;
    queries[3].Ignored = new ulong[] { 3 };
    queries[4].Groups = 1;
    queries[5].HitboxGroups = new[] { "head" };
    queries[6].HitboxGroups = new[] { "head", "body" };
    queries[7].Moment = new Moment { FromTick = 1, ToTick = 1 };
    queries[8] = new HitQuery { Shape = HitShape.Capsule, Origin = new Vector(1, 1, 1.9), End = new Vector(1, 1, 4),
                                Radius = 0.6 };
    queries[9].Direction = new Vector();

    HitAnswer[] answers = world.FindHits(queries);
    Same(string.Join(",", answers.Select(answer => string.Concat(answer.Hits.Select(hit => hit.Character)))),
         "123,1,12,2,13,,123,1,23,");
    Same(answers.Count(answer => answer.Code == Code.Ok), 9);
    Has(answers[9].Message, "direction");
    Refused(answers[9].Code, () => world.FindHits(queries[9]));
    Same(world.FindHits(new HitQuery[0]).Length, 0);
  }

  public static void LocateFindsPartsNowAndEarlier(Authority world, Character hero) {
    hero.Teleport(At(9, 0, 0));
    world.Step();
    var query = new LocateQuery { Character = hero.Id, Joints = new[] { "root" }, Sockets = new[] { "badge" },
                                  Hitboxes = true };
    LocateAnswer now = world.Locate(query);
    Near(now.Joints.Single().Position, 9, 0, 0);
    Near(now.Sockets.Single().Position, 10, 2, 3);
    Near(now.Hitboxes.Single().Position, 9, 1, 0);

    query.SecondsAgo = 0.1;
    LocateAnswer[] answers = world.Locate(new[] { query, new LocateQuery { Character = 99 } });
    Near(answers[0].Sockets[0].Position, 1, 2, 3);
    Same(answers[1].Code, Code.NotFound);
    Refused(Code.NotFound, () => world.Locate(new LocateQuery { Character = 99 }));
  }

  public static void ARigHasItsHitboxesAndItsMeshRestsOnItsJoints() {
    using (var world = new World(TestServer.Assets)) {
      Character hero = world.Spawn("probe");
      world.Step();
      Rig rig = world.GetRig(hero.Id);
      Same(rig.Name, "probe");
      RigHitbox ball = rig.Hitboxes.Single();
      Same($"{ball.Name} {ball.Group} {rig.Joints[ball.Joint].Name} {ball.Offset.Y} {ball.Radius}",
           "ball body root 1 0.5");

      // No joint of the mannequin is turned at rest, so an inverse bind matrix only undoes the joint's position.
      var pose = new CharacterPose();
      world.GetPose(hero.Id, pose);
      SkinBinding head = rig.Bindings.Single(binding => binding.Joint == rig.FindJoint("head"));
      Near(head.InverseBind[13], -pose.JointMatrices[16 * head.Joint + 13]);

      RigMesh mesh = world.GetMesh(hero.Id);
      Near(mesh.Parts.SelectMany(part => part.Vertices).Max(vertex => vertex.Y), 1.8, 0.1);
      foreach (RigMeshPart part in mesh.Parts) {
        Same(part.Indices.Length % 3 == 0 && part.Indices.Max() < part.Vertices.Length, true);
        Same(part.Indices.Take(3).Distinct().Count(), 3);
        Near(part.BaseColor[3], 1);
        foreach (MeshVertex each in part.Vertices) Near(each.Weight0 + each.Weight1 + each.Weight2 + each.Weight3, 1);
      }
    }
  }
}
