/* places.h - where things are when nobody says otherwise. The caller frees each result. */
#pragma once

/* $XDG_STATE_HOME/campaignd */
char *default_state_directory(void);
/* $XDG_CONFIG_HOME/campaignd/config.yaml */
char *default_config_file(void);
/* $XDG_CONFIG_HOME/campaignd/presets */
char *own_presets_directory(void);
/* $CAMPAIGN_SOCKET, else below $XDG_RUNTIME_DIR, else in `state_directory`. */
char *default_socket(const char *state_directory);
/* One of our own programs: beside the running one, or where it is installed. NULL if absent. */
char *helper_path(const char *name);
/* The same for one of our files under share/. */
char *data_path(const char *name);
/* This machine's name. */
char *host_name(void);
