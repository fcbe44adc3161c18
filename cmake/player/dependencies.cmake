# In a self-contained build, this takes the place of ../dependencies.cmake. It compiles the other libraries from their
# sources, so that they are linked into the player, and it takes the programs that generate code from the host.
set(POSECAST_PLAYER_SOURCES "" CACHE PATH "A folder with the sources of the libraries that the player links")
set(POSECAST_GENERATOR "" CACHE FILEPATH "The posecast_generator of an ordinary build of the same sources")
if(NOT POSECAST_PLAYER_SOURCES OR NOT POSECAST_GENERATOR)
  message(FATAL_ERROR "A self-contained build needs POSECAST_PLAYER_SOURCES and POSECAST_GENERATOR. "
    "`./dev package` sets them.")
endif()
set(sources ${POSECAST_PLAYER_SOURCES})

find_program(POSECAST_PROTOC protoc REQUIRED)
add_executable(protobuf::protoc IMPORTED)
set_target_properties(protobuf::protoc PROPERTIES IMPORTED_LOCATION ${POSECAST_PROTOC})
add_executable(posecast_generator IMPORTED)
set_target_properties(posecast_generator PROPERTIES IMPORTED_LOCATION ${POSECAST_GENERATOR})

# With a section for each function, the linker can drop those that the player does not call. MinGW's linker cannot, and
# it would then store zeroed variables in the file.
if(NOT WIN32)
  add_compile_options(-ffunction-sections -fdata-sections)
endif()
# This keeps the builder's folders out of the library's messages.
add_compile_options(-fmacro-prefix-map=${sources}/=)
if(EMSCRIPTEN)
  add_compile_options(-Oz -msimd128)
  # Clang's precompiled headers hold paths and times, so ccache could not reuse anything that was compiled with one.
  set(CMAKE_DISABLE_PRECOMPILE_HEADERS ON)
else()
  add_compile_options(-Os)
endif()
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  # The loader never unloads a library that has one of GCC's unique symbols.
  add_compile_options(-fno-gnu-unique)
endif()

# posecast_dependency(TARGET ALIAS FOLDER [files...]) is for a library that has at most a few files to compile.
function(posecast_dependency target alias folder)
  if(ARGN)
    list(TRANSFORM ARGN PREPEND ${sources}/)
    add_library(${target} STATIC ${ARGN})
    target_include_directories(${target} SYSTEM PUBLIC ${sources}/${folder})
  else()
    add_library(${target} INTERFACE)
    target_include_directories(${target} SYSTEM INTERFACE ${sources}/${folder})
  endif()
  add_library(${alias} ALIAS ${target})
endfunction()

block()
  if(EMSCRIPTEN)
    # Abseil warns of a processor that it does not know. Only its random numbers depend on this, and they are not built.
    set(CMAKE_SYSTEM_PROCESSOR x86_64)
  else()
    set(CMAKE_POSITION_INDEPENDENT_CODE ON)
  endif()
  set(CMAKE_UNITY_BUILD OFF)
  set(CMAKE_COMPILE_WARNING_AS_ERROR OFF)
  set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
  string(APPEND CMAKE_CXX_FLAGS " -w -ffp-contract=off")

  set(ABSL_PROPAGATE_CXX_STD ON)
  add_subdirectory(${sources}/abseil abseil EXCLUDE_FROM_ALL SYSTEM)
  # Debian's Abseil asks for libatomic, which only some 32-bit processors need, and which Emscripten lacks.
  get_directory_property(folders DIRECTORY ${sources}/abseil/absl SUBDIRECTORIES)
  foreach(folder IN LISTS folders)
    get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
    foreach(target IN LISTS targets)
      get_property(libraries TARGET ${target} PROPERTY INTERFACE_LINK_LIBRARIES)
      list(FILTER libraries EXCLUDE REGEX "-latomic|-Wl,--(push|pop)-state")
      set_property(TARGET ${target} PROPERTY INTERFACE_LINK_LIBRARIES ${libraries})
    endforeach()
  endforeach()

  foreach(option INSTALL BUILD_TESTS BUILD_PROTOC_BINARIES WITH_ZLIB)
    set(protobuf_${option} OFF)
  endforeach()
  add_subdirectory(${sources}/protobuf protobuf EXCLUDE_FROM_ALL SYSTEM)
  # The player calls nothing in these files, so they are not compiled.
  get_target_property(files libprotobuf SOURCES)
  list(FILTER files EXCLUDE REGEX "/google/protobuf/(util|compiler)/")
  list(FILTER files EXCLUDE REGEX "/(api|duration|empty|field_mask|source_context|timestamp|type|wrappers)\\.pb")
  set_target_properties(libprotobuf PROPERTIES SOURCES "${files}")

  posecast_dependency(hwy hwy::hwy highway highway/hwy/aligned_allocator.cc highway/hwy/targets.cc)
  posecast_dependency(fmt fmt::fmt fmtlib/include fmtlib/src/format.cc)
  posecast_dependency(glm glm::glm glm)
  posecast_dependency(nlohmann_json nlohmann_json::nlohmann_json nlohmann-json3/include)
  posecast_dependency(rapidjson posecast_found::rapidjson rapidjson/include)
endblock()
