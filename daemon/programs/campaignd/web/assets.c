#include "web/assets.h"

#include "assets.inc"
