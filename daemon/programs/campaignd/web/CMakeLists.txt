campaign_library(web)

find_file(CAMPAIGN_CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js NO_DEFAULT_PATH
          DOC "A browser build of Chart.js 3 or 4, or OFF for a web page without charts")
set(chart_js "")
if(CAMPAIGN_CHART_JS)
  set(chart_js ${CAMPAIGN_CHART_JS})
else()
  message(NOTICE "No Chart.js, so the web page and reports will lack their charts. "
                 "Install libjs-chart.js, or name a copy with -DCAMPAIGN_CHART_JS=FILE.")
endif()

# The files that match the patterns, one after another, become the string of that name.
set(strings "")
function(embed name)
  string(APPEND strings "const char ${name}[] = \"\"\n")
  foreach(pattern ${ARGN})
    file(GLOB files CONFIGURE_DEPENDS ${pattern})
    if(NOT files)
      message(FATAL_ERROR "There is no ${pattern} to embed")
    endif()
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
    foreach(file ${files})
      file(READ ${file} bytes HEX)
      string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
      string(APPEND strings "\"${bytes}\\n\"\n")
    endforeach()
  endforeach()
  set(strings "${strings};\n" PARENT_SCOPE)
endfunction()

embed(web_index index.html)
embed(web_icon icon.svg)
embed(web_style styles/*.css)
embed(web_chart_script ${chart_js})
embed(web_common_script common/*.js figures/*.js)
embed(web_page_script page/*.js)
embed(web_report_script report/*.js)
file(GENERATE OUTPUT assets.inc CONTENT "${strings}")
target_include_directories(web PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

# The API's description does not exist until the build has written it.
set(openapi ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/openapi.json)
add_custom_command(OUTPUT openapi.inc
  COMMAND ${CMAKE_COMMAND} -DINPUT=${openapi} -DOUTPUT=openapi.inc
          -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS write-openapi.json ${openapi} embed.cmake VERBATIM)
target_sources(web PRIVATE openapi.inc)
