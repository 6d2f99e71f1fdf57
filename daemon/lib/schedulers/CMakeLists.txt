campaign_library(schedulers core os)

# Nothing calls a scheduler by name, so the linker is told to take in each folder's NAME_scheduler.
file(GLOB members CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*.c)
list(TRANSFORM members REPLACE "/.*" "_scheduler")
list(REMOVE_DUPLICATES members)
list(TRANSFORM members PREPEND LINKER:--undefined=)
target_link_options(schedulers INTERFACE ${members})

# Beside the programs, as it has to find campaign-slurm in the way that the daemon does.
if(CAMPAIGN_TESTS)
  add_executable(backend-driver ${PROJECT_SOURCE_DIR}/tests/e2e/backend-driver.c)
  target_link_libraries(backend-driver PRIVATE schedulers)
endif()
