pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)
campaign_library(reading core confined os PkgConfig::YAML)
