campaign_library(core base stats PCRE2)
