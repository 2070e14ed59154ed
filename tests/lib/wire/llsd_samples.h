/* Random LLSD values, and comparing them. */
#pragma once

#include "support/testing.h"

#include <lludp/llsd.h>

/* With `for_xmlrpc`, only of what that can tell apart: no UUIDs, URIs or fractions of a second. */
lludp_llsd *random_llsd(struct dice *dice, bool for_xmlrpc);

bool llsd_equal(const lludp_llsd *a, const lludp_llsd *b);

/* Overwrites, cuts or repeats a little of `size` bytes, and returns their new number. */
size_t damage_text(struct dice *dice, char *text, size_t size);
