# Links the self-contained player, and says which files go into its package. The target is posecast_package, and the
# install component is `player`.
set(headers ${PROJECT_SOURCE_DIR}/sdk/bindings/c/posecast/c)
set(output ${PROJECT_BINARY_DIR}/package)

# The library exports exactly the functions that its header declares.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers}/player.h)
file(READ ${headers}/player.h declarations)
string(REGEX REPLACE "//[^\n]*" "" declarations "${declarations}")
string(REGEX MATCHALL "posecast_player_[a-z0-9_]+\\(" functions "${declarations}")
list(TRANSFORM functions REPLACE "\\(" "")

# The code that runs on every frame is compiled for speed, and the rest for size.
target_compile_options(posecast_pose PRIVATE -O2)
target_compile_options(posecast_skeleton PRIVATE -O2)
foreach(target posecast_wire posecast_playback)
  target_compile_options(${target} PRIVATE $<IF:$<BOOL:${EMSCRIPTEN}>,-Os,-O2>)
  set_target_properties(${target} PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
endforeach()

if(EMSCRIPTEN)
  # The structs of a character's state name their padding.
  target_compile_options(posecast_graph PUBLIC -Wno-unused-private-field)
endif()

# The products have no code of their own. The linker takes what their exports need from the static libraries.
file(CONFIGURE OUTPUT ${output}/empty.cc CONTENT "")
set(CMAKE_UNITY_BUILD OFF)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME player)

function(posecast_install_notice name file)
  install(FILES ${file} DESTINATION licenses RENAME ${name}.txt)
endfunction()

# posecast_web_player(NAME functions...) makes NAME.wasm, and NAME.js, which starts it.
function(posecast_web_player name)
  set(target posecast_${name})
  list(TRANSFORM ARGN PREPEND _)
  list(JOIN ARGN "," exports)
  add_executable(${target} ${output}/empty.cc)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${output})
  target_link_libraries(${target} PRIVATE posecast_player_c)
  # Above -O1, Emscripten runs Binaryen's optimizer, and conda-forge's is too old for its compiler. The stack comes first
  # in memory, so that overflowing it is a trap.
  target_link_options(${target} PRIVATE -O1 --no-entry LINKER:--strip-all,--compress-relocations,--stack-first
    -sASSERTIONS=0 -sSTACK_SIZE=1MB -sINITIAL_HEAP=4MB -sALLOW_MEMORY_GROWTH=1
    -sMODULARIZE=1 -sEXPORT_ES6=1 -sENVIRONMENT=web,worker,node -sFILESYSTEM=0 -sDYNAMIC_EXECUTION=0
    -sINCOMING_MODULE_JS_API=locateFile -sEXPORTED_RUNTIME_METHODS=wasmMemory -sEXPORTED_FUNCTIONS=_malloc,_free,${exports})
  install(FILES ${output}/${name}.js ${output}/${name}.wasm DESTINATION wasm)
  add_dependencies(posecast_package ${target})
endfunction()

add_custom_target(posecast_package)
if(EMSCRIPTEN)
  posecast_web_player(predicting ${functions})
  list(FILTER functions EXCLUDE REGEX "^posecast_player_predict")
  posecast_web_player(watching ${functions})

  configure_file(sdk/web/package.json ${output}/package.json @ONLY)
  install(FILES ${output}/package.json DESTINATION .)
  install(DIRECTORY sdk/web/ DESTINATION . FILES_MATCHING REGEX "\\.(js|ts|md)$")
  posecast_install_notice(emscripten ${EMSCRIPTEN_ROOT_PATH}/LICENSE)
  posecast_install_notice(musl ${EMSCRIPTEN_ROOT_PATH}/system/lib/libc/musl/COPYRIGHT)
  posecast_install_notice(llvm ${EMSCRIPTEN_ROOT_PATH}/system/lib/libcxx/LICENSE.TXT)
else()
  add_library(posecast_library SHARED ${output}/empty.cc)
  set_target_properties(posecast_library PROPERTIES OUTPUT_NAME posecast_player)
  target_link_libraries(posecast_library PRIVATE posecast_player_c)
  list(TRANSFORM functions PREPEND LINKER:--require-defined= OUTPUT_VARIABLE required)
  target_link_options(posecast_library PRIVATE -s LINKER:--gc-sections ${required})
  if(WIN32)
    list(JOIN functions "\n" lines)
    file(CONFIGURE OUTPUT ${output}/posecast_player.def CONTENT "LIBRARY posecast_player.dll\nEXPORTS\n${lines}\n")
    target_sources(posecast_library PRIVATE ${output}/posecast_player.def)
    set_target_properties(posecast_library PROPERTIES PREFIX "")
    # Windows does not come with MinGW's C++ runtime.
    target_link_options(posecast_library PRIVATE -static LINKER:--no-insert-timestamp)
    install(FILES ${output}/posecast_player.def DESTINATION .)
    find_file(POSECAST_MINGW_NOTICE copyright PATHS /usr/share/doc/mingw-w64-common NO_DEFAULT_PATH REQUIRED)
    posecast_install_notice(mingw-w64 ${POSECAST_MINGW_NOTICE})
  else()
    # Everything else is local, so that it can never bind to another copy of the player, or to a game's own Protobuf.
    list(JOIN functions ";\n" lines)
    file(CONFIGURE OUTPUT ${output}/exports.map CONTENT "{ global:\n${lines};\nlocal: *; };\n")
    target_link_options(posecast_library PRIVATE
      LINKER:--version-script=${output}/exports.map LINKER:--no-undefined,--as-needed,-z,relro,-z,now)
  endif()
  install(TARGETS posecast_library RUNTIME DESTINATION . LIBRARY DESTINATION . ARCHIVE DESTINATION .)
  add_dependencies(posecast_package posecast_library)
endif()

install(FILES ${headers}/common.h ${headers}/scene.h ${headers}/player.h DESTINATION include/posecast/c)
foreach(notice abseil/LICENSE fmtlib/LICENSE.rst glm/copying.txt highway/LICENSE nlohmann-json3/LICENSE.MIT
    protobuf/LICENSE rapidjson/license.txt)
  cmake_path(GET notice PARENT_PATH name)
  posecast_install_notice(${name} ${POSECAST_PLAYER_SOURCES}/${notice})
endforeach()
