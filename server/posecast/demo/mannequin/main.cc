// make_mannequin FOLDER: writes the demo characters' models there. The build runs this.

#include <filesystem>
#include <fstream>
#include <iostream>

#include "posecast/demo/mannequin/glb.h"
#include "posecast/demo/mannequin/mannequin.h"

namespace {

bool Write(const posecast::mannequin::Mannequin& character, const std::filesystem::path& file) {
  std::ofstream out(file, std::ios::binary);
  posecast::mannequin::WriteGlb(character, out);
  out.close();
  if (!out) std::cerr << "make_mannequin: cannot write " << file.string() << '\n';
  return out.good();
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: make_mannequin FOLDER\n";
    return 2;
  }
  const std::filesystem::path folder = argv[1];
  const bool has_written = Write(posecast::mannequin::BuildMannequin(), folder / "mannequin.glb") &&
                           Write(posecast::mannequin::BuildDwarf(), folder / "dwarf.glb");
  return has_written ? 0 : 1;
}
