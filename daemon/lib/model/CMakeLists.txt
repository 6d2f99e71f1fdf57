campaign_library(model base)

# The one source in which RECORD and ENUM_NAMES also define their tables.
file(GLOB headers CONFIGURE_DEPENDS *.h)
list(TRANSFORM headers REPLACE "(.+)" "#include \"\\1\"\n")
string(JOIN "" includes ${headers})
file(GENERATE OUTPUT all_records.h CONTENT "${includes}")
file(GENERATE OUTPUT tables.c CONTENT "#define MODEL_TABLES\n#include \"all_records.h\"\n")
target_sources(model PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/tables.c)
target_include_directories(model PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

# A program keeps only the tables that it uses: see catalogue.c.
target_compile_options(model PRIVATE -ffunction-sections -fdata-sections)
target_link_options(model INTERFACE LINKER:--gc-sections)
