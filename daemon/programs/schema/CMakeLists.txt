add_executable(campaign-schema main.c jsonschema.c openapi.c queries.c)
target_link_libraries(campaign-schema PRIVATE formats schedulers)

# Written beside the programs, where tests and an uninstalled `campaignctl init` look for them.
function(describe name)
  set(output ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name})
  add_custom_command(OUTPUT ${output}
    COMMAND campaign-schema ${ARGN} > ${output}.new
    COMMAND ${CMAKE_COMMAND} -E rename ${output}.new ${output}
    DEPENDS campaign-schema ${ARGN} VERBATIM)
  add_custom_target(write-${name} ALL DEPENDS ${output})
  install(FILES ${output} DESTINATION ${CMAKE_INSTALL_DOCDIR}/docs)
endfunction()
describe(campaign.schema.json)
describe(openapi.json ${CMAKE_CURRENT_SOURCE_DIR}/openapi.yaml)
install(FILES ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/campaign.schema.json
  DESTINATION ${CMAKE_INSTALL_DATADIR}/campaignd)
