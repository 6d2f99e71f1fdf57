campaign_library(os model NETTLE)
file(RELATIVE_PATH helpers ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBEXECDIR}/campaignd)
file(RELATIVE_PATH data ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/campaignd)
file(RELATIVE_PATH data_from_helpers ${CMAKE_INSTALL_FULL_LIBEXECDIR}/campaignd
  ${CMAKE_INSTALL_FULL_DATADIR}/campaignd)
target_compile_definitions(os PRIVATE HELPERS_FROM_BIN="${helpers}" DATA_FROM_BIN="${data}"
  DATA_FROM_HELPERS="${data_from_helpers}")
