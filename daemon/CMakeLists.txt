# One library per folder, made of all its sources: a dependency that points outward fails to link.
function(campaign_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
  list(FILTER sources EXCLUDE REGEX "/(main\\.c$|preload/[^/]*$)")
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

# A program that the daemon starts and users do not.
function(campaign_helper name)
  add_executable(${name} main.c)
  target_link_libraries(${name} PRIVATE ${ARGN})
  install(TARGETS ${name} DESTINATION ${CAMPAIGN_HELPER_DIR})
endfunction()

foreach(library base os model stats core confined reading formats launch identity profilers schedulers)
  add_subdirectory(lib/${library})
endforeach()
foreach(program agent planner reader doctor schema campaignd)
  add_subdirectory(programs/${program})
endforeach()
add_subdirectory(presets)

option(CAMPAIGN_SLURM "Build campaign-slurm if libslurm is found" ON)
if(CAMPAIGN_SLURM)
  add_subdirectory(programs/slurm)
endif()
