#include "web/assets.h"

#include "assets.inc"

const char web_openapi[] =
#include "openapi.inc"
    ;
