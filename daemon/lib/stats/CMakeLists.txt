campaign_library(stats model)
