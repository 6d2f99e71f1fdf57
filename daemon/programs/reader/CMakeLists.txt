campaign_library(reader reading launch)
campaign_helper(campaign-read reader)
