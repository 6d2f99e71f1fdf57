add_executable(campaign-schema main.c)
target_link_libraries(campaign-schema PRIVATE formats schedulers)
# The copy beside the programs is for `campaignctl init` in a build that is not installed.
set(schema ${PROJECT_SOURCE_DIR}/docs/campaign.schema.json)
configure_file(${schema} ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/campaign.schema.json COPYONLY)
install(FILES ${schema} DESTINATION ${CMAKE_INSTALL_DATADIR}/campaignd)
