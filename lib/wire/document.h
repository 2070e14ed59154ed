/* A document being written: a growing buffer whose first error sticks and is checked at the end. */
#pragma once

#include <lludp/types.h>

/* All zeros is empty. */
struct document {
    char *data;
    size_t size, capacity;
    lludp_status status;
};

void document_write(struct document *document, const void *data, size_t size);
void document_print(struct document *document, const char *text);
void document_put(struct document *document, char character);
/* As the content of an XML element. What XML cannot hold becomes U+FFFD. */
void document_print_xml(struct document *document, const char *text);
void document_fail(struct document *document, lludp_status status);

lludp_bytes document_bytes(const struct document *document);
/* Hands over the bytes, with a NUL after them, or frees them and gives NULL if writing failed. */
lludp_status document_finish(struct document *document, char **output, size_t *size);
