// Fills a game's own class from an event's JSON payload. It goes through XML, which is the only way that netstandard2.0
// reads JSON. The standard's serializer is of no use, since it refuses the usual [Serializable] classes.
namespace Posecast.Native {
using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.Reflection;
using System.Runtime.Serialization.Json;
using System.Xml;

static class Payloads {
  // Deserializes `json` into a new T. An empty string gives a T with its defaults. Throws a FormatException that names
  // the member if a value does not fit.
  public static T Read<T>(string json)
      where T : new() {
    if (json.Length == 0) return new T();
    var document = new XmlDocument();
    byte[] bytes = System.Text.Encoding.UTF8.GetBytes(json);
    using (var reader = JsonReaderWriterFactory.CreateJsonReader(bytes, XmlDictionaryReaderQuotas.Max)) {
      document.Load(reader);
    }
    return (T)ValueOf(document.DocumentElement, typeof(T), "payload");
  }

  // Converts one JSON value, which the reader has mapped to an XML node, to `type`. `path` names it in errors.
  static object ValueOf(XmlNode node, Type type, string path) {
    string kind = node.Attributes["type"]?.Value;
    if (kind == "null") return null;
    type = Nullable.GetUnderlyingType(type) ?? type;
    if (kind == "object") return ObjectOf(node, type, path);
    if (kind == "array") return ListOf(node, type, path);
    try {
      if (type.IsEnum) return EnumOf(node.InnerText, type);
      // A whole number may be written as 3.0.
      bool isWhole = kind == "number" && node.InnerText.EndsWith(".0", StringComparison.Ordinal) && type.IsPrimitive;
      string text = isWhole ? node.InnerText.Substring(0, node.InnerText.Length - 2) : node.InnerText;
      return Convert.ChangeType(text, type, CultureInfo.InvariantCulture);
    } catch (SystemException cause) {
      throw Misfit(path, $"'{node.InnerText}'", type, cause);
    }
  }

  static object EnumOf(string text, Type type) {
    string[] names = Enum.GetNames(type);
    string name = Array.IndexOf(names, text) >= 0 ? text : Array.Find(names, each => AreAlike(each, text));
    return Enum.Parse(type, name ?? text, true);
  }

  // Converts a JSON object to a dictionary, or else to a `type` whose public fields and properties it names.
  static object ObjectOf(XmlNode node, Type type, string path) {
    Type[] arguments = type.GetGenericArguments();
    if (arguments.Length == 2 && arguments[0] == typeof(string)) {
      Type dictionary = typeof(Dictionary<, >).MakeGenericType(arguments);
      if (type.IsAssignableFrom(dictionary)) {
        var entries = (IDictionary)Activator.CreateInstance(dictionary);
        foreach (XmlNode entry in node.ChildNodes)
          entries[KeyOf(entry)] = ValueOf(entry, arguments[1], $"{path}.{KeyOf(entry)}");
        return entries;
      }
    }
    if (type.IsPrimitive || type.IsEnum || typeof(IEnumerable).IsAssignableFrom(type))
      throw Misfit(path, "an object", type);
    object made = Activator.CreateInstance(type);
    foreach (XmlNode member in node.ChildNodes)
      Set(made, FindMember(type, KeyOf(member)), member, $"{path}.{KeyOf(member)}");
    return made;
  }

  // Converts a JSON list to an array, to a List or one of its interfaces, or else to a vector or a colour.
  static object ListOf(XmlNode node, Type type, string path) {
    Type[] arguments = type.IsArray ? new[] { type.GetElementType() } : type.GetGenericArguments();
    Type list = arguments.Length == 1 && !type.IsArray ? typeof(List<>).MakeGenericType(arguments) : null;
    if (!type.IsArray && !type.IsAssignableFrom(list)) return VectorOf(node, type, path);

    Array items = Array.CreateInstance(arguments[0], node.ChildNodes.Count);
    int index = 0;
    foreach (XmlNode item in node.ChildNodes) {
      items.SetValue(ValueOf(item, arguments[0], $"{path}[{index}]"), index);
      ++index;
    }
    return type.IsArray ? items : Activator.CreateInstance(list, new object[] { items });
  }

  // Converts a JSON list to a type that has one of x, y, z and w for each item, or one of r, g, b and a. A colour
  // without an alpha is opaque.
  static object VectorOf(XmlNode node, Type type, string path) {
    MemberInfo[] parts = FindMembers(type, "xyzw");
    bool isColour = parts.Length < 2;
    if (isColour) parts = FindMembers(type, "rgba");
    int count = node.ChildNodes.Count;
    bool lacksAlpha = isColour && parts.Length == 4 && count == 3 && TypeOf(parts[3]) == typeof(float);
    if (parts.Length < 2 || (count != parts.Length && !lacksAlpha)) throw Misfit(path, $"a list of {count}", type);

    object made = Activator.CreateInstance(type);
    for (int i = 0; i < count; ++i) Set(made, parts[i], node.ChildNodes[i], $"{path}[{i}]");
    if (lacksAlpha) Set(made, parts[3], 1f);
    return made;
  }

  // Returns the members that the first of `letters` name, as far as `type` has them.
  static MemberInfo[] FindMembers(Type type, string letters) {
    var found = new List<MemberInfo>();
    foreach (char letter in letters) {
      MemberInfo member = FindMember(type, letter.ToString());
      if (member == null) break;
      found.Add(member);
    }
    return found.ToArray();
  }

  // Returns the public field or settable property called `key`, or else one whose name is alike, or else null.
  static MemberInfo FindMember(Type type, string key) {
    MemberInfo alike = null;
    foreach (MemberInfo member in type.GetMembers(BindingFlags.Public | BindingFlags.Instance)) {
      var property = member as PropertyInfo;
      bool isSettable =
          member is FieldInfo || (property?.CanWrite == true && property.GetIndexParameters().Length == 0);
      if (!isSettable) continue;
      if (member.Name == key) return member;
      if (alike == null && AreAlike(member.Name, key)) alike = member;
    }
    return alike;
  }

  // Returns whether two names differ only in letter case, underscores and hyphens, as foot_side and FootSide do.
  static bool AreAlike(string name, string key) {
    return string.Equals(name.Replace("_", ""), key.Replace("_", "").Replace("-", ""),
                         StringComparison.OrdinalIgnoreCase);
  }

  // Returns the key of a JSON object's member. The reader puts one that is not an XML name in an attribute.
  static string KeyOf(XmlNode member) => member.Attributes["item"]?.Value ?? member.Name;

  static Type TypeOf(MemberInfo member) => (member as FieldInfo)?.FieldType ?? ((PropertyInfo)member).PropertyType;

  static void Set(object target, MemberInfo member, XmlNode node, string path) {
    if (member != null) Set(target, member, ValueOf(node, TypeOf(member), path));
  }

  static void Set(object target, MemberInfo member, object value) {
    var field = member as FieldInfo;
    if (field != null) {
      field.SetValue(target, value);
    } else {
      ((PropertyInfo)member).SetValue(target, value);
    }
  }

  static FormatException Misfit(string path, string value, Type type, Exception cause = null) {
    return new FormatException($"{path} is {value}, which does not fit {type.Name}.", cause);
  }
}

}
