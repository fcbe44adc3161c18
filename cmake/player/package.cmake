# Links the self-contained player, and says which files go into its package. The target is posecast_package, and the
# install component is `player`.
include(${CMAKE_CURRENT_LIST_DIR}/library.cmake)
posecast_read_functions(player functions)

if(EMSCRIPTEN)
  # The structs of a character's state name their padding.
  target_compile_options(posecast_graph PUBLIC -Wno-unused-private-field)
endif()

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
    -sINCOMING_MODULE_JS_API=instantiateWasm -sEXPORTED_RUNTIME_METHODS=wasmMemory -sEXPORTED_FUNCTIONS=_malloc,_free,${exports})
  install(FILES ${output}/${name}.js ${output}/${name}.wasm DESTINATION wasm)
  add_dependencies(posecast_package ${target})
endfunction()

if(EMSCRIPTEN)
  posecast_web_player(predicting ${functions})
  list(FILTER functions EXCLUDE REGEX "^posecast_player_predict")
  posecast_web_player(watching ${functions})

  configure_file(sdk/web/package.json ${output}/package.json @ONLY)
  install(FILES ${output}/package.json sdk/web/README.md DESTINATION .)
  posecast_install_notice(emscripten ${EMSCRIPTEN_ROOT_PATH}/LICENSE)
  posecast_install_notice(musl ${EMSCRIPTEN_ROOT_PATH}/system/lib/libc/musl/COPYRIGHT)
  posecast_install_notice(llvm ${EMSCRIPTEN_ROOT_PATH}/system/lib/libcxx/LICENSE.TXT)
else()
  posecast_native_library(player posecast_player)
endif()

install(FILES ${headers}/player.h DESTINATION include/posecast/c)
