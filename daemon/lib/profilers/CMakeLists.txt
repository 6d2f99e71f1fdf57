campaign_library(profilers base os core)
