# Newer Protobuf must be found by its own config; Debian's has only CMake's find module.
find_package(Protobuf CONFIG QUIET)
if(NOT Protobuf_FOUND)
  find_package(Protobuf MODULE REQUIRED)
endif()

find_package(absl CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(cpp-jwt CONFIG REQUIRED)
find_package(draco CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(glm CONFIG REQUIRED)
set(c-ares_FIND_QUIETLY TRUE)  # gRPC looks for it, and works without.
find_package(gRPC CONFIG REQUIRED QUIET)
find_package(hwy CONFIG REQUIRED)
find_package(meshoptimizer CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(prometheus-cpp CONFIG REQUIRED)
find_package(spdlog CONFIG REQUIRED)
find_package(TBB CONFIG REQUIRED)
find_package(Threads REQUIRED)
find_package(TinyGLTF CONFIG REQUIRED)
find_package(ZLIB REQUIRED)

# Bullet's own config has no targets.
find_package(PkgConfig REQUIRED)
pkg_check_modules(bullet REQUIRED IMPORTED_TARGET bullet-float64)

if(POSECAST_USE_MIMALLOC)
  find_package(mimalloc CONFIG REQUIRED)
endif()

# Its definitions decide its classes' layout. pkg-config gives them as options, where the linter does not look.
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
add_library(posecast_httplib INTERFACE)
target_link_libraries(posecast_httplib INTERFACE PkgConfig::httplib OpenSSL::SSL)
target_compile_definitions(posecast_httplib INTERFACE ${httplib_CFLAGS_OTHER})

if(POSECAST_BUILD_TESTS)
  find_package(GTest CONFIG REQUIRED)
endif()

if(POSECAST_BUILD_VIEWER)
  pkg_check_modules(viewer REQUIRED IMPORTED_TARGET imgui stb glfw3 epoxy)
endif()
