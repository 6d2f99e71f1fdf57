pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

# LIBRARY/SUBJECT.c becomes the test LIBRARY-SUBJECT, linked with that library alone.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*.c)
foreach(source ${sources})
  get_filename_component(library ${source} DIRECTORY)
  get_filename_component(subject ${source} NAME_WE)
  add_executable(${library}-${subject} ${source})
  target_include_directories(${library}-${subject} PRIVATE . ${PROJECT_SOURCE_DIR})
  target_compile_definitions(${library}-${subject} PRIVATE TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
  target_link_libraries(${library}-${subject} PRIVATE ${library} PkgConfig::CMOCKA)
  # These know the schedulers only through their list, which is empty until some are linked.
  if(library MATCHES "^(core|formats|launch)$")
    target_link_libraries(${library}-${subject} PRIVATE schedulers)
  endif()
  add_test(NAME ${library}-${subject} COMMAND ${library}-${subject})
endforeach()
add_subdirectory(loop/simulation)

# Nearly all of their time goes into repeating trials, which shows a sanitizer nothing new.
set_tests_properties(core-spread stats-effects stats-family stats-offsets stats-race stats-stopping
                     PROPERTIES LABELS trials)
