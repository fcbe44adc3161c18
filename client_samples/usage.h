// The samples take no flags. Any flag prints the usage, so that it is not mistaken for an address or a folder.
#pragma once

#include <cstdlib>
#include <iostream>
#include <string_view>

// Prints the usage and ends the program if there is a flag: with success for --help or -h, and with status 2 otherwise.
inline void ExitWithUsageOnFlag(int argc, char** argv, std::string_view usage) {
  for (int i = 1; i < argc; ++i) {
    const std::string_view argument = argv[i];
    if (!argument.starts_with('-')) continue;
    const bool wants_help = argument == "--help" || argument == "-h";
    (wants_help ? std::cout : std::cerr) << "usage: " << usage << '\n' << std::flush;
    std::_Exit(wants_help ? 0 : 2);
  }
}
