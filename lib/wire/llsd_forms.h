/* The three forms of LLSD, and the limits that their readers and writers share. */
#pragma once

#include "wire/document.h"

#include <lludp/bytes.h>
#include <lludp/llsd.h>

/* On failure these may leave a partial value, which the caller frees. */
lludp_status llsd_xml_parse(lludp_bytes input, lludp_llsd **value);
lludp_status llsd_binary_parse(lludp_bytes input, lludp_llsd **value);
lludp_status llsd_notation_parse(lludp_bytes input, lludp_llsd **value);

/* These need a value that llsd_check() has passed. */
void llsd_xml_write(struct document *document, const lludp_llsd *value);
void llsd_binary_write(struct document *document, const lludp_llsd *value);
void llsd_notation_write(struct document *document, const lludp_llsd *value);

/* Whether a value inside `depth` containers is complete and within the depth limit. */
lludp_status llsd_check(const lludp_llsd *value, unsigned depth);

/* What a parser has used of its limits. */
struct llsd_budget {
    unsigned depth;
    size_t values;
};

/* Counts a value that is about to be read; a container must lower `depth` again at its end. */
bool llsd_budget_spend(struct llsd_budget *budget, bool is_container);

/* Takes `key`, which is NULL for an array, and `child`. Puts them in the container if reading them
 * ended with a `status` of LLUDP_OK, and otherwise passes that status on. */
lludp_status llsd_adopt(lludp_llsd *container, lludp_llsd *key, lludp_llsd *child,
                        lludp_status status);

/* A reader that starts after the optional header, such as `<? LLSD/Binary ?>`. */
lludp_reader llsd_reader_after_header(lludp_bytes input);
