add_subdirectory(c)
# The modules have all the C libraries of an ordinary build.
if(posecast_is_self_contained OR NOT POSECAST_BUILD_WORLD)
  return()
endif()

# posecast_copy(TARGET FOLDER files...)
function(posecast_copy target folder)
  set(copies)
  foreach(file IN LISTS ARGN)
    cmake_path(GET file FILENAME name)
    add_custom_command(OUTPUT ${folder}/${name} COMMAND ${CMAKE_COMMAND} -E copy ${file} ${folder}/${name} DEPENDS ${file})
    list(APPEND copies ${folder}/${name})
  endforeach()
  add_custom_target(${target} ALL DEPENDS ${copies})
endfunction()

# build/python is the package as its wheel has it, with the C libraries inside.
set(python ${PROJECT_BINARY_DIR}/python)
file(GLOB python_files CONFIGURE_DEPENDS python/posecast/*.py python/posecast/py.typed)
posecast_copy(posecast_python ${python}/posecast ${python_files})
add_custom_target(posecast_python_libraries
  COMMAND ${CMAKE_COMMAND} -E make_directory ${python}/posecast
  COMMAND ${CMAKE_COMMAND} -E copy_if_different $<TARGET_FILE:posecast_shared_messages>
    $<TARGET_FILE:posecast_client_c> $<TARGET_FILE:posecast_player_c> $<TARGET_FILE:posecast_world_c> ${python}/posecast
  DEPENDS posecast_client_c posecast_player_c posecast_world_c)
add_dependencies(posecast_python posecast_python_libraries)
configure_file(python/pyproject.toml ${python}/pyproject.toml @ONLY)
string(TOLOWER ${CMAKE_SYSTEM_NAME}_${CMAKE_SYSTEM_PROCESSOR} platform)
file(CONFIGURE OUTPUT ${python}/setup.cfg CONTENT "[bdist_wheel]\nplat_name = ${platform}\n")

set(POSECAST_PYTHON /usr/bin/python3 CACHE FILEPATH "The Python that builds the wheel, and runs the tests")
add_custom_target(posecast_wheel
  COMMAND ${POSECAST_PYTHON} -m build --wheel --no-isolation --outdir ${PROJECT_BINARY_DIR}/packages ${python}
  DEPENDS posecast_python)

# build/lua has the modules, if there are Lua's headers. The host program brings Lua itself.
find_path(POSECAST_LUA_INCLUDE_DIR lua.hpp PATH_SUFFIXES lua5.4 lua54 lua-5.4)
if(POSECAST_LUA_INCLUDE_DIR)
  posecast_target(posecast_lua MODULE FILES lua/*.cc PRIVATE posecast_client_c posecast_world_c)
  target_include_directories(posecast_lua SYSTEM PRIVATE ${POSECAST_LUA_INCLUDE_DIR})
  set_target_properties(posecast_lua PROPERTIES
    PREFIX "" OUTPUT_NAME native LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lua/posecast
    INSTALL_RPATH $ORIGIN/../../..)
  file(GLOB lua_files CONFIGURE_DEPENDS lua/posecast/*.lua)
  posecast_copy(posecast_lua_files ${PROJECT_BINARY_DIR}/lua/posecast ${lua_files})
  add_dependencies(posecast_lua posecast_lua_files)
endif()
