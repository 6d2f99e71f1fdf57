campaign_library(identity launch)
