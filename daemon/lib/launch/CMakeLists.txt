campaign_library(launch base os core)
