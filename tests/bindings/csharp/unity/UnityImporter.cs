// Makes a prefab of a .glb file's nodes as Unity's importers do, by negating X. It uses nothing of Posecast.
using System;
using System.IO;
using System.Runtime.Serialization.Json;
using UnityEngine;

public static class UnityImporter {
  // These two are the parts of glTF's JSON that a hierarchy needs.
  public sealed class Node {
    public string name;
    public int[] children;
    public float[] translation, rotation, scale;
  }
  public sealed class Gltf {
    public Node[] nodes;
  }

  public static GameObject Import(string path) {
    // The JSON chunk's length is at byte 12 of the file, and its text starts at byte 20.
    byte[] bytes = File.ReadAllBytes(path);
    var json = new MemoryStream(bytes, 20, BitConverter.ToInt32(bytes, 12));
    Node[] nodes = ((Gltf) new DataContractJsonSerializer(typeof(Gltf)).ReadObject(json)).nodes;

    var prefab = new GameObject(Path.GetFileNameWithoutExtension(path));
    Transform[] transforms = Array.ConvertAll(nodes, TransformOf);
    foreach (Transform each in transforms) each.SetParent(prefab.transform, false);
    for (int i = 0; i < nodes.Length; ++i) {
      foreach (int child in nodes[i].children ?? new int[0]) transforms[child].SetParent(transforms[i], false);
    }
    return prefab;
  }

  static Transform TransformOf(Node node) {
    Transform made = new GameObject(node.name ?? "").transform;
    float[] t = node.translation, r = node.rotation, s = node.scale;
    if (t != null) made.localPosition = new Vector3(-t[0], t[1], t[2]);
    if (r != null) made.localRotation = new Quaternion(r[0], -r[1], -r[2], r[3]);
    if (s != null) made.localScale = new Vector3(s[0], s[1], s[2]);
    return made;
  }
}
