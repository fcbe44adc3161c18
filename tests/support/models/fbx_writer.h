// Writes small FBX files for the importer's tests and fuzzer.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace posecast::test {

// Builds an FBX scene, and writes it as text or binary. Properties are given as in "Lcl Translation=1,2,3;
// RotationOrder=5".
class FbxWriter {
 public:
  // The values of FBX's KeyAttrFlags for each kind of interpolation and tangent.
  static constexpr uint32_t kHeld = 0x2, kNext = 0x102, kLinear = 0x4, kUser = 0x408, kAuto = 0x2108, kClamped = 0x6108,
                            kTcb = 0x208;

  // One key of a curve. Its time is in seconds.
  struct Key {
    double time;
    double value;
    uint32_t flags = kLinear;
    float out_slope = 0;   // The slope of the tangent that leaves this key.
    float next_slope = 0;  // The slope of the tangent that enters the next key.
    // The tangents' weights, in ten-thousandths. Both are used only if `out_weight` is not 0.
    int out_weight = 0;
    int next_weight = 0;
  };

  // Add and Bone add an object, and return its id. A `parent` of 0 is the scene. `body` is more FBX text for the
  // object.
  int Add(const std::string& kind, const std::string& name, const std::string& type, int parent,
          const std::string& properties = "", const std::string& body = "");
  int Bone(const std::string& name, int parent, const std::string& properties = "") {
    return Add("Model", name, "LimbNode", parent, properties);
  }
  // Adds an animation stack (FBX's clip, or take) from `start` to `stop` seconds. Later curves go on its base layer,
  // until Layer adds another.
  void Take(const std::string& name, double start, double stop);
  // Adds a layer to the last stack, and returns its id.
  int Layer(const std::string& properties);
  // Adds a curve for one channel, such as "X", of an object's property, such as "Lcl Translation".
  void Animate(int object, const std::string& property, const std::string& channel, const std::vector<Key>& keys,
               const std::string& body = "");
  // Connects the object `child` to the object `parent`, or to its `property` if that is given.
  void Connect(int child, int parent, const std::string& property = "");

  // Returns the scene as an ASCII FBX file.
  std::string Text(int version = 7400) const;
  // Returns the scene as a binary file, with its arrays deflated.
  std::string Binary(int version) const;

  std::string settings = "UnitScaleFactor=100";  // The properties of the file's GlobalSettings.

 private:
  int last_id_ = 0;
  int take_ = 0;   // The id of the last animation stack.
  int layer_ = 0;  // The id of the last animation layer.
  std::string objects_;
  std::string connections_;
};

// Returns an array in FBX's text form, as in "Name: *3 { a: 1,2,3 }".
std::string FbxArray(const std::string& name, const std::vector<double>& numbers);

}  // namespace posecast::test
