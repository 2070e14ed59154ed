/* Entering a deed in the audit log, from the region's thread. */
#pragma once

#include "base/error.h"

struct agent;
struct region;

/* After the agent has used an estate's or a god's powers. The text is in the past tense, as in
 * "baked the terrain", and is cut to AUDIT_TEXT_SIZE. It is committed in the background; if it
 * cannot be, it goes to the server's log. */
void audit_note(const struct region *region, const struct agent *agent, const char *format, ...)
    PRINTF_LIKE(3);
