# cmake -P: writes the file INPUT into OUTPUT as a string literal of C.
file(READ ${INPUT} bytes HEX)
string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
file(WRITE ${OUTPUT} "\"${bytes}\"\n")
