campaign_library(schedulers core os)

# Beside the programs, as it has to find campaign-slurm in the way that the daemon does.
if(CAMPAIGN_TESTS)
  add_executable(backend-driver ${PROJECT_SOURCE_DIR}/tests/e2e/backend-driver.c)
  target_link_libraries(backend-driver PRIVATE schedulers)
endif()
