# The toolchain of the player for Linux on 64-bit Arm.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
# A char is signed on every other platform. GCC's notes of ABI changes concern only C++, which the player does not export.
set(CMAKE_CXX_FLAGS_INIT "-fsigned-char -Wno-psabi")
