campaign_library(confined base model LUA)
