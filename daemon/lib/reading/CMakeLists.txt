campaign_library(reading core confined os YAML)
# A number on every line of a gigabyte goes through many small functions, and this saves a tenth.
target_compile_options(reading PRIVATE $<$<CONFIG:RelWithDebInfo>:-O3>)
