# The Debian package that `cpack` makes in the build directory: see docs/installing.md.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The campaignd project" CACHE STRING "Who answers for the package")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "benchmark campaigns on HPC clusters")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
"A daemon for a login node that runs repetition, scaling and profiling
campaigns through Slurm or mpirun, and keeps every run in SQLite. Its
client shows medians, speed-up and efficiency, each with its interval.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "slurm-client, mpi-default-bin, linux-perf, bash-completion")
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_STRIP_FILES ON)

# Installing with DESTDIR gives the units the daemon's final path.
set(CPACK_SET_DESTDIR ON)
set(CPACK_INSTALL_PREFIX /usr)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/debian-stage.cmake)
set(CPACK_CAMPAIGN_BUILT_IN ${JSON_C_FILE} ${PCRE2_FILE} ${NETTLE_FILE} ${YAML_FILE} ${LUA_FILE}
  ${CAMPAIGN_CHART_JS})
list(FILTER CPACK_CAMPAIGN_BUILT_IN INCLUDE REGEX "\\.(a|js)$")
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
