campaign_library(reading core confined os YAML)
