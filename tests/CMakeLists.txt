add_subdirectory(unit)

# The programs once more, in build/NAME, from the same objects and with one more source linked in.
function(programs_with name source)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${name})
  add_library(${name} OBJECT ${source})
  target_link_libraries(${name} PRIVATE ${ARGN})
  foreach(program campaignd campaign-plan campaign-read campaign-agent campaign-doctor campaignctl)
    get_target_property(libraries ${program} LINK_LIBRARIES)
    add_executable(${name}-${program} $<TARGET_OBJECTS:${program}>)
    target_link_libraries(${name}-${program} PRIVATE ${name} ${libraries})
    set_target_properties(${name}-${program} PROPERTIES OUTPUT_NAME ${program})
  endforeach()
endfunction()

# End-to-end tests that bring programs of their own.
file(GLOB lists CONFIGURE_DEPENDS e2e/*/CMakeLists.txt)
foreach(list ${lists})
  get_filename_component(folder ${list} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
