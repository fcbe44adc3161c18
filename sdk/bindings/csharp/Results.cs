// Turns the C libraries' codes into exceptions, and their structs into the binding's own types.
namespace Posecast.Native {
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

// Each function copies what it reads. The caller must keep the handle that owns the memory alive until it returns.
static unsafe class Results {
  // Converts one item of a C list.
  public delegate T Reader<T>(void* item, StringCache names);

  // These three throw their library's last error, unless `code` is Ok.
  public static void CheckWorld(Code code) {
    if (code != Code.Ok) throw new PosecastException(code, Text(C.posecast_world_error()));
  }

  public static void CheckClient(Code code) {
    if (code != Code.Ok) throw new PosecastException(code, Text(C.posecast_client_error()));
  }

  public static void CheckPlayer(Code code) {
    if (code != Code.Ok) throw new PosecastException(code, Text(C.posecast_player_error()));
  }

  // Decodes a null-terminated UTF-8 string.
  public static string Text(IntPtr text) {
    int length = 0;
    while (((byte*)text)[length] != 0) ++length;
    return System.Text.Encoding.UTF8.GetString((byte*)text, length);
  }

  public static T[] ToArray<T>(List list, Reader<T> read, StringCache names = null) {
    var items = new T[list.Count];
    for (int i = 0; i < items.Length; ++i) items[i] = read(list[i], names);
    return items;
  }

  // Replaces the items of `to` with those of `list`. It allocates nothing unless `to` must grow.
  public static void Fill<T>(List<T> to, List list, Reader<T> read, StringCache names = null) {
    to.Clear();
    for (int i = 0; i < list.Count; ++i) to.Add(read(list[i], names));
  }

  // The readers are fields, because passing a method as a delegate would allocate in every frame.

  public static readonly Reader<int> Indices = (item, names) => *(int*)item;
  public static readonly Reader<ulong> Ids = (item, names) => *(ulong*)item;
  public static readonly Reader<string> Texts = (item, names) => Text(*(IntPtr*)item);
  public static readonly Reader<Movement> Movements = (item, names) => *(Movement*)item;
  static readonly Reader<Placement> Placements = (item, names) => *(Placement*)item;
  static readonly Reader<byte[]> Files = (item, names) => Read(*(Bytes*)item);

  public static readonly Reader<CharacterEvent> Events = ReadEvent;
  public static readonly Reader<Posecast.Parameter> Parameters = ReadParameter;
  public static readonly Reader<SeenCharacter> SeenCharacters = ReadSeenCharacter;
  public static readonly Reader<SeenWindow> SeenWindows = ReadSeenWindow;
  public static readonly Reader<Posecast.StateChange> StateChanges = ReadStateChange;
  public static readonly Reader<Posecast.Hit> Hits = ReadHit;

  public static byte[] Read(Bytes bytes) {
    var copy = new byte[(int)bytes.Size];
    if (copy.Length > 0) Marshal.Copy(bytes.Data, copy, 0, copy.Length);
    return copy;
  }

  public static Posecast.Rig Read(Rig* rig) {
    return new Posecast.Rig { Id = rig->Id,
                              Name = Text(rig->Name),
                              Joints = ToArray(rig->Joints, ReadJoint),
                              Sockets = ToArray(rig->Sockets, ReadJoint),
                              Hitboxes = ToArray(rig->Hitboxes, ReadHitbox),
                              Bindings = ToArray(rig->Bindings, ReadSkinBinding),
                              Morphs = ToArray(rig->Morphs, (item, names) => Text(((NamedNumber*)item)->Name)),
                              Parts = ToArray(rig->Parts, Texts) };
  }

  public static RigMesh Read(Mesh* mesh) {
    if (mesh == null) return null;
    return new RigMesh { Parts = ToArray(mesh->Parts, ReadMeshPart), Textures = ToArray(mesh->Textures, Files) };
  }

  public static StreamStatistics Read(Statistics* all) {
    return new StreamStatistics { Frames = all->Frames,
                                  Bytes = all->Bytes,
                                  ClipBytes = all->ClipBytes,
                                  Events = all->Events,
                                  DroppedFrames = all->DroppedFrames,
                                  Reconnections = all->Reconnections,
                                  DelaySeconds = all->DelaySeconds,
                                  JitterSeconds = all->JitterSeconds,
                                  BufferedSeconds = all->BufferedSeconds,
                                  IsConnected = all->IsConnected != 0 };
  }

  public static Posecast.PredictionStatus Read(PredictionStatus* status) {
    return new Posecast.PredictionStatus { IsActive = status->IsActive != 0, Tick = status->Tick, Hash = status->Hash,
                                           Corrections = status->Corrections, LeadSeconds = status->LeadSeconds };
  }

  public static CharacterState Read(State* native, StringCache names) {
    var state = new CharacterState { Tick = native->Tick,
                                     GameId = native->GameId,
                                     Graph = names.Read(native->Graph),
                                     Placement = native->Placement,
                                     Rate = native->Rate,
                                     Windows = ToArray(native->Windows, ReadOpenWindow, names),
                                     Clip = names.Read(native->Clip),
                                     ClipTime = native->ClipTime,
                                     Blackboards = ToArray(native->Blackboards, Texts),
                                     Parent = native->Parent,
                                     IsLimp = native->IsLimp != 0,
                                     IsAsleep = native->IsAsleep != 0,
                                     IsFaceUp = native->IsFaceUp != 0,
                                     Scale = native->Scale,
                                     Rig = names.Read(native->Rig) };
    for (int i = 0; i < native->Machines.Count; ++i) {
      var machine = (Machine*)native->Machines[i];
      state.Machines[names.Read(machine->Name)] = new MachineState {
        State = names.Read(machine->State), Seconds = machine->Seconds, NormalizedTime = machine->NormalizedTime,
        TransitionFrom = names.Read(machine->TransitionFrom), TransitionProgress = machine->TransitionProgress
      };
    }
    Fill(state.Parameters, native->Parameters, names);
    Fill(state.Curves, native->Curves, names);
    Fill(state.Morphs, native->Morphs, names);
    return state;
  }

  public static void Fill(CharacterFacts to, Facts* facts, StringCache names) {
    Fill(to.States, facts->States, names);
    Fill(to.Parameters, facts->Parameters, names);
    Fill(to.Curves, facts->Curves, names);
    to.BodyGroups.Clear();
    for (int i = 0; i < facts->BodyGroups.Count; ++i) {
      var group = (NamedNumber*)facts->BodyGroups[i];
      to.BodyGroups[names.Read(group->Name)] = (int)group->Number;
    }
    to.ParentSocket = names.Read(facts->ParentSocket);
    Fill(to.Morphs, facts->Morphs, names);
    to.HiddenParts.Clear();
    for (int i = 0; i < facts->HiddenParts.Count; ++i) to.HiddenParts.Add(names.Read(*(IntPtr*)facts->HiddenParts[i]));
  }

  public static TickFailure ReadFailure(void* item) {
    var failure = (Failure*)item;
    return new TickFailure { Character = failure->Character, Code = failure->Code, Message = Text(failure->Message) };
  }

  public static GraphInfo ReadGraph(void* item, StringCache names) {
    var graph = (Graph*)item;
    return new GraphInfo { Name = Text(graph->Name), Parameters = ToArray(graph->Parameters, Parameters, names),
                           Variations = ToArray(graph->Variations, Texts), Slots = ToArray(graph->Slots, Texts),
                           Layers = ToArray(graph->Layers, Texts) };
  }

  public static Posecast.HitAnswer ReadHitAnswer(void* item, StringCache names) {
    var answer = (HitAnswer*)item;
    return new Posecast.HitAnswer { Code = answer->Code, Message = Text(answer->Message),
                                    Hits = ToArray(answer->Hits, Hits, names) };
  }

  public static Posecast.HitExplanation Read(HitExplanation* native, StringCache names) {
    return new Posecast.HitExplanation { Hits = ToArray(native->Hits, Hits, names), Reason = (HitReason)native->Reason, Text = Text(native->Text),
      Hit = native->Hit != null ? ReadHit(native->Hit, names) : (Posecast.Hit?)null, Gap = native->Gap, Name = Text(native->Name), Point = native->Point };
  }

  public static LocateAnswer ReadLocation(void* item, StringCache names) {
    var found = (Location*)item;
    return new LocateAnswer { Code = found->Code,
                              Message = Text(found->Message),
                              Placement = found->Placement,
                              Joints = ToArray(found->Joints, Placements),
                              Sockets = ToArray(found->Sockets, Placements),
                              Hitboxes = ToArray(found->Hitboxes, Placements) };
  }

  static void Fill(Dictionary<string, Posecast.Parameter> to, List parameters, StringCache names) {
    to.Clear();
    for (int i = 0; i < parameters.Count; ++i) {
      Posecast.Parameter parameter = ReadParameter(parameters[i], names);
      to[parameter.Name] = parameter;
    }
  }

  static void Fill(Dictionary<string, double> to, List numbers, StringCache names) {
    to.Clear();
    for (int i = 0; i < numbers.Count; ++i) {
      var each = (NamedNumber*)numbers[i];
      to[names.Read(each->Name)] = each->Number;
    }
  }

  static CharacterEvent ReadEvent(void* item, StringCache names) {
    var each = (Event*)item;
    return new CharacterEvent { Tick = each->Tick,
                                Character = each->Character,
                                Name = names.Read(each->Name),
                                Payload = names.Read(each->Payload),
                                Source = names.Read(each->Source),
                                Kind = (EventKind)each->Kind,
                                Phase = (Phase)each->Phase,
                                Weight = each->Weight,
                                Fraction = each->Fraction,
                                Parent = each->Parent,
                                Index = each->Index,
                                IsViewChange = each->IsViewChange != 0 };
  }

  static Posecast.Parameter ReadParameter(void* item, StringCache names) {
    var each = (Parameter*)item;
    return new Posecast.Parameter { Name = names.Read(each->Name), Type = (ParameterType)each->Type,
                                    Number = each->Number, Text = names.Read(each->Text), Position = each->Position };
  }

  static SeenCharacter ReadSeenCharacter(void* item, StringCache names) {
    var each = (Character*)item;
    return new SeenCharacter { Id = each->Id,
                               GameId = each->GameId,
                               RigId = each->Rig,
                               Placement = each->Placement,
                               State = names.Read(each->State),
                               Clip = names.Read(each->Clip),
                               ClipTime = each->ClipTime,
                               Moment = each->Moment,
                               Parent = each->Parent,
                               Tier = each->Tier,
                               IsPredicted = each->IsPredicted != 0,
                               Scale = each->Scale };
  }

  static SeenWindow ReadSeenWindow(void* item, StringCache names) {
    var window = (Window*)item;
    return new SeenWindow { Begin = ReadEvent(window->Begin, names), Seconds = window->Seconds };
  }

  static Posecast.OpenWindow ReadOpenWindow(void* item, StringCache names) {
    var window = (OpenWindow*)item;
    return new Posecast.OpenWindow { Name = names.Read(window->Name), Source = names.Read(window->Source),
                                     Kind = (EventKind)window->Kind, Progress = window->Progress,
                                     Weight = window->Weight };
  }

  static Posecast.StateChange ReadStateChange(void* item, StringCache names) {
    var change = (StateChange*)item;
    return new Posecast.StateChange { Character = change->Character, Machine = names.Read(change->Machine),
                                      From = names.Read(change->From), To = names.Read(change->To) };
  }

  // Replaces the entries of `to` with those of a list of posecast_active_state.
  static void Fill(Dictionary<string, string> to, List list, StringCache names) {
    to.Clear();
    for (int i = 0; i < list.Count; ++i) {
      var active = (ActiveState*)list[i];
      to[names.Read(active->Machine)] = names.Read(active->State);
    }
  }

  static Posecast.Hit ReadHit(void* item, StringCache names) {
    var hit = (Hit*)item;
    var states = new Dictionary<string, string>();
    Fill(states, hit->States, names);
    return new Posecast.Hit { Character = hit->Character,
                              GameId = hit->GameId,
                              Joint = names.Read(hit->Joint),
                              Hitbox = names.Read(hit->Hitbox),
                              Group = names.Read(hit->Group),
                              Point = hit->Point,
                              Normal = hit->Normal,
                              Distance = hit->Distance,
                              Attacker = hit->Attacker,
                              Weapon = names.Read(hit->Weapon),
                              Fraction = hit->Fraction,
                              Parent = hit->Parent,
                              ParentGameId = hit->ParentGameId,
                              Windows = ToArray(hit->Windows, Texts),
                              States = states };
  }

  // Reads a joint or a socket, whose structs have the same layout.
  static RigJoint ReadJoint(void* item, StringCache names) {
    var joint = (Joint*)item;
    return new RigJoint { Name = Text(joint->Name), Parent = joint->Parent, Rest = joint->Rest };
  }

  static RigHitbox ReadHitbox(void* item, StringCache names) {
    var box = (Hitbox*)item;
    return new RigHitbox { Name = Text(box->Name), Group = Text(box->Group),       Joint = box->Joint,
                           Offset = box->Offset,   HalfExtents = box->HalfExtents, Radius = box->Radius };
  }

  static Posecast.SkinBinding ReadSkinBinding(void* item, StringCache names) {
    var binding = (SkinBinding*)item;
    return new Posecast.SkinBinding { Joint = binding->Joint, InverseBind = Floats(binding->InverseBind, 16) };
  }

  static RigMeshPart ReadMeshPart(void* item, StringCache names) {
    var native = (MeshPart*)item;
    var part = new RigMeshPart { Vertices = new MeshVertex[(int)native->VertexCount],
                                 Indices = new int[(int)native->IndexCount],
                                 BaseColor = Floats(native->BaseColor, 4),
                                 Texture = native->Texture,
                                 Name = Text(native->Name),
                                 Shapes = ToArray(native->Shapes, ReadMorphShape),
                                 AlphaCutoff = native->AlphaCutoff };
    for (int i = 0; i < part.Vertices.Length; ++i) part.Vertices[i] = native->Vertices[i];
    for (int i = 0; i < part.Indices.Length; ++i) part.Indices[i] = (int)native->Indices[i];
    return part;
  }

  static Posecast.MorphShape ReadMorphShape(void* item, StringCache names) {
    var native = (MorphShape*)item;
    var shape =
        new Posecast.MorphShape { Morph = (int)native->Morph, Offsets = new MorphOffset[(int)native->OffsetCount],
                                  Start = native->Start, Peak = native->Peak };
    if (native->HasEnd != 0) shape.End = native->End;
    for (int i = 0; i < shape.Offsets.Length; ++i) shape.Offsets[i] = native->Offsets[i];
    return shape;
  }

  static float[] Floats(float* first, int count) {
    var copy = new float[count];
    Marshal.Copy((IntPtr)first, copy, 0, count);
    return copy;
  }
}

}
