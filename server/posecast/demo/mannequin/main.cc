// make_mannequin OUT.glb: writes the demo character's model. The build runs this.

#include <fstream>
#include <iostream>

#include "posecast/demo/mannequin/glb.h"
#include "posecast/demo/mannequin/mannequin.h"

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: make_mannequin OUT.glb\n";
    return 2;
  }
  std::ofstream out(argv[1], std::ios::binary);
  posecast::mannequin::WriteGlb(posecast::mannequin::BuildMannequin(), out);
  out.close();
  if (!out) {
    std::cerr << "make_mannequin: cannot write " << argv[1] << '\n';
    return 1;
  }
  return 0;
}
