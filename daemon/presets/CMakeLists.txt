# Beside the programs too, where those that are not installed look for them.
file(MAKE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/presets SYMBOLIC)
install(DIRECTORY ./ DESTINATION ${CMAKE_INSTALL_DATADIR}/campaignd/presets
  FILES_MATCHING PATTERN *.yaml)
