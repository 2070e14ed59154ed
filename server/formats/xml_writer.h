/* Appends XML to a buffer, from a tree or piece by piece. */
#pragma once

#include "formats/xml_tree.h"

#define XML_DECLARATION "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n"

/* Appends the element and all that is in it. */
void xml_write_element(struct buffer *out, const struct xml_node *node);
/* The same with each element on a line of its own, and empty ones as single tags. */
void xml_write_lines(struct buffer *out, const struct xml_node *node);
void xml_write_start_tag(struct buffer *out, const struct xml_node *node);
void xml_write_end_tag(struct buffer *out, const struct xml_node *node);
/* An element with that text in it. Characters that XML cannot hold become spaces. */
void xml_write_text(struct buffer *out, const char *name, const char *text);
void xml_open(struct buffer *out, const char *name);
void xml_close(struct buffer *out, const char *name);
