// Tests how the payload of the cue in cues.rig.json fills a game's own types.
using System;
using System.Collections.Generic;
using Posecast;
using static Checks;

static class PayloadTests {
#pragma warning disable 649  // The binding fills these fields.
  enum Side { RightDown, LeftDown }

  class Spark {
    public Side FootSide;
    public UnityEngine.Vector3 At { get; set; }
    public List<UnityEngine.Vector3> Path;
    public IReadOnlyList<string> Tags;
    public int[] Counts;
    public UnityEngine.Color Tint;
    public Rotation? Turn;
    public Dictionary<string, double> Gains;
    public Inner Nested;
    public int MaxCount;
  }

  struct Inner {
    public Vector HitPoint;
    public bool is_loud;
  }

  // A member of the exact name wins over one that is only alike.
  class Twins {
    public string FootSide, foot_side;
  }

  class WrongNumber {
    public int FootSide;
  }

  class WrongVector {
    public UnityEngine.Vector3 Counts;
  }
#pragma warning restore 649

  public static void APayloadFillsVectorsListsAndSnakeCaseNames() {
    Spark spark = Cue<Spark>(Axes.Unity);
    Same(spark.FootSide, Side.LeftDown);
    Same(spark.At, new UnityEngine.Vector3 { x = -1, y = 2, z = 3 });
    Same($"{spark.Path.Count} {spark.Path[1].y}", "2 5");
    Same(string.Join(" ", spark.Tags) + string.Join(" ", spark.Counts), "hot wet4 5");
    Same(spark.Tint, new UnityEngine.Color { r = 1, g = 0.5f, b = 0, a = 1 });
    Same(spark.Turn, new Rotation { W = 1 });
    Same($"{spark.Gains["low end"]} {spark.Gains["2k"]} {spark.MaxCount} {spark.Nested.is_loud}", "0.5 2 8 True");
    Near(spark.Nested.HitPoint, 0, 7, 0);
    Same($"{Cue<Twins>().FootSide}/{Cue<Twins>().foot_side}", "/left_down");
  }

  public static void AValueThatDoesNotFitIsNamed() {
    Has(Throws<FormatException>(() => Cue<WrongNumber>()).Message, "payload.foot_side is 'left_down'");
    Has(Throws<FormatException>(() => Cue<WrongVector>()).Message, "payload.counts is a list of 2");
  }

  static T Cue<T>(Axes axes = Axes.Posecast)
      where T : new() {
    var payloads = new List<T>();
    using (var world = new World(TestServer.Assets, 10, axes)) {
      world.Handlers.OnCue<T>("spark", (cue, payload) => payloads.Add(payload));
      world.Spawn("cues");
      Step(world, 3);
    }
    Same(payloads.Count, 1);
    return payloads[0];
  }
}
