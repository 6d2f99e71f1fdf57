# Man pages: CMake puts in the version, and campaign-manual what the code and the manual hold.
string(TIMESTAMP MONTH "%Y-%m" UTC)
file(GLOB manual CONFIGURE_DEPENDS *.md)
set(pages "")
foreach(page campaignctl.1 campaignd.1 campaign-file.5)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${page})
  configure_file(man/${page}.in ${output}.in @ONLY)
  add_custom_command(OUTPUT ${output}
    COMMAND campaignd --help > ${output}.help
    COMMAND campaign-manual ${output}.in < ${output}.help > ${output}.new
    COMMAND ${CMAKE_COMMAND} -E rename ${output}.new ${output}
    DEPENDS campaignd campaign-manual ${output}.in ${manual}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} VERBATIM)
  string(REGEX MATCH ".$" section ${page})
  install(FILES ${output} DESTINATION ${CMAKE_INSTALL_MANDIR}/man${section})
  list(APPEND pages ${output})
endforeach()
add_custom_target(man-pages ALL DEPENDS ${pages})

# Laid out as in the checkout, so that links hold. The quick start builds a checkout, and needs one.
install(FILES ../README.md ../LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY ./ DESTINATION ${CMAKE_INSTALL_DOCDIR}/docs USE_SOURCE_PERMISSIONS
  REGEX "/docs/+(\\./)?(CMakeLists\\.txt|man|examples/quickstart)$" EXCLUDE)
