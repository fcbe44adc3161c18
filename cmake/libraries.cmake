# What each part links with, for this build and for the installed package. Arguments go to each search.

macro(posecast_find_shared_libraries)
  # Newer Protobuf must be found by its own config; Debian's has only CMake's find module.
  find_package(Protobuf CONFIG QUIET)
  if(NOT Protobuf_FOUND)
    find_package(Protobuf MODULE ${ARGN})
  endif()
  find_package(absl CONFIG ${ARGN})
  find_package(glm CONFIG ${ARGN})
  find_package(hwy CONFIG ${ARGN})
  find_package(nlohmann_json CONFIG ${ARGN})
  find_package(Threads ${ARGN})
endmacro()

macro(posecast_find_client_libraries)
  set(c-ares_FIND_QUIETLY TRUE)  # gRPC looks for it, and works without.
  find_package(gRPC CONFIG QUIET ${ARGN})
endmacro()

macro(posecast_find_world_libraries)
  find_package(draco CONFIG ${ARGN})
  find_package(fmt CONFIG ${ARGN})
  find_package(meshoptimizer CONFIG ${ARGN})
  find_package(TBB CONFIG ${ARGN})
  find_package(TinyGLTF CONFIG ${ARGN})
  find_package(ZLIB ${ARGN})
  # Bullet's own config has no targets.
  find_package(PkgConfig ${ARGN})
  pkg_check_modules(bullet ${ARGN} IMPORTED_TARGET bullet-float64)
endmacro()

macro(posecast_find_server_libraries)
  find_package(cpp-jwt CONFIG ${ARGN})
  find_package(OpenSSL 3 ${ARGN})
  find_package(prometheus-cpp CONFIG ${ARGN})
  find_package(spdlog CONFIG ${ARGN})
  pkg_check_modules(httplib ${ARGN} IMPORTED_TARGET cpp-httplib)
endmacro()
