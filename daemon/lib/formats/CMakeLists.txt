pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_check_modules(EXPAT REQUIRED IMPORTED_TARGET expat)
# RHEL 8's libmagic has no pkg-config file.
find_library(MAGIC_LIBRARY magic REQUIRED)
campaign_library(formats core confined PkgConfig::EXPAT PkgConfig::YAML ${MAGIC_LIBRARY})
