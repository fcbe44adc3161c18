# The toolchain of the Windows player: MinGW-w64 with POSIX threads, since GCC 12 has std::mutex only with those.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR x86_64)
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc-posix)
set(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++-posix)
# On Windows, GCC aligns the stack to only 16 bytes, yet spills AVX vectors with instructions that need 32 or 64.
set(CMAKE_CXX_FLAGS_INIT -Wa,-muse-unaligned-vector-move)
