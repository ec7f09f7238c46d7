/* What the embedded device headers hold, read from their text so that no list has to be kept beside them. */
#ifndef EK_FRONTEND_HEADERS_H
#define EK_FRONTEND_HEADERS_H

#include "base/text.h"
#include "frontend/dialect.h"

/* Whether any of them has a #define of `name`. */
bool ek_headers_define(const ek_embedded_file *headers, const char *name);

/* Whether any of them holds the word `name`. */
bool ek_headers_mention(const ek_embedded_file *headers, const char *name);

/* Appends an #include for each header that `code` asks for. A header states what asks for it in a comment near its top:
 * "Device: included for", then words, in which a final '*' matches any ending. */
void ek_headers_include(ek_text *source, const ek_embedded_file *headers, const char *code);

#endif
