campaign_library(model base)

# The one source in which RECORD and ENUM_NAMES also define their tables.
file(GLOB headers CONFIGURE_DEPENDS *.h)
list(TRANSFORM headers REPLACE "(.+)" "#include \"\\1\"\n")
string(JOIN "" includes ${headers})
file(GENERATE OUTPUT tables.c CONTENT "#define MODEL_TABLES\n${includes}")
target_sources(model PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/tables.c)
