/* Builds a tree from expat's events. Nodes and their text lie in blocks that are freed together. */
#include "formats/xml_tree.h"

#include <expat.h>
#include <stdalign.h>
#include <stdlib.h>

enum { BLOCK_BYTES = 64 << 10 };

struct xml_block {
    struct xml_block *earlier;
    size_t used, size;
    uint8_t bytes[];
};

struct builder {
    XML_Parser parser;
    struct xml_tree *tree;
    struct xml_node *open[XML_MAX_DEPTH];
    const struct xml_node **link; /* where the next element is attached */
    size_t depth, element_count;
    struct buffer text;
    bool has_failed;
    struct error *error;
};

void xml_tree_free(struct xml_tree *tree)
{
    while (tree->blocks) {
        struct xml_block *block = tree->blocks;
        tree->blocks = block->earlier;
        free(block);
    }
    tree->root = NULL;
}

/* The caller has filled the error. */
static void stop(struct builder *builder)
{
    builder->has_failed = true;
    XML_StopParser(builder->parser, XML_FALSE);
}

static void *allocate(struct builder *builder, size_t size)
{
    size += -size % alignof(struct xml_node);
    struct xml_block *block = builder->tree->blocks;
    if (!block || size > block->size - block->used) {
        block = malloc(sizeof *block + BLOCK_BYTES + size);
        if (!block) {
            error_no_memory(builder->error);
            stop(builder);
            return NULL;
        }
        *block = (struct xml_block){builder->tree->blocks, 0, BLOCK_BYTES + size};
        builder->tree->blocks = block;
    }
    block->used += size;
    return block->bytes + block->used - size;
}

static const char *copy_text(struct builder *builder, const void *text, size_t length)
{
    char *copy = length > 0 ? allocate(builder, length + 1) : NULL;
    if (!copy)
        return "";
    memcpy(copy, text, length);
    copy[length] = '\0';
    return copy;
}

static const char **copy_attributes(struct builder *builder, const char **attributes)
{
    size_t count = 0;
    while (attributes[count])
        count++;
    const char **copies = allocate(builder, (count + 1) * sizeof *copies);
    for (size_t i = 0; copies && i <= count; i++)
        copies[i] = i < count ? copy_text(builder, attributes[i], strlen(attributes[i])) : NULL;
    return copies;
}

static void on_start(void *context, const char *name, const char **attributes)
{
    struct builder *builder = context;
    if (builder->depth == XML_MAX_DEPTH || ++builder->element_count > XML_MAX_ELEMENTS) {
        error_set_kind(builder->error, ERROR_REFUSED,
                       "its XML has more than %d elements or more than %d levels", XML_MAX_ELEMENTS,
                       XML_MAX_DEPTH);
        stop(builder);
        return;
    }
    struct xml_node *node = allocate(builder, sizeof *node);
    if (!node)
        return;
    *node = (struct xml_node){.name = copy_text(builder, name, strlen(name)),
                              .text = "",
                              .attributes = copy_attributes(builder, attributes)};
    *builder->link = node;
    builder->link = &node->child;
    builder->open[builder->depth++] = node;
    builder->text.size = 0;
}

static void on_end(void *context, const char *name)
{
    (void)name;
    struct builder *builder = context;
    if (builder->has_failed)
        return;
    struct xml_node *node = builder->open[--builder->depth];
    if (!node->child)
        node->text = copy_text(builder, builder->text.data, builder->text.size);
    builder->link = &node->next;
}

static void on_text(void *context, const char *text, int length)
{
    struct builder *builder = context;
    buffer_append(&builder->text, text, (size_t)length);
}

static void on_document_type(void *context, const char *name, const char *system_id,
                             const char *public_id, int has_subset)
{
    (void)name, (void)system_id, (void)public_id, (void)has_subset;
    struct builder *builder = context;
    error_set(builder->error, "it has a DOCTYPE, whose entities could expand without limit; "
                              "remove the DOCTYPE");
    stop(builder);
}

/* .NET writes control characters as references such as "&#x1B;", which XML forbids. They become
 * references to a space, of the same length. */
static void blank_control_references(struct buffer *file)
{
    char *const end = (char *)file->data + file->size;
    for (char *at = (char *)file->data; (at = memmem(at, (size_t)(end - at), "&#x", 3)); at++) {
        if (end - at >= 5 && at[4] == ';' && !strchr("9AaDd", at[3])) {
            at[2] = '3';
            at[3] = '2';
        } else if (end - at >= 6 && at[3] == '1' && at[5] == ';') {
            at[3] = '2';
            at[4] = '0';
        }
    }
}

static bool build(struct builder *builder, const struct buffer *file)
{
    XML_SetUserData(builder->parser, builder);
    XML_SetElementHandler(builder->parser, on_start, on_end);
    XML_SetCharacterDataHandler(builder->parser, on_text);
    XML_SetStartDoctypeDeclHandler(builder->parser, on_document_type);
    const bool is_well_formed = XML_Parse(builder->parser, (const char *)file->data,
                                          (int)file->size, XML_TRUE) == XML_STATUS_OK;
    const enum XML_Error code = XML_GetErrorCode(builder->parser);
    if (builder->has_failed)
        return false;
    if (builder->text.failed || code == XML_ERROR_NO_MEMORY)
        return error_no_memory(builder->error);
    /* Files that were once assets end with a NUL. */
    const size_t stopped_at = (size_t)XML_GetCurrentByteIndex(builder->parser);
    if (is_well_formed || (builder->tree->root && builder->depth == 0 &&
                           stopped_at == file->size - 1 && file->data[stopped_at] == '\0'))
        return true;
    return error_set_kind(builder->error, ERROR_REFUSED, "its XML is faulty at line %lu: %s",
                          (unsigned long)XML_GetCurrentLineNumber(builder->parser),
                          XML_ErrorString(code));
}

bool xml_tree_parse(struct xml_tree *tree, struct buffer *file, const char *root_name,
                    struct error *error)
{
    xml_tree_free(tree);
    if (file->size == 0)
        return error_set_kind(error, ERROR_REFUSED, "it is empty");
    if (file->size > XML_MAX_BYTES)
        return error_set_kind(error, ERROR_REFUSED, "it is larger than %d MiB",
                              XML_MAX_BYTES >> 20);
    blank_control_references(file);
    struct builder builder = {
        .parser = XML_ParserCreate("UTF-8"), .tree = tree, .link = &tree->root, .error = error};
    const bool is_built = builder.parser ? build(&builder, file) : error_no_memory(error);
    XML_ParserFree(builder.parser);
    buffer_free(&builder.text);
    return is_built && (!root_name || strcmp(tree->root->name, root_name) == 0 ||
                        error_set_kind(error, ERROR_REFUSED, "its XML is no %s", root_name));
}

const struct xml_node *xml_child(const struct xml_node *node, const char *name)
{
    const struct xml_node *child = node ? node->child : NULL;
    while (child && strcmp(child->name, name) != 0)
        child = child->next;
    return child;
}

const char *xml_attribute(const struct xml_node *node, const char *name)
{
    for (const char **attribute = node->attributes; *attribute; attribute += 2) {
        if (strcmp(attribute[0], name) == 0)
            return attribute[1];
    }
    return NULL;
}
