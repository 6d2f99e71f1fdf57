pkg_check_modules(MICROHTTPD REQUIRED IMPORTED_TARGET libmicrohttpd)
campaign_library(api loop formats web profilers PkgConfig::MICROHTTPD)

set(description ${CMAKE_CURRENT_SOURCE_DIR}/../../schema/openapi.yaml)
add_custom_command(OUTPUT queries.inc
  COMMAND campaign-schema ${description} --queries > queries.new
  COMMAND ${CMAKE_COMMAND} -E rename queries.new queries.inc
  DEPENDS campaign-schema ${description} VERBATIM)
target_sources(api PRIVATE queries.inc)
target_include_directories(api PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
