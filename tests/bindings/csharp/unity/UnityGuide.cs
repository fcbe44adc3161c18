// Runs the components of docs/unity-unreal.md against a real server, with stand-ins for Unity's classes.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using Posecast;
using UnityEngine;
using static Checks;

sealed class UnityGuide {
  // The game server keeps Posecast's axes, so that the tests convert to Unity's by themselves.
  readonly RemoteWorld world;
  readonly Character hero, other;
  readonly PosecastActors actors;
  readonly PosecastLocalPlayer player;
  readonly System.Diagnostics.Stopwatch clock = System.Diagnostics.Stopwatch.StartNew();
  double drawnAt;
  Hit[] hits;

  UnityGuide(TestServer server) {
    world = new RemoteWorld(server.Address, "arena");
    world.Create(historySeconds: 10, maxMomentTicks: 300);
    hero = world.Spawn("mannequin");
    var turned = new Rotation { Y = Math.Sin(0.4), W = Math.Cos(0.4) };
    other = world.Spawn("mannequin", new Placement { Position = new Vector(3, 0, 5), Rotation = turned });
    world.SetView("ann", new ViewRule { Owned = new[] { hero.Id } });

    GameObject prefab = UnityImporter.Import(TestServer.Assets + "/mannequin.glb");
    actors =
        new PosecastActors { Address = server.Url, PlayerName = "ann",
                             Prefabs = new[] { new PosecastActors.RigPrefab { Rig = "mannequin", Prefab = prefab } } };
    player = new PosecastLocalPlayer {
      Actors = actors, Aim = new GameObject("aim").transform, CharacterId = hero.Id, SendInput = OnInput,
      SendShot = (origin, direction, moment) => OnShot(FromUnity(origin), FromUnity(direction), moment)
    };
    actors.Call("Start");
    DrawUntil(() => actors.View != null && actors.View.Characters.Count == 2 && Seen(hero).IsPredicted);
  }

  static int Main() {
    using (var server = new TestServer()) {
      var guide = new UnityGuide(server);
      guide.JointsAreWhereTheServerHasThem();
      guide.FootstepsReachTheirActorInTurn();
      guide.AShotHitsWhatWasShown();
      guide.ThePlayersRollShowsAtOnce();
      guide.ActorsFollowRigsAndDespawns();
      guide.actors.Call("OnDestroy");
      AWrongWorldIsLogged(server);
    }
    Console.WriteLine("the Unity guide's components passed");
    return 0;
  }

  void OnInput(ulong tick, Buttons buttons) {
    buttons.ApplyTo(hero.BeginInput(tick));
    world.Flush();
  }

  void OnShot(Vector origin, Vector direction, Moment moment) {
    hits = world.Raycast(origin, direction, moment: moment, ignore: hero.Id);
  }

  static Vector FromUnity(Vector3 vector) => new Vector(-vector.x, vector.y, vector.z);
  SeenCharacter Seen(Character character) => actors.View.Characters.Single(each => each.Id == character.Id);
  Transform ActorOf(Character character) {
    return actors.transform.Children.SingleOrDefault(actor => actor.name.EndsWith($" {character.Id}"));
  }
  Transform BoneOf(Character character,
                   string name) => ActorOf(character).AndDescendants().Single(bone => bone.name == name);

  // Runs one of Unity's frames, in which `pressed` is the button that goes down.
  void Draw(string pressed = null) {
    Thread.Sleep(15);
    double now = clock.Elapsed.TotalSeconds;
    Time.unscaledDeltaTime = (float)(now - drawnAt);
    drawnAt = now;
    Input.Pressed = pressed;
    player.Call("Update");
    actors.Call("Update");
  }

  void DrawUntil(Func<bool> isDone) {
    Until(() => {
      Draw();
      return isDone();
    });
  }

  void JointsAreWhereTheServerHasThem() {
    other.SetTrigger("roll");
    world.Flush();
    DrawUntil(() => Seen(other).State == "roll");
    string[] joints = actors.View.GetRig(other.Id).Joints.Select(joint => joint.Name).ToArray();
    double worst = 0, lowestHead = 2;
    DrawUntil(() => {
      // A frame that is late makes the client extrapolate, which the server does not.
      Moment moment = Seen(other).Moment;
      if (moment.Fraction > 1) return false;
      LocateAnswer wanted = world.Locate(new LocateQuery { Character = other.Id, Joints = joints, Moment = moment });
      for (int i = 0; i < joints.Length; ++i) {
        Vector a = FromUnity(BoneOf(other, joints[i]).position), b = wanted.Joints[i].Position;
        worst = Math.Max(worst, Math.Sqrt(Math.Pow(a.X - b.X, 2) + Math.Pow(a.Y - b.Y, 2) + Math.Pow(a.Z - b.Z, 2)));
      }
      lowestHead = Math.Min(lowestHead, BoneOf(other, "head").position.y);
      return Seen(other).State != "roll";
    });
    Console.WriteLine($"through a roll, {joints.Length} joints were within {1000 * worst:0.00} mm");
    Near(worst, 0, 0.002);
    Same(lowestHead < 1, true);
    Same(string.Join("\n", Debug.Logged), "");
  }

  void FootstepsReachTheirActorInTurn() {
    other.SetFloat("forward", 4.5);
    world.Flush();
    List<string> messages = ActorOf(other).gameObject.Messages;
    DrawUntil(() => messages.Count >= 4);
    Has(string.Join(", ", messages), "OnFootstep left, OnFootstep right, OnFootstep left");
    Same(ActorOf(hero).gameObject.Messages.Count, 0);
  }

  void AShotHitsWhatWasShown() {
    // The target has gone by the time that the shot arrives, and the client has not shown that yet.
    player.Aim.localPosition = BoneOf(other, "head").position + new Vector3(0, 0.08f, -2);
    other.Teleport(At(-8, 0, 0));
    world.Flush();
    Until(() => world.GetCharacter(other.Id).Placement.Position.X < -7);
    Draw("Fire1");
    Same($"{hits.Single().Character} {hits.Single().Group}", $"{other.Id} head");
    Same(world.Raycast(FromUnity(player.Aim.position), new Vector(0, 0, 1), ignore: hero.Id).Length, 0);
  }

  void ThePlayersRollShowsAtOnce() {
    // The character rolls here while everyone else is still shown before the input's tick.
    ulong inputTick = 0;
    player.SendInput += (tick, buttons) => inputTick = buttons.Roll ? tick : inputTick;
    Draw("Jump");
    DrawUntil(() => Seen(hero).State == "roll");
    Same(Seen(hero).Moment.ToTick > actors.View.Moment.ToTick, true);
    Same(inputTick > 0, true);
    DrawUntil(() => hero.GetState() == "roll");
    DrawUntil(() => ActorOf(hero).position.z > 1);
  }

  void ActorsFollowRigsAndDespawns() {
    other.ChangeGraph("probe");
    world.Flush();
    DrawUntil(() => ActorOf(other).name.StartsWith("probe "));
    Same(Debug.Logged.Single(), "warning: Posecast: there is no prefab for the rig 'probe'");
    other.Despawn();
    DrawUntil(() => ActorOf(other) == null);
    Same(actors.transform.Children.Single(), ActorOf(hero));
  }

  static void AWrongWorldIsLogged(TestServer server) {
    var lost = new PosecastActors { Address = server.Url, World = "nowhere" };
    lost.Call("Start");
    Until(() => {
      lost.Call("Update");
      return !lost.enabled;
    });
    Has(Debug.Logged.Last(), "nowhere");
    lost.Call("OnDestroy");
  }
}
