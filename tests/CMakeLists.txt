add_subdirectory(unit)

# End-to-end tests that bring programs of their own.
file(GLOB lists CONFIGURE_DEPENDS e2e/*/CMakeLists.txt)
foreach(list ${lists})
  get_filename_component(folder ${list} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
