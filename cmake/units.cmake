# Merging source files into units, so that the headers that they share are parsed once.

# Writes a file that includes the given sources. It names them from the include path, and not from the root as CMake's
# own unity files do, so that ccache finds the same unit in any checkout.
function(posecast_write_unit unit)
  list(TRANSFORM ARGN REPLACE ".+" "#include \"\\0\"\n" OUTPUT_VARIABLE lines)
  list(JOIN lines "" content)
  file(CONFIGURE OUTPUT ${unit} CONTENT "${content}")
endfunction()

# Replaces the list of sources in `variable` by units of `size` sources each.
function(posecast_merge_sources target variable size)
  set(units)
  list(LENGTH ${variable} count)
  math(EXPR last "${count} - 1")
  foreach(first RANGE 0 ${last} ${size})
    list(SUBLIST ${variable} ${first} ${size} batch)
    list(APPEND units ${CMAKE_CURRENT_BINARY_DIR}/units/${target}_${first}.cc)
    posecast_write_unit(${CMAKE_CURRENT_BINARY_DIR}/units/${target}_${first}.cc ${batch})
  endforeach()
  set(${variable} ${units} PARENT_SCOPE)
endfunction()
