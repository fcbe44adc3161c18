# What the self-contained packages have in common: how a library is linked, and the headers and notices beside it.
set(headers ${PROJECT_SOURCE_DIR}/sdk/bindings/c/posecast/c)
set(output ${PROJECT_BINARY_DIR}/package)

# The products have no code of their own. The linker takes what their exports need from the static libraries.
file(CONFIGURE OUTPUT ${output}/empty.cc CONTENT "")
set(CMAKE_UNITY_BUILD OFF)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME player)
add_custom_target(posecast_package)

# The code that runs on every frame is compiled for speed, and the rest for size.
target_compile_options(posecast_pose PRIVATE -O2)
target_compile_options(posecast_skeleton PRIVATE -O2)
foreach(target posecast_wire posecast_playback)
  target_compile_options(${target} PRIVATE $<IF:$<BOOL:${EMSCRIPTEN}>,-Os,-O2>)
  set_target_properties(${target} PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
endforeach()

function(posecast_install_notice name file)
  install(FILES ${file} DESTINATION licenses RENAME ${name}.txt)
endfunction()

# posecast_install_notices(FOLDER notices...) is for notices in FOLDER, each in a subfolder that has its library's name.
function(posecast_install_notices folder)
  foreach(notice IN LISTS ARGN)
    cmake_path(GET notice PARENT_PATH name)
    posecast_install_notice(${name} ${folder}/${notice})
  endforeach()
endfunction()

# Sets `variable` to the functions that the header NAME.h declares.
function(posecast_read_functions name variable)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers}/${name}.h)
  file(READ ${headers}/${name}.h declarations)
  string(REGEX REPLACE "//[^\n]*" "" declarations "${declarations}")
  string(REGEX MATCHALL "posecast_[a-z0-9_]+\\(" functions "${declarations}")
  list(TRANSFORM functions REPLACE "\\(" "")
  set(${variable} ${functions} PARENT_SCOPE)
endfunction()

# posecast_native_library(NAME FILE) makes the target posecast_NAME_library: a shared library with the stem FILE, which
# exports exactly the functions of NAME.h.
function(posecast_native_library name file)
  set(target posecast_${name}_library)
  posecast_read_functions(${name} functions)
  add_library(${target} SHARED ${output}/empty.cc)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${file})
  target_link_libraries(${target} PRIVATE posecast_${name}_c)
  list(TRANSFORM functions PREPEND LINKER:--require-defined= OUTPUT_VARIABLE required)
  target_link_options(${target} PRIVATE -s LINKER:--gc-sections ${required})
  if(WIN32)
    list(JOIN functions "\n" lines)
    file(CONFIGURE OUTPUT ${output}/${file}.def CONTENT "LIBRARY ${file}.dll\nEXPORTS\n${lines}\n")
    target_sources(${target} PRIVATE ${output}/${file}.def)
    set_target_properties(${target} PROPERTIES PREFIX "")
    # Windows does not come with MinGW's C++ runtime.
    target_link_options(${target} PRIVATE -static LINKER:--no-insert-timestamp)
    install(FILES ${output}/${file}.def DESTINATION .)
    find_file(POSECAST_MINGW_NOTICE copyright PATHS /usr/share/doc/mingw-w64-common NO_DEFAULT_PATH REQUIRED)
    posecast_install_notice(mingw-w64 ${POSECAST_MINGW_NOTICE})
  else()
    # Everything else is local, so that it can never bind to another of these libraries, or to a game's own Protobuf.
    list(JOIN functions ";\n" lines)
    file(CONFIGURE OUTPUT ${output}/${file}.map CONTENT "{ global:\n${lines};\nlocal: *; };\n")
    target_link_options(${target} PRIVATE
      LINKER:--version-script=${output}/${file}.map LINKER:--no-undefined,--as-needed,-z,relro,-z,now)
    set_target_properties(${target} PROPERTIES LINK_DEPENDS ${output}/${file}.map)
  endif()
  install(TARGETS ${target} RUNTIME DESTINATION . LIBRARY DESTINATION . ARCHIVE DESTINATION .)
  add_dependencies(posecast_package ${target})
endfunction()

install(FILES ${headers}/common.h ${headers}/scene.h DESTINATION include/posecast/c)
posecast_install_notices(${POSECAST_PLAYER_SOURCES} abseil/LICENSE fmtlib/LICENSE.rst glm/copying.txt highway/LICENSE
  nlohmann-json3/LICENSE.MIT protobuf/LICENSE rapidjson/license.txt)
