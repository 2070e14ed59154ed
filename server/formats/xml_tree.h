/* One XML file of an archive, as a tree. An element has either text or children. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

enum {
    XML_MAX_BYTES = 64 << 20,
    XML_MAX_ELEMENTS = 2000000, /* a prim takes about 200 */
    XML_MAX_DEPTH = 64,
};

struct xml_node {
    const char *name;
    const char *text;        /* empty if it has children */
    const char **attributes; /* a name and a value for each, then NULL */
    const struct xml_node *child, *next;
};

/* All zeros is an empty tree. */
struct xml_tree {
    const struct xml_node *root;
    struct xml_block *blocks;
};

/* Replaces the tree, and may alter `file`. The text is UTF-16 if it starts that way and otherwise
 * UTF-8, whatever it declares. A malformed file, one past a limit and one with a root other than
 * `root_name`, unless that is NULL, are ERROR_REFUSED. One that declares a document type, and so
 * could expand entities, is ERROR_FAILED: no archive has a use for that. */
bool xml_tree_parse(struct xml_tree *tree, struct buffer *file, const char *root_name,
                    struct error *error);
void xml_tree_free(struct xml_tree *tree);

/* The first child of that name, or NULL. Takes NULL. */
const struct xml_node *xml_child(const struct xml_node *node, const char *name);
/* NULL if it has none of that name. */
const char *xml_attribute(const struct xml_node *node, const char *name);
