// make_specimens FOLDER: writes a file of each stored format there. Run it when a format gets a new version.
#include <cstdio>
#include <exception>

#include "formats/specimens.h"

int main(int argc, char** argv) {
  try {
    if (argc == 2) {
      posecast::test::WriteSpecimens(std::filesystem::absolute(argv[1]));
      return 0;
    }
    std::fputs("usage: make_specimens FOLDER\n", stderr);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
  }
  return 1;
}
