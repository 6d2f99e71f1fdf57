/* BRIDGE */
#include "api/handlers/handlers.h"
