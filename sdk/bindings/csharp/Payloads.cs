// Fills a game's own class from an event's JSON payload. It goes through XML, which is the only way that netstandard2.0
// reads JSON. The standard's serializer is of no use, since it refuses the usual [Serializable] classes.
using System;
using System.Globalization;
using System.Reflection;
using System.Runtime.Serialization.Json;
using System.Xml;

namespace Posecast {

static class Payloads {
  const BindingFlags Members = BindingFlags.Public | BindingFlags.Instance | BindingFlags.IgnoreCase;

  // Deserializes `json` into a new T. An empty string gives a T with its defaults.
  public static T Read<T>(string json)
      where T : new() {
    if (json.Length == 0) return new T();
    var document = new XmlDocument();
    byte[] bytes = System.Text.Encoding.UTF8.GetBytes(json);
    using (var reader = JsonReaderWriterFactory.CreateJsonReader(bytes, XmlDictionaryReaderQuotas.Max))
        document.Load(reader);
    return (T)ValueOf(document.DocumentElement, typeof(T));
  }

  // Converts one JSON value, which the reader has mapped to an XML node, to `type`.
  static object ValueOf(XmlNode node, Type type) {
    string kind = node.Attributes["type"]?.Value;
    if (kind == "null") return null;
    if (kind == "object") return ObjectOf(node, type);
    if (type == typeof(Vector)) {
      var parts = (double[])ValueOf(node, typeof(double[]));
      return new Vector(parts[0], parts[1], parts[2]);
    }
    if (type.IsArray) {
      var items = Array.CreateInstance(type.GetElementType(), node.ChildNodes.Count);
      for (int i = 0; i < items.Length; ++i) items.SetValue(ValueOf(node.ChildNodes[i], type.GetElementType()), i);
      return items;
    }
    if (type.IsEnum) return Enum.Parse(type, node.InnerText, true);
    return Convert.ChangeType(node.InnerText, Nullable.GetUnderlyingType(type) ?? type, CultureInfo.InvariantCulture);
  }

  // Creates a `type`, and sets its public fields and properties from a JSON object's members, ignoring case.
  static object ObjectOf(XmlNode node, Type type) {
    object made = Activator.CreateInstance(type);
    foreach (XmlNode member in node.ChildNodes) {
      FieldInfo field = type.GetField(member.Name, Members);
      PropertyInfo property = type.GetProperty(member.Name, Members);
      field?.SetValue(made, ValueOf(member, field.FieldType));
      if (property?.CanWrite == true) property.SetValue(made, ValueOf(member, property.PropertyType));
    }
    return made;
  }
}

}
