#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace posecast::test {

// Writes a small FBX scene. Properties are given as in "Lcl Translation=1,2,3; RotationOrder=5".
class FbxWriter {
 public:
  static constexpr uint32_t kHeld = 0x2, kNext = 0x102, kLinear = 0x4, kUser = 0x408, kAuto = 0x2108, kClamped = 0x6108,
                            kTcb = 0x208;

  struct Key {
    double time;
    double value;
    uint32_t flags = kLinear;
    float out_slope = 0;
    float next_slope = 0;
    int out_weight = 0;  // In ten-thousandths, as is the next. Unless it is 0, both count.
    int next_weight = 0;
  };

  // These return the object's id. A `parent` of 0 is the scene.
  int Add(const std::string& kind, const std::string& name, const std::string& type, int parent,
          const std::string& properties = "", const std::string& body = "");
  int Bone(const std::string& name, int parent, const std::string& properties = "") {
    return Add("Model", name, "LimbNode", parent, properties);
  }
  // Later curves go on its base layer, or on the last layer that was added.
  void Take(const std::string& name, double start, double stop);
  int Layer(const std::string& properties);
  void Animate(int object, const std::string& property, const std::string& channel, const std::vector<Key>& keys,
               const std::string& body = "");
  void Connect(int child, int parent, const std::string& property = "");

  std::string Text(int version = 7400) const;
  // With its arrays deflated.
  std::string Binary(int version) const;

  std::string settings = "UnitScaleFactor=100";

 private:
  int last_id_ = 0;
  int take_ = 0;
  int layer_ = 0;
  std::string objects_;
  std::string connections_;
};

// As "Name: *3 { a: 1,2,3 }".
std::string FbxArray(const std::string& name, const std::vector<double>& numbers);

}  // namespace posecast::test
